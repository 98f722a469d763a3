//! `datasemver.toml`: the targets, the datasets and how each is compared.

mod file;

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use toml::Spanned;

use self::file::{ConfigFile, DatasetSection, update_kind};
use super::dataset_settings::Settings;
use super::paths::{is_within, split_sheet};
use crate::error::{Error, ErrorKind, Result};
use crate::settings::toml::line_of;
use crate::settings::{self, ReadText, ScalarOrMap};
use crate::text::{quoted, suggestion};
use crate::{Consumer, ReadOptions, RowOptions, Rules, Scope, Source, UpdateKind};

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
