//! What a source states of itself before any row is read, as a Parquet footer does.

use super::ItemType;
use super::value::LogicalType;

pub(crate) struct Footer {
    pub rows: u64,
    pub columns: Vec<FooterColumn>,
}

pub(crate) struct FooterColumn {
    pub name: String,
    pub logical: LogicalType,
    pub items: Option<ItemType>,
    pub required: bool,
    pub nulls: Option<u64>,
    pub range: Option<(f64, f64)>,
}
