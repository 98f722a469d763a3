//! How a contract is checked, and which sources stand for the tables that it references.

use std::path::PathBuf;

use crate::analysis::Options;
use crate::contract::{ContractFile, Guarantee};
use crate::error::{Error, Result};
use crate::source::Source;
use crate::text::{quoted, suggestion};

#[derive(Clone)]
pub(crate) struct CheckOptions {
    pub reading: Options,
    /// The sources of the tables that `references` name.
    pub tables: Vec<(String, Source)>,
    /// The tables of the contract's own file that the source lacks.
    pub missing_tables: Vec<String>,
    pub now: jiff::Timestamp,
    /// Behaviour checks fail, where otherwise they alert, and so do checks that could not run.
    pub strict: bool,
    pub most_examples: usize,
    /// The columns that name an offending row. With none, the contract's primary key does.
    pub key: Vec<String>,
    /// Where every offending row is written.
    pub rows_output: Option<PathBuf>,
}

impl CheckOptions {
    pub fn new(reading: Options) -> Self {
        Self {
            reading,
            tables: Vec::new(),
            missing_tables: Vec::new(),
            now: jiff::Timestamp::now(),
            strict: false,
            most_examples: 3,
            key: Vec::new(),
            rows_output: None,
        }
    }

    /// The source for the table that goes by `names`. A name in full wins over one without its schema.
    pub(super) fn given_table(&self, names: &[&str]) -> Option<&Source> {
        let exact = self.tables.iter().find(|(given, _)| names.contains(&given.as_str()));
        let unqualified = || self.tables.iter().find(|(given, _)| names.iter().any(|name| is_table(given, name)));
        exact.or_else(unqualified).map(|(_, source)| source)
    }

    pub(super) fn is_missing(&self, names: &[&str]) -> bool {
        self.missing_tables.iter().any(|missing| names.contains(&missing.as_str()))
    }
}

/// A misspelt name would leave its reference unchecked. A spare one does no harm.
pub(super) fn refuse_misspelt_tables(file: &ContractFile, options: &CheckOptions) -> Result<()> {
    // The names of each table that `--table` could stand for.
    let mut wanted = Vec::new();
    for contract in file.tables() {
        if file.has_several() {
            wanted.push(contract.own_names());
        }
        for clause in &contract.clauses {
            if let Guarantee::References { table, .. } = &clause.guarantee {
                wanted.push(contract.names_of(table));
            }
        }
    }
    let known = wanted.concat();
    let unused = options.tables.iter().find(|(name, _)| !known.iter().any(|table| is_table(name, table)));
    match unused.filter(|_| !wanted.iter().all(|names| options.given_table(names).is_some())) {
        None => Ok(()),
        Some((name, _)) => Err(Error::usage(format_args!("no column references the table {}", quoted(name)))
            .of("--table")
            .advise(suggestion(name, &known))),
    }
}

/// `name` may leave out the schema.
pub(super) fn is_table(name: &str, table: &str) -> bool {
    table == name || table.rsplit('.').next() == Some(name)
}
