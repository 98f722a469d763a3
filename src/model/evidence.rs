//! The figures behind a finding.
//!
//! This is the one place that names them for the JSON report and for threshold rules. Those names are promised.

use serde::Serialize;
use serde_json::{Value, json};

use super::PeriodSpan;
use super::value::LogicalType;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Evidence {
    /// The description says it all.
    None,
    RowCount {
        old: u64,
        new: u64,
    },
    ColumnRemoved {
        logical: LogicalType,
    },
    ColumnAdded {
        logical: LogicalType,
        null_share: f64,
    },
    Renamed {
        previous_name: String,
    },
    /// The columns that were reordered or swapped.
    Columns(Vec<String>),
    Retyped {
        old: LogicalType,
        new: LogicalType,
    },
    DateSpelling {
        old: String,
        new: String,
    },
    /// Two shapes of text, or two fixed lengths.
    TextFormat {
        old: String,
        new: String,
    },
    NullShare {
        old: f64,
        new: f64,
    },
    Distinct {
        old: u64,
        new: u64,
    },
    Repeats {
        rows: u64,
    },
    LabelsGained(Vec<String>),
    LabelsLost(Vec<String>),
    /// `largest_move` is `None` for the rarer labels together.
    Balance {
        psi: f64,
        largest_move: Option<String>,
    },
    /// The means are `None` where one overflows. Those of times are in seconds since 1970.
    Distribution {
        means: Option<(f64, f64)>,
        is_time: bool,
        distance: f64,
    },
    Factor(f64),
    ZoneOffset {
        seconds: i64,
    },
    Outliers {
        share: f64,
    },
    Extended {
        old_maximum: f64,
        new_maximum: f64,
    },
    /// `removed_share` is `None` without a key, where an edited row also shows as one removed.
    RowsReplaced {
        added: u64,
        removed: u64,
        replaced_share: f64,
        removed_share: Option<f64>,
    },
    /// `columns` has the number of modified rows for each, the greatest first.
    RowsModified {
        rows: u64,
        share: f64,
        columns: Vec<(String, u64)>,
    },
    RowsCleaned {
        rows: u64,
        columns: Vec<String>,
    },
    /// `rows` are the added rows that show the fault. `factor` is set for a step in size.
    BadBatch {
        how: BatchFault,
        rows: u64,
        factor: Option<f64>,
        /// A value that shows the fault, or its shape for one of format.
        example: Option<String>,
    },
    /// The kept rows that differ in a column, and their share.
    Revised {
        rows: u64,
        share: f64,
    },
    Turnover {
        added: u64,
        removed: u64,
    },
    /// Each old label, with the one that took its place.
    Mapping(Vec<(String, String)>),
    /// Periods that are gone.
    Periods(PeriodSpan),
    /// Series that are gone, and their share of the old rows.
    Series {
        labels: Vec<String>,
        share: f64,
    },
}

/// How the added rows differ in a column. The names are those of `details.how`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum BatchFault {
    Unit,
    Placeholder,
    Emptied,
    Respelled,
    Format,
    Swapped,
}

/// Rounded as DataSemver 0.8.2 rounds percentages, so that thresholds cut at the same place.
fn percentage(share: f64) -> f64 {
    (share * 1e6).round() / 1e4
}

fn six_decimals(value: f64) -> f64 {
    (value * 1e6).round() / 1e6
}

/// The move from `old` to `new` as a share of `old`. Any move away from 0 counts as the whole.
pub(crate) fn relative_move(old: f64, new: f64) -> f64 {
    if old == 0.0 { f64::from(new != 0.0) } else { ((new - old) / old).abs() }
}

