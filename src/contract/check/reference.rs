//! Follows a column's reference to the table that it names.

use super::keys::{self, BadKeys, Suspects};
use super::options::{CheckOptions, is_table};
use crate::analysis::Subject;
use crate::contract::{Contract, DataType};
use crate::error::{ErrorKind, Result};
use crate::execution::engine::Sorter;
use crate::source::{Dataset, Source};
use crate::text::{printable, quoted};

pub(super) struct Reference<'a> {
    pub contract: &'a Contract,
    pub table: &'a str,
    pub column: &'a str,
    /// Of the column that refers.
    pub data_type: &'a DataType,
}

impl Reference<'_> {
    /// Those of `keys` that refer to nothing. They are from `checked`, which is `source` opened.
    pub fn orphans(
        &self,
        keys: Box<dyn Sorter<u128> + '_>,
        source: &Source,
        checked: &mut Dataset,
        options: &CheckOptions,
    ) -> Result<BadKeys> {
        let names = self.contract.names_of(self.table);
        if options.is_missing(&names) {
            return Ok(BadKeys::Unknown(format!("the table {} is missing", quoted(self.table))));
        }
        let without_rows = BadKeys::Unknown(format!("name its data with --table {}=SOURCE", printable(self.table)));
        let Some(parent) = self.locate(&names, source, options) else { return Ok(without_rows) };
        // Opened a second time, the source might be another version of itself.
        if parent.is_same_as(source) {
            return self.orphans_of(checked, keys, options);
        }
        match Subject::open(&parent, &options.reading)? {
            Subject::Data { mut table, .. } => self.orphans_of(&mut table, keys, options),
            Subject::Stored(_) => Ok(without_rows),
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

    fn orphans_of(
        &self,
        parent: &mut Dataset,
        keys: Box<dyn Sorter<u128> + '_>,
        options: &CheckOptions,
    ) -> Result<BadKeys> {
        let orphans = keys::orphans(keys, parent, self.column, self.data_type, Suspects::new(options));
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
