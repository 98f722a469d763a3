//! `datasemver.toml`: the targets, the datasets and how each is compared.

use std::ops::Range;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::error::{Error, ErrorKind, Result};
use crate::text::{quoted, suggestion};
use crate::yaml::{self, Node, Value};
use crate::{ReadOptions, RowOptions, Rules, Tolerance};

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
}

#[derive(Debug)]
pub(crate) struct Dataset {
    pub(super) name: String,
    pub(super) path: Option<String>,
    pub(super) table: Option<String>,
    /// Whole addresses by target, which win over `path` and `table`.
    pub(super) sources: IndexMap<String, String>,
    tags: Vec<String>,
    pub(super) rows: RowOptions,
    pub(super) read: ReadOptions,
    pub(super) rules: Option<Rules>,
    pub(super) contract: Option<PathBuf>,
}

impl Config {
    /// The named file, or else the nearest one at or above `start` within its repository.
    pub fn find(named: Option<&Path>, start: &Path) -> Result<Self> {
        if let Some(file) = named {
            return Self::load(file);
        }
        let mut relative = start.components().filter(|part| part.as_os_str() != ".").collect::<PathBuf>();
        for folder in start.canonicalize().map_err(|error| Error::from(error).of(start.display()))?.ancestors() {
            if folder.join(FILE_NAME).is_file() {
                return Self::load(&relative.join(FILE_NAME));
            } else if folder.join(".git").exists() {
                break;
            }
            relative.push("..");
        }
        Ok(Self::default())
    }

    fn load(file: &Path) -> Result<Self> {
        let root = file.parent().unwrap_or(Path::new(""));
        let config = crate::settings::read_text(file).and_then(|text| Self::read(&parse(&text)?, root));
        Ok(Self { file: Some(file.into()), ..config.map_err(|error| error.of(file.display()))? })
    }

    fn read(document: &Node, root: &Path) -> Result<Self> {
        let [targets, datasets, ignore] = document.fields("key", ["targets", "datasets", "ignore"])?;
        let mut config =
            Self { root: root.into(), targets: named_texts(targets)?, ignore: texts(ignore)?, ..Self::default() };
        for (name, settings) in datasets.map_or(Ok(&[][..]), Node::entries)? {
            config.datasets.push(config.read_dataset(name.text()?, settings)?);
        }
        Ok(config)
    }

