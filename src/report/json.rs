//! The JSON report. Its keys are promised, and most are those of DataSemver 0.8.2.

use serde::Serialize;

use super::Report;
use super::columns::{ColumnDiff, Status};
use crate::execution::rows::{RowDiff, Summary};
use crate::model::value::LogicalType;
use crate::model::{Change, ColumnProfile};
use crate::pretty_json::to_json;
use crate::profile_file::StoredDataset;
use crate::verdict::{Finding, Severity, Version};

#[derive(Serialize)]
struct Document<'a> {
    generated_at: &'a str,
    old_source: &'a str,
    new_source: &'a str,
    current_version: Version,
    next_version: Version,
    bump: Option<Severity>,
    identical: Option<bool>,
    notes: &'a [String],
    diff: Diff<'a>,
    classified: Vec<Classified<'a>>,
    rows: Option<&'a Summary>,
}

#[derive(Serialize)]
struct Diff<'a> {
    old: StoredDataset,
    new: StoredDataset,
    changes: Vec<&'a Change>,
    columns: Vec<Column<'a>>,
}

#[derive(Serialize)]
pub(crate) struct Classified<'a> {
    change: &'a Change,
    severity: Option<Severity>,
    rule: Option<&'a str>,
}

#[derive(Serialize)]
struct Column<'a> {
    name: &'a str,
    status: Status,
    renamed_from: Option<&'a str>,
    dtype_old: Option<&'static str>,
    dtype_new: Option<&'static str>,
    null_ratio_old: Option<f64>,
    null_ratio_new: Option<f64>,
    cardinality_old: Option<u64>,
    cardinality_new: Option<u64>,
    logical_type_old: Option<&'a LogicalType>,
    logical_type_new: Option<&'a LogicalType>,
}

impl<'a> Column<'a> {
    fn new(column: &'a ColumnDiff) -> Self {
        let sides = column.sides();
        let [dtype_old, dtype_new] = sides.map(|side| Some(side?.logical.dtype()));
        let [null_ratio_old, null_ratio_new] = sides.map(|side| side.map(ColumnProfile::null_ratio));
        let [cardinality_old, cardinality_new] =
            sides.map(|side| side.map(|side| side.distinct.unwrap_or(side.values())));
        let [logical_type_old, logical_type_new] = sides.map(|side| Some(&side?.logical));
        let (name, status, renamed_from) = (&column.name, column.status, column.renamed_from());
        Self {
            name,
            status,
            renamed_from,
            dtype_old,
            dtype_new,
            null_ratio_old,
            null_ratio_new,
            cardinality_old,
            cardinality_new,
            logical_type_old,
            logical_type_new,
        }
    }
}

impl Report {
    pub(crate) fn classified(&self) -> impl Iterator<Item = Classified<'_>> {
        self.findings.iter().map(|finding| Classified {
            change: &finding.change,
            severity: finding.severity(),
            rule: finding.rule(),
        })
    }

    /// What `datasemver diff --json` prints.
    pub fn to_json(&self) -> String {
        let [old, new] = &*self.profiles;
        let mut columns: Vec<_> = self.columns.iter().map(Column::new).collect();
        columns.sort_by_key(|column| (column.status, column.name));
        to_json(&Document {
            generated_at: &self.date,
            old_source: old.source(),
            new_source: new.source(),
            current_version: self.current_version,
            next_version: self.next_version(),
            bump: self.bump(),
            identical: self.identical,
            notes: &self.notes,
            diff: Diff {
                old: StoredDataset::new(old, false),
                new: StoredDataset::new(new, false),
                changes: self.findings.iter().map(Finding::change).collect(),
                columns,
            },
            classified: self.classified().collect(),
            rows: self.rows().map(RowDiff::summary),
        })
    }
}
