//! Reads a contract in either form: this program's own, or the Open Data Contract Standard.

mod native;
mod node;
mod odcs;
mod odcs_quality;
mod odcs_tables;
mod values;

use super::Contract;
use crate::error::{Error, ErrorKind, Result};
use crate::source::{Source, open_document};
use crate::text::{printable, some_quoted};
use node::Node;

/// The contract of each table that a file describes. There is at least one.
pub(crate) struct ContractFile {
    tables: Vec<Contract>,
}

impl ContractFile {
    /// `file#name` picks one table of a standard contract that has several.
    pub fn load(source: &Source) -> Result<Self> {
        let read = || {
            let (file, table) = open_document(source)?;
            parse(&crate::settings::read_all(file)?, table.as_deref())
        };
        let mut tables = read().map_err(|error| error.of(source))?;
        for table in &mut tables {
            table.source = source.to_string();
        }
        Ok(Self { tables })
    }

    /// Its only table, or among several the one that has one of `names`.
    pub fn table_named(&self, names: &[&str]) -> Result<&Contract> {
        if !self.has_several() {
            return Ok(self.first());
        }
        let named = |name| self.tables.iter().find(|table| table.own_names().contains(name));
        names
            .iter()
            .find_map(named)
            .ok_or_else(|| self.several_tables().advise("choose one, as in contract.yml#orders"))
    }

    pub(super) fn several_tables(&self) -> Error {
        let names: Vec<_> = self.tables.iter().filter_map(|table| table.own_names().pop()).collect();
        Error::new(ErrorKind::Contract, format_args!("this contract describes several tables: {}", some_quoted(&names)))
            .of(&self.first().source)
    }

    pub(super) fn tables(&self) -> &[Contract] {
        &self.tables
    }

    pub(super) fn first(&self) -> &Contract {
        &self.tables[0]
    }

    pub(super) fn has_several(&self) -> bool {
        self.tables.len() > 1
    }

    pub(super) fn title(&self) -> String {
        let first = self.first();
        if self.has_several() { format!("{} {}", printable(&first.source), first.version) } else { first.title() }
    }
}

fn parse(text: &str, table: Option<&str>) -> Result<Vec<Contract>> {
    let root = Node::parse(text)?;
    let is_standard = root.get("apiVersion").or(root.get("kind")).is_some();
    let tables = if is_standard { odcs::read(&root, table)? } else { vec![native::read(text)?] };
    // One table among several may be named and not yet described.
    if tables.iter().all(|table| table.columns.is_empty()) {
        return Err(root.error("this contract has no columns").advise("`datasemver contract init DATA` drafts one"));
    }
    Ok(tables)
}
