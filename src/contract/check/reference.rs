//! Follows a column's reference to the table that it names.

use super::binding::Bindings;
use super::keys::{self, BadKeys, Suspects};
use super::options::{CheckOptions, is_table};
use super::test::Test;
use crate::analysis::Subject;
use crate::contract::{Contract, DataType, Guarantee};
use crate::error::{Error, ErrorKind, Result};
use crate::execution::engine::Sorter;
use crate::source::{self, ClusterTable, Dataset, Opened, Source};
use crate::text::{printable, quoted};

pub(super) struct Reference<'a> {
    pub contract: &'a Contract,
    pub table: &'a str,
    pub column: &'a str,
    /// Of the column that refers.
    pub data_type: &'a DataType,
}

/// The table that is referred to.
pub(super) enum Parent {
    /// Why it cannot be read.
    Unknown(String),
    Itself,
    Other(Box<Dataset>),
}

impl<'a> Reference<'a> {
    /// `None` for a test of anything else.
    pub fn of(contract: &'a Contract, test: &'a Test<'_>, bindings: &'a Bindings<'_>) -> Option<Self> {
        let Guarantee::References { table, column } = &test.clause.guarantee else { return None };
        Some(Self { contract, table, column, data_type: &bindings.bound[test.columns[0]].data_type })
    }

    /// Those of `keys` that refer to nothing. They are from `checked`, which is `source` opened.
    pub fn orphans(
        &self,
        keys: Box<dyn Sorter<u128> + '_>,
        source: &Source,
        checked: &mut Dataset,
        options: &CheckOptions,
    ) -> Result<BadKeys> {
        let suspects = Suspects::new(options);
        match self.open(source, options)? {
            Parent::Unknown(reason) => Ok(BadKeys::Unknown(reason)),
            Parent::Itself => self.orphans_of(checked, keys, suspects),
            parent => self.orphans_of(&mut *self.download(parent, source, options)?, keys, suspects),
        }
    }

    /// `source` is that of the table which refers.
    pub fn open(&self, source: &Source, options: &CheckOptions) -> Result<Parent> {
        let names = self.contract.names_of(self.table);
        if options.is_missing(&names) {
            return Ok(Parent::Unknown(format!("the table {} is missing", quoted(self.table))));
        }
        let without_rows = Parent::Unknown(format!("name its data with --table {}=SOURCE", printable(self.table)));
        let Some(parent) = self.locate(&names, source, options) else { return Ok(without_rows) };
        // Opened a second time, the source might be another version of itself.
        if parent.is_same_as(source) {
            return Ok(Parent::Itself);
        }
        match Subject::open(&parent, &options.reading)? {
            Subject::Data { table, .. } => Ok(Parent::Other(table)),
            Subject::Stored(_) => Ok(without_rows),
        }
    }

    /// The parent, to be read here. Of a table in a cluster, only the column that is referred to is fetched.
    pub fn download(&self, parent: Parent, source: &Source, options: &CheckOptions) -> Result<Box<Dataset>> {
        let mut reading = options.reading.read.clone();
        let has_column = |table: &ClusterTable| table.columns.iter().any(|column| column.name == self.column);
        match parent {
            Parent::Other(dataset) if !dataset.in_cluster().is_some_and(has_column) => return Ok(dataset),
            _ => reading.scope.columns = vec![self.column.to_owned()],
        }
        let parent =
            self.locate(&self.contract.names_of(self.table), source, options).unwrap_or_else(|| source.clone());
        match source::open(&parent, &reading)? {
            Opened::Dataset(dataset) => Ok(dataset),
            Opened::Profile(_) => Err(Error::usage("a profile holds no keys to refer to").of(parent)),
        }
    }

    /// Where the table is: as given, or the checked table itself, or beside that in its database.
    fn locate(&self, names: &[&str], source: &Source, options: &CheckOptions) -> Option<Source> {
        if let Some(given) = options.given_table(names) {
            return Some(given.clone());
        }
        // Standard input cannot be read a second time.
        if self.contract.table.as_ref().is_some_and(|own| is_table(own, names[0])) && !source.is_stdin() {
            return Some(source.clone());
        }
        source.sibling_table(names[0])
    }

    pub fn orphans_of(
        &self,
        parent: &mut Dataset,
        keys: Box<dyn Sorter<u128> + '_>,
        suspects: Suspects,
    ) -> Result<BadKeys> {
        let orphans = keys::orphans(keys, parent, self.column, self.data_type, suspects);
        // A column that a table of the same file has lost is a finding on that table, and no mistake of the user's.
        let is_in_file =
            self.contract.siblings.iter().any(|name| name.logical == self.table || name.physical == self.table);
        let is_lost = !parent.columns().is_empty() && parent.columns().iter().all(|column| column.name != self.column);
        match orphans {
            Err(error) if error.kind() == ErrorKind::Usage && is_in_file && is_lost => {
                Ok(BadKeys::Unknown(format!("{} has no column {}", quoted(self.table), quoted(self.column))))
            }
            orphans => orphans.map(BadKeys::Found),
        }
    }
}
