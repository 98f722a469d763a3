//! `datasemver.toml`: the targets, the datasets and how each is compared.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::Deserialize;
use toml::Spanned;

use super::dataset_settings::Settings;
use crate::error::{Error, ErrorKind, Result};
use crate::settings::toml::line_of;
use crate::settings::{self, OneOrMany, ReadText, ScalarOrMap};
use crate::text::{quoted, suggestion};
use crate::{Consumer, DateOrder, DecimalMark};
use crate::{Filter, ReadOptions, RowOptions, Rules, Scope, Source, Tolerance, UpdateKind};

pub(crate) const FILE_NAME: &str = "datasemver.toml";

#[derive(Debug, Default)]
pub(crate) struct Config {
    /// `None` where a project has no such file.
    pub(super) file: Option<PathBuf>,
    /// Paths in the file start here.
    pub(super) root: PathBuf,
    pub(super) targets: IndexMap<String, String>,
    pub(super) datasets: Vec<Dataset>,
    pub(super) ignore: Vec<String>,
    /// For each dataset that declares none of its own, whether it is named or not.
    pub(super) update: Option<UpdateKind>,
    /// For each dataset that names none of its own.
    pub(super) changelog: Option<PathBuf>,
    /// Those of the command line, which win over each dataset's own.
    pub(super) rules: Option<Rules>,
    /// The text of every file that was read for it. Settings with the same texts are the same.
    pub(super) texts: Vec<String>,
}

/// Where the command line says that the settings are.
#[derive(Clone, Copy)]
pub(crate) struct SettingsFiles<'a> {
    /// If unset, the nearest at or above `start` within its repository.
    pub config: Option<&'a Path>,
    pub start: &'a Path,
    pub rules: Option<&'a Path>,
}

#[derive(Debug)]
pub(crate) struct Dataset {
    pub(super) name: String,
    pub(super) path: Option<String>,
    pub(super) table: Option<String>,
    /// Its schema in a database target, where that is not the target's own.
    schema: Option<ScalarOrMap<IndexMap<Spanned<String>, String>>>,
    /// The file of code that builds it, which only a `path:` selector looks at.
    defined_in: Option<String>,
    /// Whole addresses by target, which win over `path` and `table`.
    pub(super) sources: IndexMap<String, String>,
    tags: Vec<String>,
    pub(super) scope: Scope,
    pub(super) rows: RowOptions,
    pub(super) read: ReadOptions,
    pub(super) update: Option<UpdateKind>,
    pub(super) rules: Option<Rules>,
    pub(super) changelog: Option<PathBuf>,
    pub(super) contract: Option<PathBuf>,
    pub(super) consumers: Vec<Consumer>,
}

impl Dataset {
    pub(super) fn table_name(&self) -> &str {
        self.table.as_ref().unwrap_or(&self.name)
    }

    /// As it is written, with any `{schema}` still in it.
    pub(super) fn schema_in(&self, target: &str) -> Option<&str> {
        match self.schema.as_ref()? {
            ScalarOrMap::Scalar(schema) => Some(schema),
            ScalarOrMap::Map(schemas) => {
                schemas.iter().find(|(name, _)| name.get_ref() == target).map(|(_, schema)| schema.as_str())
            }
        }
    }
}

impl Config {
    pub fn find(files: SettingsFiles<'_>) -> Result<Self> {
        Self::find_with(files, &settings::read_text)
    }

    pub fn find_with(files: SettingsFiles<'_>, read: ReadText<'_>) -> Result<Self> {
        let texts = RefCell::new(Vec::new());
        let read = |path: &Path| read(path).inspect(|text| texts.borrow_mut().push(text.clone()));
        let mut config = match files.config {
            Some(file) => Self::load(file, &read(file).map_err(|error| error.of(file.display()))?, &read)?,
            None => Self::nearest(files.start, &read)?,
        };
        config.rules = files.rules.map(|rules| Rules::load_with(rules, &read)).transpose()?;
        Ok(Self { texts: texts.take(), ..config })
    }

