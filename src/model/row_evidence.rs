//! What comparing rows showed, as plain figures for the detectors. The rows themselves stay with the executor.

use super::Slack;

#[derive(Debug, Clone, Default)]
pub(crate) struct RowEvidence {
    /// By the columns' new names. Empty if whole rows were matched.
    pub key: Vec<String>,
    /// False where only a window of recent rows was compared.
    pub covers_all_rows: bool,
    pub old_rows: u64,
    pub new_rows: u64,
    /// The rows in both versions.
    pub kept: u64,
    /// The kept rows that differ.
    pub revised: u64,
    /// The revised rows that differ only in gaps that were filled or padding that was removed.
    pub cleaned: u64,
    pub added: u64,
    pub removed: u64,
    /// The rows that repeat a key, by side.
    pub repeats: [u64; 2],
    /// In the order in which they were compared: the key first.
    pub columns: Vec<KeptColumn>,
}

/// What the kept rows show of one column. They prove what profiles cannot once rows have come or gone as well.
#[derive(Debug, Clone, Default)]
pub(crate) struct KeptColumn {
    pub name: String,
    pub tolerance: Slack,
    /// The rows in which it differs beyond its tolerance.
    pub mismatches: u64,
    /// Those of them that were not merely cleaned.
    pub modified: u64,
    /// The rows in which it differs within its tolerance.
    pub tolerated: u64,
    pub to_null: u64,
    pub from_null: u64,
    /// The column that it traded values with most often, and in how many rows.
    pub swaps: Option<(String, u64)>,
}
