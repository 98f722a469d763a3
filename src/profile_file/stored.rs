//! The shape of a profile file. A field's name and place are its JSON key's, so neither may change.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::digest::StoredDigest;
use crate::model::value::{LogicalType, Typing};
use crate::model::{ClockSeparator, DateSpelling, Detail, Fingerprint, Grid, ItemType, Notation, TextStats};

pub(super) const VERSION: u64 = 1;
/// The label of the values past the commonest ones.
pub(super) const OTHER: &str = "__other__";

#[derive(Serialize, Deserialize)]
pub(super) struct StoredProfile {
    pub(super) profile_version: u64,
    #[serde(default)]
    pub(super) created_with: String,
    #[serde(default)]
    pub(super) created_at: String,
    #[serde(default)]
    pub(super) engine: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) data_version: Option<String>,
    pub(super) dataset: StoredDataset,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredDataset {
    pub(super) source: String,
    pub(super) row_count: u64,
    pub(super) columns: IndexMap<String, StoredColumn>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) detail: Option<DatasetDetail>,
}

/// What DataSemver 0.8.2 does not store of a dataset.
#[derive(Serialize, Deserialize)]
pub(super) struct DatasetDetail {
    #[serde(flatten)]
    pub(super) detail: Detail,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) digests: Option<Vec<StoredDigest>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredColumn {
    pub(super) name: String,
    pub(super) dtype: String,
    pub(super) logical_type: Option<LogicalType>,
    pub(super) row_count: u64,
    pub(super) null_ratio: f64,
    pub(super) cardinality: u64,
    pub(super) mean: Option<f64>,
    pub(super) std: Option<f64>,
    pub(super) minimum: Option<f64>,
    pub(super) maximum: Option<f64>,
    pub(super) mode: Option<String>,
    /// Every label. Absent if there are more than `category_counts` lists.
    pub(super) categories: Option<Vec<String>>,
    pub(super) quantiles: Option<Vec<Option<f64>>>,
    pub(super) category_counts: Option<IndexMap<String, u64>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) detail: Option<ColumnDetail>,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

/// What DataSemver 0.8.2 does not store of a column.
#[derive(Serialize, Deserialize)]
pub(super) struct ColumnDetail {
    pub(super) typing: Typing,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) required: Option<bool>,
    pub(super) nulls: Option<u64>,
    pub(super) spelled_nulls: u64,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub(super) empty_texts: u64,
    /// Both are absent, as is all below, where no values were read.
    pub(super) fingerprint: Option<Fingerprint>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) cluster_fingerprint: Option<Fingerprint>,
    /// An estimate could not tell whether it is unique, so its cardinality is no count.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) is_uncounted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) grid: Option<Grid>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) text: Option<TextStats>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) declared_items: Option<ItemType>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) observed_items: Option<ItemType>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) elements: Option<Box<StoredColumn>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) date_spelling: Option<DateSpelling>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) date_order_assumed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) clock_separator: Option<ClockSeparator>,
    #[serde(default, skip_serializing_if = "Notation::is_plain")]
    pub(super) notation: Notation,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) untyped: Option<Box<StoredColumn>>,
}
