//! What a source states of itself before any row is read, as a Parquet footer does.

use super::value::LogicalType;
use super::{ItemType, PartialColumn};

pub(crate) struct Footer {
    pub rows: u64,
    pub columns: Vec<FooterColumn>,
    /// Of a folder, those that some parts lack.
    pub partial_columns: Vec<PartialColumn>,
}

impl Footer {
    pub fn new(rows: u64, columns: Vec<FooterColumn>) -> Self {
        Self { rows, columns, partial_columns: Vec::new() }
    }
}

pub(crate) struct FooterColumn {
    pub name: String,
    pub logical: LogicalType,
    pub items: Option<ItemType>,
    pub required: bool,
    pub nulls: Option<u64>,
    pub range: Option<(f64, f64)>,
}
