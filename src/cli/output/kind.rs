//! The kinds of output, and how each knows an earlier one of its kind.
//!
//! It goes by what every release has written at the start of such a file, so an output needs no mark of its own.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::analysis::version_in;
use crate::error::Result;
use crate::execution::rows::WORKBOOK_AUTHOR;
use crate::source::split_name;
use crate::{InputFormat, Options, Version};

/// Enough for the preface of a changelog.
const HEAD_BYTES: u64 = 64 * 1024;
const PROSE_EXTENSIONS: [&str; 4] = ["md", "markdown", "rst", "adoc"];
const SETTINGS_EXTENSIONS: [&str; 3] = ["yml", "yaml", "toml"];
const CHANGELOG_NAMES: [&str; 6] = ["changelog", "changes", "history", "news", "releases", "release-notes"];

pub(in crate::cli) const ROWS_INDEX_HEADING: &str =
    "# The next run of datasemver into this folder removes these files.";

#[derive(Clone, Copy, PartialEq)]
pub(in crate::cli) enum Kind {
    /// It is added to, where the others are replaced.
    Changelog,
    /// Of a run over many datasets.
    Report,
    /// Workflow commands for GitHub.
    Annotations,
    Rows,
    /// The list of the exports that a run over many datasets wrote to a folder.
    RowsIndex,
    /// The rows that break a contract.
    OffendingRows,
    Profile,
    Sidecar,
    /// It is added to.
    Acceptances,
    /// A contract or `datasemver.toml`. It is made to be edited, so not even an earlier draft may go.
    Draft,
}

impl Kind {
    pub fn is_export_of_rows(path: &Path) -> Result<bool> {
        Ok(Existing::read(path).map_err(|error| error.of(path.display()))?.is_some_and(|file| file.is_rows()))
    }

    /// Why this output may not go to `target`, given what is there now.
    pub(super) fn objection_to(self, target: &Path) -> Result<Option<String>> {
        let Some(file) = Existing::read(target)? else { return Ok(None) };
        let (is_own, own) = match self {
            Self::Draft => return Ok(Some("this file exists already".into())),
            Self::Changelog => (file.takes_entries(), "a changelog"),
            Self::Report => (file.head.starts_with("## datasemver: "), "an earlier report"),
            Self::Annotations => (
                ["::error ", "::warning ", "::notice "].iter().any(|start| file.head.starts_with(start)),
                "annotations",
            ),
            Self::Rows => (file.is_rows(), "an earlier export of rows"),
            Self::RowsIndex => (file.head.starts_with(ROWS_INDEX_HEADING), "a list of exports"),
            Self::OffendingRows => (file.is_offending_rows(), "an earlier export of offending rows"),
            Self::Profile => (file.is_profile(), "a profile"),
            Self::Sidecar => (version_in(target).is_ok(), "a version"),
            Self::Acceptances => (crate::acceptance_file::load(target).is_ok(), "acceptances"),
        };
        if is_own || file.is_blank() {
            return Ok(None);
        }
        Ok(Some(format!("this file holds {}, not {own}", file.description())))
    }
}

struct Existing<'a> {
    path: &'a Path,
    head: String,
}

impl<'a> Existing<'a> {
    /// `None` if there is no such file.
    fn read(path: &'a Path) -> Result<Option<Self>> {
        let file = match File::open(path) {
            Ok(file) => file,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            Err(error) => return Err(error.into()),
        };
        let mut head = Vec::new();
        file.take(HEAD_BYTES).read_to_end(&mut head)?;
        let head = String::from_utf8_lossy(&head).trim_start_matches('\u{feff}').to_owned();
        Ok(Some(Self { path, head }))
    }

    /// As `mktemp` leaves it, or an export of no rows as JSON Lines.
    fn is_blank(&self) -> bool {
        self.head.len() <= "\r\n".len() && self.head.trim().is_empty()
    }