    fn nearest(start: &Path, read: ReadText<'_>) -> Result<Self> {
        let mut relative = start.components().filter(|part| part.as_os_str() != ".").collect::<PathBuf>();
        for folder in start.canonicalize().map_err(|error| Error::from(error).of(start.display()))?.ancestors() {
            let file = relative.join(FILE_NAME);
            match read(&file) {
                Ok(text) => return Self::load(&file, &text, read),
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error.of(file.display())),
                Err(_) if folder.join(".git").exists() => break,
                Err(_) => relative.push(".."),
            }
        }
        Ok(Self::default())
    }

    fn load(file: &Path, text: &str, read: ReadText<'_>) -> Result<Self> {
        let root = file.parent().unwrap_or(Path::new(""));
        let config = Self::parse(text, root, read).map_err(|error| error.of(file.display()))?;
        Ok(Self { file: Some(file.into()), ..config })
    }

    fn parse(text: &str, root: &Path, read: ReadText<'_>) -> Result<Self> {
        let file: ConfigFile = settings::toml::parse(text)?;
        let mut config = Self { root: root.into(), targets: file.targets, ignore: file.ignore.0, ..Self::default() };
        config.changelog = file.changelog.map(|file| root.join(file));
        config.update = update_kind(file.update, text)?;
        for (name, section) in file.datasets {
            config.datasets.push(config.resolve_dataset(name, section, text, read)?);
        }
        Ok(config)
    }

    /// All that decides how a dataset is read and judged. `None` is one that the file does not name.
    pub(super) fn settings_of(&self, dataset: Option<&Dataset>) -> Settings {
        Settings {
            name: dataset.map(|dataset| dataset.name.clone()),
            read: dataset.map(|dataset| dataset.read.clone()).unwrap_or_default(),
            scope: dataset.map(|dataset| dataset.scope.clone()).unwrap_or_default(),
            rows: dataset.map(|dataset| dataset.rows.clone()).unwrap_or_default(),
            update: dataset.and_then(|dataset| dataset.update).or(self.update),
            rules: self
                .rules
                .as_ref()
                .or(dataset.and_then(|dataset| dataset.rules.as_ref()))
                .cloned()
                .unwrap_or_default(),
            contract: dataset.and_then(|dataset| dataset.contract.as_ref()).map(Source::new),
            consumers: dataset.map(|dataset| dataset.consumers.clone()).unwrap_or_default(),
        }
    }

    fn resolve_dataset(
        &self,
        name: String,
        section: Spanned<DatasetSection>,
        text: &str,
        read: ReadText<'_>,
    ) -> Result<Dataset> {
        let section_span = section.span();
        let section = section.into_inner();
        let mut targets: Vec<_> = section.source.keys().collect();
        if let Some(ScalarOrMap::Map(schemas)) = &section.schema {
            targets.extend(schemas.keys());
        }
        for target in targets {
            self.check_target(target.get_ref()).map_err(|error| error.on_line(line_of(text, target.span())))?;
        }
        let rows = section.row_options(text)?;
        if let Err(error) = rows.check() {
            let tolerance = section.abs_tolerance.or(section.rel_tolerance);
            let span = tolerance.map_or(section_span, |tolerance| tolerance.span());
            return Err(error.on_line(line_of(text, span)).advise("add key = \"COLUMN\""));
        }
        Ok(Dataset {
            name,
            scope: section.scope(text)?,
            consumers: section.consumers(text)?,
            path: section.path,
            table: section.table,
            schema: section.schema,
            defined_in: section.defined_in,
            sources: section.source.into_iter().map(|(target, address)| (target.into_inner(), address)).collect(),
            tags: section.tags.0,
            rows,
            read: section.read.into_options(text)?,
            update: update_kind(section.update, text)?,
            changelog: section.changelog.map(|file| self.root.join(file)),
            rules: section.rules.map(|name| self.load_rules(&name, read)).transpose()?,
            contract: section.contract.map(|file| self.root.join(file)),
        })
    }

    /// A project that lists no targets may use any name for one.
    fn check_target(&self, name: &str) -> Result<()> {
        if self.targets.is_empty() || self.targets.contains_key(name) {
            return Ok(());
        }
        let known: Vec<_> = self.targets.keys().map(String::as_str).collect();
        Err(Error::usage(format_args!("unknown target {}", quoted(name))).advise(suggestion(name, &known)))
    }

    fn load_rules(&self, name: &str, read: ReadText<'_>) -> Result<Rules> {
        if Rules::BUNDLED.contains(&name) {
            Rules::bundled(name)
        } else {
            Rules::load_with(&self.root.join(name), read)
        }
    }

    /// Pairs of a dataset's name and that of one of its consumers.
    pub(super) fn readership(&self) -> impl Iterator<Item = (String, String)> {
        self.datasets.iter().flat_map(|dataset| {
            dataset.consumers.iter().map(|consumer| (dataset.name.clone(), consumer.name().to_owned()))
        })
    }

    /// Every dataset if there is no selector. Each selector must match one.
    pub(super) fn select(&self, selectors: &[String]) -> Result<Vec<&Dataset>> {
        if let Some(idle) =
            selectors.iter().find(|selector| !self.datasets.iter().any(|dataset| self.matches(dataset, selector)))
        {
            let names = self.datasets.iter().map(|dataset| dataset.name.clone());
            let tags = self.datasets.iter().flat_map(|dataset| &dataset.tags).map(|tag| format!("tag:{tag}"));
            let known: indexmap::IndexSet<_> = names.chain(tags).collect();
            let hint = match known.is_empty() {
                true => "`datasemver init` names the datasets in a datasemver.toml".into(),
                false => suggestion(idle, &known.iter().map(String::as_str).collect::<Vec<_>>()),
            };
            return Err(Error::usage(format_args!("{} matches no dataset", quoted(idle))).of("--select").advise(hint));
        }
        let is_wanted = |dataset: &&Dataset| {
            selectors.is_empty() || selectors.iter().any(|selector| self.matches(dataset, selector))
        };
        Ok(self.datasets.iter().filter(is_wanted).collect())
    }

    pub(super) fn matches(&self, dataset: &Dataset, selector: &str) -> bool {
        match selector.split_once(':') {
            Some(("tag", tag)) => dataset.tags.iter().any(|own| own == tag),
            Some(("path", folder)) => {
                let mut paths = self.paths_of(dataset).chain(dataset.defined_in.clone());
                paths.any(|path| is_within(split_sheet(&path).0, folder))
            }
            _ => dataset.name == selector,
        }
    }

    /// Where a dataset may be from the root: at its own path, or at that in a target's folder.
    pub(super) fn paths_of<'a>(&'a self, dataset: &'a Dataset) -> impl Iterator<Item = String> + 'a {
        let folders = std::iter::once("").chain(self.targets.values().map(String::as_str));
        let joined = folders
            .filter_map(|folder| Some(Path::new(folder).join(dataset.path.as_ref()?).to_string_lossy().into_owned()));
        joined.chain(dataset.sources.values().cloned()).filter(|path| !path.contains("://"))
    }
}

