//! What each database provides, and how they all name a table.
//!
//! The name that the user gave is only ever compared with those in the catalogue, so it never becomes part of a query.

use super::query::HOW_TO_WRITE;
use crate::error::{Error, ErrorKind, Result};
use crate::model::Format;
use crate::source::options::ReadOptions;
use crate::source::reader::Reader;
use crate::text::{nearest, quoted, some_of};

const MOST_TABLES_LISTED: usize = 30;

/// A read-only connection, and a table, view or query that was found through it.
pub(super) trait Table {
    fn format(&self) -> Format;

    /// Copies every row to temporary storage, so that all passes see one snapshot.
    fn fetch(&mut self, options: &ReadOptions) -> Result<Box<dyn Reader>>;
}

/// A table in a server's catalogue.
pub(in crate::source) struct Listed {
    pub schema: String,
    pub name: String,
    /// Whether the server finds it by its name alone.
    pub is_visible: bool,
}

impl Listed {
    /// The place in `tables` of the one that is called `wanted`, or else of the one that `wanted` qualifies.
    pub fn find(tables: &[Self], wanted: &str) -> Result<usize> {
        let by_name = tables.iter().position(|table| table.is_visible && table.name == wanted);
        let found = by_name.or_else(|| tables.iter().position(|table| table.qualified_name() == wanted));
        found.ok_or_else(|| {
            let names: Vec<String> = tables.iter().map(Self::shortest_name).collect();
            no_such_table(Some(wanted), &names)
        })
    }

    /// As it is written in a query.
    pub fn sql(&self, quote: char) -> String {
        format!("{}.{}", identifier(&self.schema, quote), identifier(&self.name, quote))
    }

    pub fn qualified_name(&self) -> String {
        format!("{}.{}", self.schema, self.name)
    }

    pub fn shortest_name(&self) -> String {
        if self.is_visible { self.name.clone() } else { self.qualified_name() }
    }
}

/// An identifier between `quote`s, with any inside it doubled.
pub(super) fn identifier(name: &str, quote: char) -> String {
    let escaped = name.replace(quote, &format!("{quote}{quote}"));
    format!("{quote}{escaped}{quote}")
}

pub(super) fn no_such_table(wanted: Option<&str>, tables: &[String]) -> Error {
    let error = match wanted {
        Some(wanted) => Error::new(ErrorKind::NotFound, format_args!("there is no table or view {}", quoted(wanted))),
        None => Error::usage("no table is named after a #"),
    };
    if wanted.is_some_and(|wanted| wanted.starts_with('(')) {
        return error.advise(HOW_TO_WRITE);
    }
    if tables.is_empty() {
        return error.advise("this database has none that this user can see");
    }
    let listed = some_of(tables.iter().map(|name| quoted(name)), MOST_TABLES_LISTED);
    if let Some(wanted) = wanted
        && tables.len() > 1
        && let Some(likely) = nearest(wanted, tables.iter().map(String::as_str))
    {
        return error.advise(format_args!("did you mean {}? There are {listed}", quoted(likely)));
    }
    error.advise(format_args!("choose from {listed}"))
}
