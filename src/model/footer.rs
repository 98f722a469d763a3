//! What a source states of itself before any row is read, as a Parquet footer does.

use super::value::LogicalType;
use super::{ItemType, PartialColumn, ReadNote};

pub(crate) struct Footer {
    pub rows: u64,
    pub columns: Vec<FooterColumn>,
    /// Of a folder, those that some parts lack.
    pub partial_columns: Vec<PartialColumn>,
    /// It counts only the rows that the filter keeps, as a database can.
    pub is_filtered: bool,
    pub notes: Vec<ReadNote>,
}

impl Footer {
    pub fn new(rows: u64, columns: Vec<FooterColumn>) -> Self {
        Self { rows, columns, partial_columns: Vec::new(), is_filtered: false, notes: Vec::new() }
    }
}

pub(crate) struct FooterColumn {
    pub name: String,
    pub logical: LogicalType,
    pub items: Option<ItemType>,
    /// `None` for the column of a query, which does not say.
    pub required: Option<bool>,
    pub nulls: Option<u64>,
    pub range: Option<(f64, f64)>,
}
