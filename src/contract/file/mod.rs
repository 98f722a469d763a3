//! Reads a contract in either form: this program's own, or the Open Data Contract Standard.

mod native;
mod node;
mod odcs;
mod odcs_quality;
mod values;

use super::Contract;
use crate::error::Result;
use crate::source::{Source, open_document};
use node::Node;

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
        let root = Node::parse(text)?;
        let is_standard = root.get("apiVersion").or(root.get("kind")).is_some();
        let contract = if is_standard { odcs::read(&root, table)? } else { native::read(text)? };
        if contract.columns.is_empty() {
            return Err(root
                .error("this contract has no columns")
                .advise("`datasemver contract init DATA` drafts one"));
        }
        Ok(contract)
    }
}
