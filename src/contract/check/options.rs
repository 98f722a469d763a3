//! How a contract is checked, and which sources stand for the tables that it references.

use crate::analysis::Options;
use crate::contract::{Contract, Guarantee};
use crate::error::{Error, Result};
use crate::source::Source;
use crate::text::{quoted, suggestion};

pub(crate) struct CheckOptions {
    pub reading: Options,
    /// The sources of the tables that `references` name.
    pub tables: Vec<(String, Source)>,
    pub now: jiff::Timestamp,
    /// Behaviour checks fail, where otherwise they alert.
    pub strict: bool,
    pub most_examples: usize,
}

/// A misspelt name would leave its reference unchecked. A spare one does no harm.
pub(crate) fn refuse_misspelt_tables(contract: &Contract, options: &CheckOptions) -> Result<()> {
    let referenced = contract.clauses.iter().filter_map(|clause| match &clause.guarantee {
        Guarantee::References { table, .. } => Some(table.as_str()),
        _ => None,
    });
    let referenced: Vec<_> = referenced.collect();
    let unused = options.tables.iter().find(|(name, _)| !referenced.iter().any(|table| is_table(name, table)));
    let is_given = |table: &&str| options.tables.iter().any(|(name, _)| is_table(name, table));
    match unused.filter(|_| !referenced.iter().all(is_given)) {
        None => Ok(()),
        Some((name, _)) => Err(Error::usage(format_args!("no column references the table {}", quoted(name)))
            .of("--table")
            .advise(suggestion(name, &referenced))),
    }
}

/// `name` may leave out the schema.
pub(super) fn is_table(name: &str, table: &str) -> bool {
    table == name || table.rsplit('.').next() == Some(name)
}
