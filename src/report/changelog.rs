//! The changelog entry, and its place in the file.
//!
//! The file is the user's. It is handled as bytes, so that its encoding, byte-order mark and line
//! ends stay as they are, and no version is entered twice. Runs at once take turns, so none loses another's entry.

use std::fmt::Write;
use std::path::Path;
use std::{fs, io};

use super::assessment::Assessment;
use super::listing::{self, by_standing};
use super::markdown::escape;
use crate::error::{Error, Result};
use crate::verdict::Version;
use crate::{atomic_file, file_lock};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// `None` if there is no bump.
pub(super) fn entry(assessment: &Assessment) -> Option<String> {
    assessment.bump()?;
    let mut entry = heading(assessment.next_version(), &assessment.date, None);
    if let Some(headline) = assessment.headline() {
        let _ = writeln!(entry, "\n{}.", escape(&headline));
    }
    for (standing, lines) in by_standing(&listing::of_changelog(assessment)) {
        let _ = write!(entry, "\n### {}\n", standing.title());
        for line in lines {
            let _ = writeln!(entry, "- {}", escape(&line.text()));
        }
    }
    Some(entry)
}

/// Returns whether the entry was added: not if the file has one for this version.
pub(super) fn add_to_file(path: &Path, entry: &str, version: Version) -> Result<bool> {
    file_lock::while_locked(path, |target| {
        let existing = read(target).map_err(|error| error.of(path.display()))?;
        let Some(updated) = insert(&existing, entry, version, None) else { return Ok(false) };
        atomic_file::write(path, &updated)?;
        Ok(true)
    })
}

/// Empty if there is no such file.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    let existing = match fs::read(path) {
        Ok(bytes) => bytes,
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        Err(error) => return Err(error.into()),
    };
    // A zero byte means UTF-16 or no text at all, and our bytes would spoil either.
    if existing.contains(&0) {
        return Err(Error::usage("this is not a changelog in UTF-8").advise("save it as UTF-8, or name another file"));
    }
    Ok(existing)
}

/// What the headings of a changelog say, leaving out those in blocks of code.
#[derive(Default)]
struct Outline {
    has_title: bool,
    /// The offset of the first entry that is not "Unreleased".
    first_release: Option<usize>,
    /// Each with its whole heading.
    versions: Vec<(Version, String)>,
}

impl Outline {
    fn of(body: &[u8]) -> Self {
        let mut outline = Self::default();
        let mut offset = 0;
        let mut in_code = false;
        for line in body.split_inclusive(|byte| *byte == b'\n') {
            if line.starts_with(b"```") {
                in_code = !in_code;
            }
            if !in_code {
                outline.read_line(line, offset);
            }
            offset += line.len();
        }
        outline
    }

    fn read_line(&mut self, line: &[u8], offset: usize) {
        if self.first_release.is_none() && (line.starts_with(b"# ") || line.starts_with(b"===")) {
            self.has_title = true;
        }
        let Some(heading) = line.strip_prefix(b"## ") else { return };
        let heading = String::from_utf8_lossy(heading);
        let name = heading.trim().trim_start_matches('[').split([']', ' ']).next().unwrap_or_default();
        if let Ok(version) = name.parse() {
            self.versions.push((version, heading.trim_end().to_owned()));
        }
        if self.first_release.is_none() && !name.eq_ignore_ascii_case("unreleased") {
            self.first_release = Some(offset);
        }
    }
}

/// In a changelog that datasets share, it ends with the dataset.
pub(crate) fn heading(version: Version, date: &str, dataset: Option<&str>) -> String {
    format!("## [{version}] - {date}{}\n", heading_end(dataset))
}

fn heading_end(dataset: Option<&str>) -> String {
    dataset.map(|dataset| format!(" - {}", escape(dataset))).unwrap_or_default()
}

/// The file with the entry above its releases. `None` if it has one for this version, of that dataset if one is named.
pub(crate) fn insert(existing: &[u8], entry: &str, version: Version, dataset: Option<&str>) -> Option<Vec<u8>> {
    let (mark, body) = match existing.strip_prefix(BYTE_ORDER_MARK) {
        Some(body) => (BYTE_ORDER_MARK, body),
        None => (&[][..], existing),
    };
    let outline = Outline::of(body);
    let end = heading_end(dataset);
    if outline.versions.iter().any(|(known, heading)| *known == version && heading.ends_with(&end)) {
        return None;
    }
    let place = match outline.first_release {
        Some(offset) => offset,
        None if outline.has_title || body.starts_with(b"## ") => body.len(),
        None => 0,
    };
    let (above, below) = body.split_at(place);
    let line_end = if body.windows(2).any(|pair| pair == b"\r\n") { "\r\n" } else { "\n" };
    let title = if outline.has_title { "" } else { "# Changelog" };
    let entry = entry.trim_end().replace('\n', line_end);

    let mut parts = vec![title.as_bytes(), above.trim_ascii_end(), entry.as_bytes(), below];
    parts.retain(|part| !part.is_empty());
    let mut updated = mark.to_vec();
    updated.extend(parts.join(line_end.repeat(2).as_bytes()));
    if below.is_empty() {
        updated.extend(line_end.as_bytes());
    }
    Some(updated)
}

#[cfg(test)]
mod tests {
    fn insert(existing: &str) -> Option<String> {
        super::insert(existing.as_bytes(), "## [2.0.0]\n", "2.0.0".parse().unwrap(), None)
            .map(|bytes| String::from_utf8(bytes).unwrap())
    }

    #[test]
    fn the_entry_goes_above_the_releases_and_keeps_the_rest() {
        assert_eq!(insert("").unwrap(), "# Changelog\n\n## [2.0.0]\n");
        assert_eq!(
            insert("## Unreleased\n## 1.0.0\n").unwrap(),
            "# Changelog\n\n## Unreleased\n\n## [2.0.0]\n\n## 1.0.0\n"
        );
        assert_eq!(insert("Log\n===\n").unwrap(), "Log\n===\n\n## [2.0.0]\n");
        assert_eq!(insert("notes\n").unwrap(), "# Changelog\n\n## [2.0.0]\n\nnotes\n");
        assert_eq!(
            insert("\u{feff}# Changelog\r\nIntro\r\n## [Unreleased]\r\n- x\r\n## [1.0.0]\r\n").unwrap(),
            "\u{feff}# Changelog\r\nIntro\r\n## [Unreleased]\r\n- x\r\n\r\n## [2.0.0]\r\n\r\n## [1.0.0]\r\n"
        );
    }

    #[test]
    fn a_version_is_entered_once() {
        assert_eq!(insert("# Changelog\n## [3.0.0]\n## v2.0.0 - then\n"), None);
        assert!(insert("# Changelog\n## [12.0.0]\n").is_some());
    }
}
