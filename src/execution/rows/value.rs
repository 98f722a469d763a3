//! A cell as a report shows it.

use std::borrow::Cow;

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::record::Encoded;
use crate::model::value::{Cell, LogicalType};

#[derive(Debug, Clone)]
pub(crate) enum Value {
    Null,
    /// A number with all its digits, or a boolean.
    Literal(String),
    Time(String),
    Text(String),
}

impl Value {
    pub(super) fn new(cell: Encoded<'_>, logical: &LogicalType) -> Self {
        Self::spelled(cell.cell(), cell.spell(logical))
    }

    pub fn of(cell: Cell<'_>, logical: &LogicalType) -> Self {
        Self::spelled(cell, cell.spell(logical))
    }

    fn spelled(cell: Cell<'_>, text: Option<Cow<'_, str>>) -> Self {
        let Some(text) = text.map(String::from) else { return Self::Null };
        match cell {
            Cell::Time(_) => Self::Time(text),
            Cell::Text(_) => Self::Text(text),
            Cell::Float(value) if !value.is_finite() => Self::Text(text),
            _ => Self::Literal(text),
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_none(),
            Self::Literal(text) => {
                serde_json::from_str::<&RawValue>(text).map_err(serde::ser::Error::custom)?.serialize(serializer)
            }
            Self::Time(text) | Self::Text(text) => serializer.serialize_str(text),
        }
    }
}
