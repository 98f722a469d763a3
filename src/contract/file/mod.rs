//! Reads a contract in either form.

mod native;
mod odcs;
mod odcs_quality;

use super::{Clause, Contract, Field, Guarantee};
use crate::error::{Error, ErrorKind, Result};
use crate::model::value::Family;
use crate::source::{Source, open_document};
use crate::text::{quoted, suggestion};
use crate::verdict::Version;
use crate::yaml;
use crate::yaml::Node;

impl Contract {
    /// `file#name` picks one table of a standard contract that has several.
    pub(crate) fn load(source: &Source) -> Result<Self> {
        let read = || {
            let (file, table) = open_document(source)?;
            Self::parse(&crate::settings::read_all(file)?, table.as_deref())
        };
        read().map(|contract| Self { source: source.to_string(), ..contract }).map_err(|error| error.of(source))
    }

    fn parse(text: &str, table: Option<&str>) -> Result<Self> {
        let root = yaml::parse(text, ErrorKind::Contract)?;
        let is_standard = root.get("apiVersion").or(root.get("kind")).is_some();
        let contract = if is_standard { odcs::read(&root, table)? } else { native::read(&root)? };
        if contract.columns.is_empty() {
            return Err(root
                .error("this contract has no columns")
                .advise("`datasemver contract init DATA` drafts one"));
        }
        Ok(contract)
    }

    fn add_field(&mut self, field: Field, node: &Node) -> Result<()> {
        if self.field(&field.name).is_some() {
            return Err(node
                .error(format_args!("the column {} appears twice", quoted(&field.name)))
                .advise("merge the two"));
        }
        self.columns.push(field);
        Ok(())
    }

    fn known_field(&self, name: &str, node: &Node) -> Result<&Field> {
        self.field(name).ok_or_else(|| {
            node.error(format_args!("{} is no column of this contract", quoted(name)))
                .advise(suggestion(name, &self.column_names()))
        })
    }

    fn add_primary_key(&mut self, columns: Vec<String>) {
        if !columns.is_empty() {
            self.clauses.push(Clause { columns, guarantee: Guarantee::PrimaryKey, allowance: None });
        }
    }

    fn only_time_column(&self) -> Option<&Field> {
        let mut times = self.columns.iter().filter(|field| field.family() == Some(Family::Time));
        times.next().filter(|_| times.next().is_none())
    }
}

impl Field {
    pub(super) fn family(&self) -> Option<Family> {
        Some(self.data_type.as_ref()?.family())
    }

    /// Nulls are left out: whether they are allowed is another guarantee.
    fn values(&self, list: &Node) -> Result<Vec<String>> {
        let value = |node: &Node| {
            let text = node.text()?;
            match &self.data_type {
                Some(of) if of.convert(crate::model::value::Cell::Text(text.as_bytes())).is_none() => Err(node
                    .error(format_args!("{} is not of the type {of}", quoted(text)))
                    .advise("correct the value or the type")),
                _ => Ok(text.to_owned()),
            }
        };
        list.list()?.iter().filter(|node| !node.is_null()).map(value).collect()
    }
}

fn optional<T>(node: Option<&Node>, read: impl FnOnce(&Node) -> Result<T>) -> Result<Option<T>> {
    node.filter(|node| !node.is_null()).map(read).transpose()
}

fn string(node: &Node) -> Result<String> {
    node.text().map(String::from)
}

fn placed(node: &Node) -> impl FnOnce(Error) -> Error {
    let line = node.line;
    move |error| error.on_line(line)
}

fn version(node: &Node) -> Result<Version> {
    let text = node.text()?;
    Version::parse_short(text.split(['-', '+']).next().unwrap_or(text)).ok_or_else(|| {
        node.error(format_args!("{} is not a version", quoted(text))).advise("write an integer such as 3, or 1.4.2")
    })
}

fn notice_days(node: &Node) -> Result<u32> {
    let text = node.text()?.to_lowercase().replace(' ', "_");
    let (count, unit) = text.trim_end_matches("_notice").split_once('_').unwrap_or((&text, "days"));
    let days = match (count.parse::<u16>(), unit.trim_end_matches('s')) {
        (Ok(count), "day") => Some(u32::from(count)),
        (Ok(count), "week") => Some(u32::from(count) * 7),
        _ => (text == "none").then_some(0),
    };
    days.ok_or_else(|| node.error(format_args!("{} is no notice period", quoted(&text))).advise("write 14_days_notice"))
}

fn date(node: &Node) -> Result<jiff::civil::Date> {
    let text = node.text()?;
    text.parse().map_err(|_| node.error(format_args!("{} is no date", quoted(text))).advise("write it as 2026-12-01"))
}

fn lag(node: &Node, seconds_per_unit: u32) -> Result<Guarantee> {
    match node.number()? {
        count if count >= 0.0 => Ok(Guarantee::Fresh { seconds: (count * f64::from(seconds_per_unit)) as u64 }),
        _ => Err(node.error("a lag cannot be negative").advise("write how old the newest row may be")),
    }
}
