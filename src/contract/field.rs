//! A column as a contract names it.

use super::DataType;
use crate::model::value::Family;

#[derive(Debug)]
pub(super) struct Field {
    pub name: String,
    /// `None` if the contract promises no type.
    pub data_type: Option<DataType>,
}

impl Field {
    pub fn family(&self) -> Option<Family> {
        self.data_type.as_ref().map(DataType::family)
    }
}
