//! What each database provides, and how they all name a table.
//!
//! The name that the user gave is only ever compared with those in the catalogue, so it never becomes part of a query.

use super::pushdown::{Clause, Dialect, Testable};
use super::query::HOW_TO_WRITE;
use crate::error::{Error, ErrorKind, Result};
use crate::model::Format;
use crate::model::value::LogicalType;
use crate::source::options::ReadOptions;
use crate::source::reader::Reader;
use crate::text::{enclosed, nearest, quoted, some_of};

const MOST_TABLES_LISTED: usize = 30;

/// A read-only connection, and a table, view or query that was found through it.
pub(super) trait Table {
    fn format(&self) -> Format;

    fn dialect(&self) -> Dialect;

    /// As it is written after `FROM`.
    fn sql(&self) -> &str;

    /// Of its columns, in order.
    fn names(&self) -> Vec<String>;

    /// What can be asked about the column at `place`, which is read as `logical`. `None` for nothing.
    fn testable(&mut self, place: usize, logical: &LogicalType) -> Result<Option<Testable>>;

    /// Copies the rows to temporary storage, so that all passes see one snapshot.
    fn fetch(&mut self, request: &Request, options: &ReadOptions) -> Result<Box<dyn Reader>>;

    /// The first row of a query whose columns are all text. Empty if it has none.
    fn ask(&mut self, query: &str) -> Result<Vec<Option<String>>>;
}

/// Some columns of some rows.
pub(super) struct Request {
    /// Their places among the table's, in order.
    pub columns: Vec<usize>,
    pub rows: Clause,
}

impl Request {
    pub fn select(&self, expressions: &[String], table: &str) -> String {
        format!("SELECT {} FROM {table}{}", expressions.join(", "), self.rows.after_table())
    }

    /// The names of the table's other columns.
    pub fn left_out(&self, table: &dyn Table) -> Vec<String> {
        let names = table.names().into_iter().enumerate();
        names.filter(|(place, _)| self.columns.binary_search(place).is_err()).map(|(_, name)| name).collect()
    }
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
        format!("{}.{}", enclosed(&self.schema, quote), enclosed(&self.name, quote))
    }

    pub fn qualified_name(&self) -> String {
        format!("{}.{}", self.schema, self.name)
    }

    pub fn shortest_name(&self) -> String {
        if self.is_visible { self.name.clone() } else { self.qualified_name() }
    }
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
