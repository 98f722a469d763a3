//! A column as a contract names it.

use super::DataType;
use super::date_format::DateFormat;
use crate::model::value::{Family, time};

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

    pub fn date_format(&self) -> Option<&DateFormat> {
        self.data_type.as_ref()?.format()
    }

    /// A value that the contract spells out. One in the column's own format is put in ISO 8601, which has one reading.
    pub fn in_plain_form(&self, text: &str) -> String {
        match (&self.data_type, self.date_format().and_then(|format| format.parse(text.as_bytes()))) {
            (Some(data_type), Some(nanos)) => time::spell(nanos, &data_type.logical),
            _ => text.into(),
        }
    }
}