/// A path, and the `#Sheet` after it.
pub(super) fn split_sheet(path: &str) -> (&str, &str) {
    let mut splits = path.match_indices('#').map(|(hash, _)| path.split_at(hash));
    splits
        .find(|(file, _)| crate::source::split_name(file).1.is_some() || crate::source::is_zip_name(file))
        .unwrap_or((path, ""))
}

/// Whether `path` is `folder` or below it. Either may be written with `./`.
pub(super) fn is_within(path: &str, folder: &str) -> bool {
    let parts = |path| str::split(path, ['/', std::path::MAIN_SEPARATOR]).filter(|part| !matches!(*part, "" | "."));
    let mut own = parts(path);
    parts(folder).all(|part| own.next() == Some(part))
}

/// The file as it is written. A new key is one field of these structs.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a mapping")]
struct ConfigFile {
    targets: IndexMap<String, String>,
    datasets: IndexMap<String, Spanned<DatasetSection>>,
    ignore: OneOrMany,
    changelog: Option<String>,
    update: Option<Spanned<String>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a mapping")]
struct DatasetSection {
    path: Option<String>,
    table: Option<String>,
    schema: Option<ScalarOrMap<IndexMap<Spanned<String>, String>>>,
    defined_in: Option<String>,
    source: IndexMap<Spanned<String>, String>,
    tags: OneOrMany,
    #[serde(rename = "where")]
    filter: Option<Spanned<String>>,
    columns: OneOrMany,
    map: IndexMap<String, String>,
    ignore_name_case: Option<Spanned<String>>,
    key: OneOrMany,
    update: Option<Spanned<String>>,
    cursor: Option<String>,
    exclude: OneOrMany,
    abs_tolerance: Option<Tolerances>,
    rel_tolerance: Option<Tolerances>,
    changelog: Option<String>,
    rules: Option<String>,
    contract: Option<String>,
    consumers: IndexMap<Spanned<String>, OneOrMany>,
    read: ReadSection,
}

/// One amount, or one for each column or `type:`.
type Tolerances = Spanned<ScalarOrMap<IndexMap<String, Spanned<String>>>>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a mapping")]
struct ReadSection {
    delimiter: Option<Spanned<String>>,
    encoding: Option<String>,
    header_row: Option<Spanned<String>>,
    date_order: Option<DateOrderName>,
    decimal_mark: Option<DecimalMark>,
    null_values: Option<OneOrMany>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum DateOrderName {
    Dmy,
    Mdy,
}

// Below, `text` is the whole file, in which an error's line is counted.

impl DatasetSection {
    fn scope(&self, text: &str) -> Result<Scope> {
        let mut scope = Scope {
            columns: self.columns.0.clone(),
            renames: self.map.clone().into_iter().collect(),
            ..Scope::default()
        };
        if let Some(written) = &self.filter {
            let line = line_of(text, written.span());
            scope.filter = Some(written.get_ref().parse::<Filter>().map_err(|error| error.within_line(line))?);
        }
        if let Some(written) = &self.ignore_name_case {
            scope.ignore_name_case = written.get_ref().parse().map_err(|_| {
                Error::usage("this is no boolean").on_line(line_of(text, written.span())).advise("write true or false")
            })?;
        }
        Ok(scope)
    }