    fn description(&self) -> &'static str {
        if self.has_extension(&SETTINGS_EXTENSIONS) {
            "settings"
        } else if self.is_profile() {
            "a profile"
        } else if self.has_release_heading() {
            "a changelog"
        } else if self.named_format().is_some() || self.looks_like_data() {
            "data"
        } else {
            "something else"
        }
    }

    fn has_extension(&self, extensions: &[&str]) -> bool {
        self.path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
    }

    fn named_format(&self) -> Option<InputFormat> {
        split_name(&self.path.to_string_lossy()).1
    }

    fn is_rows(&self) -> bool {
        self.is_export(["change", "changed_columns"], '[') && !self.has_column_of_the_user()
    }

    /// An export that has old beside new also ends with such a column, so anything after that was added by hand.
    fn has_column_of_the_user(&self) -> bool {
        let Some((header, _)) = self.head.split_once('\n').filter(|_| self.head.starts_with("change,")) else {
            return false;
        };
        let names: Vec<&str> = header.split(',').map(|name| name.trim().trim_matches('"')).collect();
        let has_both_sides = names.windows(2).any(|pair| pair[0].ends_with("_old") && pair[1].ends_with("_new"));
        has_both_sides && names.last().is_some_and(|last| !last.contains("_old") && !last.contains("_new"))
    }

    fn is_offending_rows(&self) -> bool {
        self.is_export(["broken_check", "broken_clause"], '"')
    }

    /// Whether `labels` are its first two columns. In JSON, the value of the second begins with `opening`.
    fn is_export(&self, labels: [&str; 2], opening: char) -> bool {
        if self.head.starts_with("PK") {
            return self.is_untouched_workbook().unwrap_or(false);
        }
        if self.head.starts_with("PAR1") {
            let Some(schema) = self.schema() else { return false };
            return schema.column_names().take(2).eq(labels);
        }
        let [first, second] = labels;
        let first_line = self.head.lines().next().unwrap_or_default();
        let is_csv = first_line.split(',').take(2).eq(labels);
        let is_json = first_line.starts_with(&format!(r#"{{"{first}":""#))
            && first_line.contains(&format!(r#"","{second}":{opening}"#));
        is_csv || is_json
    }

    /// Excel names whoever saved it last. Other programs keep that name, and date the archive's members, which ours are not.
    fn is_untouched_workbook(&self) -> Option<bool> {
        let mut archive = zip::ZipArchive::new(File::open(self.path).ok()?).ok()?;
        let member = archive.by_name("docProps/core.xml").ok()?;
        let is_undated = member.last_modified().is_none_or(|time| time == zip::DateTime::default());
        let mut properties = String::new();
        member.take(HEAD_BYTES).read_to_string(&mut properties).ok()?;
        Some(is_undated && properties.contains(&format!("<cp:lastModifiedBy>{WORKBOOK_AUTHOR}<")))
    }

    fn is_profile(&self) -> bool {
        let first_key = self.head.trim_start().strip_prefix('{').unwrap_or_default().trim_start();
        if first_key.starts_with(r#""profile_version""#) {
            return true;
        }
        // Another tool may have sorted its keys, or saved it in another encoding.
        self.named_format() == Some(InputFormat::Profile) && self.schema().is_some()
    }

    fn schema(&self) -> Option<crate::Profile> {
        crate::profile(self.path, &Options { schema_only: true, ..Options::default() }).ok()
    }

    /// An entry removes nothing, so any prose can take one. It would spoil data or settings.
    fn takes_entries(&self) -> bool {
        if self.head.lines().next() == Some("# Changelog") || self.has_extension(&PROSE_EXTENSIONS) {
            return true;
        }
        let is_named_as_data = self.named_format().is_some() && !self.has_extension(&["txt"]);
        if is_named_as_data || self.has_extension(&SETTINGS_EXTENSIONS) || self.looks_like_data() {
            return false;
        }
        let stem = self.path.file_stem().unwrap_or_default();
        self.has_release_heading() || CHANGELOG_NAMES.iter().any(|name| stem.eq_ignore_ascii_case(name))
    }

    fn has_release_heading(&self) -> bool {
        let mut headings = self.head.lines().filter_map(|line| line.strip_prefix("## "));
        headings.any(|heading| {
            let name = heading.trim_start_matches('[').split([']', ' ']).next().unwrap_or_default();
            name.eq_ignore_ascii_case("unreleased") || name.parse::<Version>().is_ok()
        })
    }

    /// Binary, JSON, or lines that a delimiter cuts alike.
    fn looks_like_data(&self) -> bool {
        if self.head.contains('\0') || self.head.starts_with('{') || self.head.starts_with("[{") {
            return true;
        }
        let mut lines = self.head.lines();
        let (Some(first), Some(second)) = (lines.next(), lines.next()) else { return false };
        [',', ';', '\t', '|'].into_iter().any(|delimiter| {
            first.contains(delimiter) && first.matches(delimiter).count() == second.matches(delimiter).count()
        })
    }
}