impl Evidence {
    pub fn metrics(&self) -> Vec<(&'static str, f64)> {
        match *self {
            Self::RowCount { old, new } => {
                let (old, new) = (old as f64, new as f64);
                let change = percentage(relative_move(old, new));
                let direction = if new > old { "increase_pct" } else { "decrease_pct" };
                vec![
                    ("old_rows", old),
                    ("new_rows", new),
                    ("delta", new - old),
                    ("change_pct", change),
                    (direction, change),
                ]
            }
            Self::ColumnAdded { null_share, .. } => vec![("null_ratio", null_share)],
            Self::NullShare { old, new } => vec![
                ("null_ratio_old", percentage(old)),
                ("null_ratio_new", percentage(new)),
                ("delta_pct", percentage((new - old).abs())),
            ],
            Self::Distinct { old, new } => vec![
                ("cardinality_old", old as f64),
                ("cardinality_new", new as f64),
                ("change_pct", percentage(old.abs_diff(new) as f64 / old.max(1) as f64)),
            ],
            Self::Repeats { rows } => vec![("repeated_rows", rows as f64)],
            Self::LabelsGained(ref labels) => vec![("added_count", labels.len() as f64)],
            Self::LabelsLost(ref labels) => vec![("removed_count", labels.len() as f64)],
            Self::Balance { psi, .. } => vec![("psi", six_decimals(psi))],
            Self::Distribution { means: None, distance, .. } => vec![("ks_statistic", six_decimals(distance))],
            Self::Distribution { means: Some((old, new)), is_time, distance } => {
                let shift = if is_time {
                    ("mean_shift_seconds", (new - old).abs())
                } else {
                    ("mean_shift_pct", percentage(relative_move(old, new)))
                };
                vec![("mean_old", old), ("mean_new", new), shift, ("ks_statistic", six_decimals(distance))]
            }
            Self::Outliers { share } => vec![("outlier_pct", percentage(share))],
            Self::Extended { old_maximum, new_maximum } => {
                vec![("maximum_old", old_maximum), ("maximum_new", new_maximum)]
            }
            Self::RowsReplaced { added, removed, replaced_share, removed_share } => {
                let mut metrics = vec![
                    ("rows_added", added as f64),
                    ("rows_removed", removed as f64),
                    ("replaced_pct", percentage(replaced_share)),
                ];
                if let Some(share) = removed_share {
                    metrics.push(("removed_pct", percentage(share)));
                }
                metrics
            }
            Self::RowsModified { rows, share, .. } => {
                vec![("rows_modified", rows as f64), ("modified_pct", percentage(share))]
            }
            Self::RowsCleaned { rows, .. } => vec![("rows_cleaned", rows as f64)],
            Self::BadBatch { rows, .. } => vec![("rows", rows as f64)],
            Self::Revised { rows, share } => vec![("rows", rows as f64), ("rows_pct", percentage(share))],
            Self::Turnover { added, removed } => vec![("rows_added", added as f64), ("rows_removed", removed as f64)],
            Self::Periods(ref span) => vec![("periods", span.periods as f64)],
            Self::Series { share, .. } => vec![("rows_pct", percentage(share))],
            _ => Vec::new(),
        }
    }

    pub fn metric(&self, name: &str) -> Option<f64> {
        self.metrics().into_iter().find(|(known, _)| *known == name).map(|(_, value)| value)
    }

    pub fn details(&self) -> Vec<(&'static str, Value)> {
        match self {
            Self::ColumnRemoved { logical } | Self::ColumnAdded { logical, .. } => {
                vec![("dtype", json!(logical.dtype()))]
            }
            Self::Renamed { previous_name } => vec![("previous_name", json!(previous_name))],
            Self::Columns(columns) | Self::RowsCleaned { columns, .. } => vec![("columns", json!(columns))],
            Self::Retyped { old, new } => vec![
                ("dtype_old", json!(old.dtype())),
                ("dtype_new", json!(new.dtype())),
                ("logical_type_old", json!(old)),
                ("logical_type_new", json!(new)),
            ],
            Self::DateSpelling { old, new } => vec![("format_old", json!(old)), ("format_new", json!(new))],
            Self::TextFormat { old, new } => vec![("format_old", json!(old)), ("format_new", json!(new))],
            Self::LabelsGained(labels) | Self::LabelsLost(labels) => vec![("categories", json!(labels))],
            Self::Balance { largest_move, .. } => {
                vec![("largest_move", json!(largest_move.as_deref().unwrap_or("__other__")))]
            }
            Self::Factor(factor) => vec![("factor", json!(factor))],
            Self::ZoneOffset { seconds } => vec![("offset_seconds", json!(seconds))],
            Self::RowsModified { columns, .. } => vec![("columns", columns.iter().cloned().collect())],
            Self::BadBatch { how, factor: None, .. } => vec![("how", json!(how))],
            Self::BadBatch { how, factor: Some(factor), .. } => vec![("how", json!(how)), ("factor", json!(factor))],
            Self::Mapping(labels) => vec![("mapping", labels.iter().cloned().collect())],
            Self::Periods(span) => vec![("first", json!(span.first)), ("last", json!(span.last))],
            Self::Series { labels, .. } => vec![("series", json!(labels))],
            _ => Vec::new(),
        }
    }
}