    fn consumers(&self, text: &str) -> Result<Vec<Consumer>> {
        let mut consumers = Vec::new();
        for (name, OneOrMany(columns)) in &self.consumers {
            if columns.is_empty() {
                let error = Error::usage(format_args!("the consumer {} reads no column", quoted(name.get_ref())));
                return Err(error.on_line(line_of(text, name.span())).advise("list its columns, or remove it"));
            }
            consumers.push(Consumer::new(name.get_ref(), columns));
        }
        Ok(consumers)
    }

    fn row_options(&self, text: &str) -> Result<RowOptions> {
        let mut rows = RowOptions {
            key: self.key.0.clone(),
            cursor: self.cursor.clone(),
            exclude: self.exclude.0.clone(),
            ..RowOptions::default()
        };
        if let Some(absolute) = &self.abs_tolerance {
            rows.tolerances.extend(tolerances(absolute, Tolerance::absolute, text)?);
        }
        if let Some(relative) = &self.rel_tolerance {
            rows.tolerances.extend(tolerances(relative, Tolerance::relative, text)?);
        }
        Ok(rows)
    }
}

fn update_kind(written: Option<Spanned<String>>, text: &str) -> Result<Option<UpdateKind>> {
    let Some(written) = written else { return Ok(None) };
    match written.get_ref().parse::<UpdateKind>() {
        Ok(kind) => Ok(Some(kind)),
        Err(error) => Err(error.on_line(line_of(text, written.span()))),
    }
}

fn tolerances(written: &Tolerances, parse: fn(&str) -> Result<Tolerance>, text: &str) -> Result<Vec<Tolerance>> {
    let parse_at = |tolerance: &str, span| parse(tolerance).map_err(|error| error.on_line(line_of(text, span)));
    match written.get_ref() {
        ScalarOrMap::Scalar(amount) => Ok(vec![parse_at(amount, written.span())?]),
        ScalarOrMap::Map(amounts) => amounts
            .iter()
            .map(|(scope, amount)| parse_at(&format!("{scope}={}", amount.get_ref()), amount.span()))
            .collect(),
    }
}

impl ReadSection {
    fn into_options(self, text: &str) -> Result<ReadOptions> {
        let mut options = ReadOptions {
            encoding: self.encoding,
            date_order: self.date_order.map(|name| match name {
                DateOrderName::Dmy => DateOrder::DayFirst,
                DateOrderName::Mdy => DateOrder::MonthFirst,
            }),
            decimal_mark: self.decimal_mark,
            null_values: self.null_values.map(|values| values.0),
            ..ReadOptions::default()
        };
        if let Some(written) = self.delimiter {
            let delimiter = ReadOptions::parse_delimiter(written.get_ref());
            options.delimiter = Some(delimiter.map_err(|error| error.on_line(line_of(text, written.span())))?);
        }
        if let Some(written) = self.header_row {
            let Ok(row) = written.get_ref().parse() else {
                let error = Error::usage("this is no row").on_line(line_of(text, written.span()));
                return Err(error.advise("count from 1, or write 0 for none"));
            };
            options.header_row = Some(row);
        }
        Ok(options)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scalars_keep_their_spelling() {
        let text = "[datasets.a]\nkey = 2024\nread.header_row = '3'\nread.null_values = [-9.90, false, 1900-01-01]";
        let dataset = Config::parse(text, Path::new(""), &settings::read_text).unwrap().datasets.remove(0);
        assert_eq!(dataset.rows.key, ["2024"]);
        assert_eq!(dataset.read.header_row, Some(3));
        assert_eq!(dataset.read.null_values.unwrap(), ["-9.90", "false", "1900-01-01"]);
    }

    #[test]
    fn each_mistake_is_named_with_its_line() {
        for (setting, message) in [
            ("read.date_order = 'dmyy'", "line 2: unknown choice 'dmyy'; did you mean 'dmy'?"),
            ("update = 'apend'", "line 2: unknown kind of update 'apend'; did you mean 'append'?"),
            ("path = ['a']", "line 2: expected a name, found a list"),
            ("read = 3", "line 2: expected a mapping, found '3'"),
        ] {
            let error =
                Config::parse(&format!("[datasets.a]\n{setting}"), Path::new(""), &settings::read_text).unwrap_err();
            assert_eq!(error.with_hint(), message);
        }
    }
}