    fn read_dataset(&self, name: &str, settings: &Node) -> Result<Dataset> {
        let [path, table, sources, tags, key, cursor, exclude, absolute, relative, rules, contract, read] = settings
            .fields(
                "key",
                [
                    "path",
                    "table",
                    "source",
                    "tags",
                    "key",
                    "cursor",
                    "exclude",
                    "abs_tolerance",
                    "rel_tolerance",
                    "rules",
                    "contract",
                    "read",
                ],
            )?;
        let targets: Vec<_> = self.targets.keys().map(String::as_str).collect();
        for (target, _) in sources.map_or(Ok(&[][..]), Node::entries)? {
            let name = target.text()?;
            if !targets.is_empty() && !targets.contains(&name) {
                return Err(target
                    .error(format_args!("unknown target {}", quoted(name)))
                    .advise(suggestion(name, &targets)));
            }
        }
        let mut rows =
            RowOptions { key: texts(key)?, cursor: text(cursor)?, exclude: texts(exclude)?, ..RowOptions::default() };
        rows.tolerances.extend(tolerances(absolute, Tolerance::absolute)?);
        rows.tolerances.extend(tolerances(relative, Tolerance::relative)?);
        rows.check().map_err(|error| {
            error.on_line(absolute.or(relative).unwrap_or(settings).line).advise("add key = \"COLUMN\"")
        })?;
        let load = |name: String| {
            if Rules::BUNDLED.contains(&&*name) { Rules::bundled(&name) } else { Rules::load(self.root.join(name)) }
        };
        Ok(Dataset {
            name: name.into(),
            path: text(path)?,
            table: text(table)?,
            sources: named_texts(sources)?,
            tags: texts(tags)?,
            rows,
            read: read.map_or_else(|| Ok(ReadOptions::default()), read_options)?,
            rules: text(rules)?.map(load).transpose()?,
            contract: text(contract)?.map(|file| self.root.join(file)),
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

    fn matches(&self, dataset: &Dataset, selector: &str) -> bool {
        match selector.split_once(':') {
            Some(("tag", tag)) => dataset.tags.iter().any(|own| own == tag),
            Some(("path", folder)) => self.paths_of(dataset).any(|path| is_within(split_sheet(&path).0, folder)),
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
    splits.find(|(file, _)| crate::source::split_name(file).1.is_some()).unwrap_or((path, ""))
}

/// Whether `path` is `folder` or below it. Either may be written with `./`.
pub(super) fn is_within(path: &str, folder: &str) -> bool {
    let parts = |path| str::split(path, ['/', std::path::MAIN_SEPARATOR]).filter(|part| !matches!(*part, "" | "."));
    let mut own = parts(path);
    parts(folder).all(|part| own.next() == Some(part))
}

/// As the tree that the other settings files are read into, for the same errors.
fn parse(text: &str) -> Result<Node> {
    let breaks: Vec<_> = text.match_indices('\n').map(|(at, _)| at).collect();
    let line = |span: Range<usize>| breaks.partition_point(|at| *at < span.start) as u64 + 1;
    let table = DeTable::parse(text).map_err(|error| {
        Error::new(ErrorKind::Usage, format_args!("not valid TOML: {}", error.message()))
            .on_line(error.span().map_or(1, line))
            .advise("quote text, and write Windows paths with / or in single quotes")
    })?;
    Ok(node(&Spanned::new(0..0, DeValue::Table(table.into_inner())), &line))
}

fn node(value: &Spanned<DeValue<'_>>, line: &impl Fn(Range<usize>) -> u64) -> Node {
    let at = |span, value| Node::new(line(span), value, ErrorKind::Usage);
    let entry = |(key, value): (&Spanned<std::borrow::Cow<'_, str>>, _)| {
        (at(key.span(), Value::Scalar(key.get_ref().to_string())), node(value, line))
    };
    let content = match value.get_ref() {
        DeValue::String(text) => Value::Scalar(text.to_string()),
        DeValue::Integer(number) => Value::Scalar(number.to_string()),
        DeValue::Float(number) => Value::Scalar(number.to_string()),
        DeValue::Boolean(flag) => Value::Scalar(flag.to_string()),
        DeValue::Datetime(time) => Value::Scalar(time.to_string()),
        DeValue::Array(items) => Value::List(items.iter().map(|item| node(item, line)).collect()),
        DeValue::Table(table) => Value::Map(table.iter().map(entry).collect()),
    };
    at(value.span(), content)
}

fn text(node: Option<&Node>) -> Result<Option<String>> {
    node.map(|node| node.text().map(String::from)).transpose()
}

/// One text, or a list of them.
fn texts(node: Option<&Node>) -> Result<Vec<String>> {
    let items = node.map_or(&[][..], |node| node.list().unwrap_or(std::slice::from_ref(node)));
    items.iter().map(|item| item.text().map(String::from)).collect()
}

fn named_texts(node: Option<&Node>) -> Result<IndexMap<String, String>> {
    let entries = node.map_or(Ok(&[][..]), Node::entries)?;
    entries.iter().map(|(name, text)| Ok((name.text()?.into(), text.text()?.into()))).collect()
}

/// One number, or one for each column or `type:`.
fn tolerances(node: Option<&Node>, parse: fn(&str) -> Result<Tolerance>) -> Result<Vec<Tolerance>> {
    let read =
        |prefix: String, amount: &Node| parse(&(prefix + amount.text()?)).map_err(|error| error.on_line(amount.line));
    match node.map(|node| (node, node.entries())) {
        None => Ok(Vec::new()),
        Some((_, Ok(entries))) => {
            entries.iter().map(|(target, amount)| read(format!("{}=", target.text()?), amount)).collect()
        }
        Some((amount, Err(_))) => Ok(vec![read(String::new(), amount)?]),
    }
}

fn read_options(settings: &Node) -> Result<ReadOptions> {
    fn choose<T: Copy>(node: &Node, choices: [(&str, T); 2]) -> Result<T> {
        let name = node.text()?;
        let chosen = choices.iter().find(|(known, _)| *known == name).map(|(_, choice)| *choice);
        chosen.ok_or_else(|| {
            node.error(format_args!("unknown choice {}", quoted(name)))
                .advise(suggestion(name, &choices.map(|choice| choice.0)))
        })
    }
    use crate::{DateOrder, DecimalMark};
    let [delimiter, encoding, header_row, date_order, decimal_mark, null_values] =
        settings.fields("key", ["delimiter", "encoding", "header_row", "date_order", "decimal_mark", "null_values"])?;
    let row = |node: &Node| {
        node.text()?.parse().map_err(|_| node.error("this is no row").advise("count from 1, or write 0 for none"))
    };
    Ok(ReadOptions {
        delimiter: delimiter
            .map(|node| ReadOptions::parse_delimiter(node.text()?).map_err(|error| error.on_line(node.line)))
            .transpose()?,
        encoding: text(encoding)?,
        header_row: header_row.map(row).transpose()?,
        date_order: date_order
            .map(|node| choose(node, [("dmy", DateOrder::DayFirst), ("mdy", DateOrder::MonthFirst)]))
            .transpose()?,
        decimal_mark: decimal_mark
            .map(|node| choose(node, [("point", DecimalMark::Point), ("comma", DecimalMark::Comma)]))
            .transpose()?,
        null_values: null_values.map(|node| texts(Some(node))).transpose()?,
        ..ReadOptions::default()
    })
}
