//! The JSON report. Its keys are promised, and most are those of DataSemver 0.8.2.

use indexmap::IndexMap;
use serde::Serialize;

use super::columns::{ColumnDiff, Status};
use super::contents::Contents;
use super::headline;
use crate::execution::rows::Summary;
use crate::model::value::LogicalType;
use crate::model::{Acceptance, Change, ColumnProfile, Extent, Side, Update, UpdateKind};
use crate::pretty_json::to_json;
use crate::verdict::{Finding, Impact, Severity, Version};

/// `datasets` describe the old and the new version.
pub(super) fn render<D: Serialize>(contents: &Contents<'_>, datasets: [D; 2]) -> String {
    let assessment = contents.assessment;
    let [old, new] = datasets;
    let [old_source, new_source] = contents.sources;
    let mut columns: Vec<_> = contents.columns.iter().map(Column::new).collect();
    columns.sort_by_key(|column| (column.status, column.name));
    to_json(&Document {
        generated_at: &assessment.date,
        old_source,
        new_source,
        current_version: assessment.current_version,
        next_version: assessment.next_version(),
        bump: assessment.bump(),
        consumers: &assessment.consumers,
        identical: assessment.identical,
        scope: Some(&assessment.extent).filter(|extent| !extent.is_whole()),
        update: assessment.update.as_ref().map(UpdateDocument::new),
        notes: &assessment.notes,
        diff: Diff { old, new, changes: assessment.findings.iter().map(Finding::change).collect(), columns },
        classified: assessment.findings.iter().map(Classified::new).collect(),
        rows: contents.rows,
    })
}

#[derive(Serialize)]
struct Document<'a, D> {
    generated_at: &'a str,
    old_source: &'a str,
    new_source: &'a str,
    current_version: Version,
    next_version: Version,
    bump: Option<Severity>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    consumers: &'a [Impact],
    identical: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scope: Option<&'a Extent>,
    update: Option<UpdateDocument<'a>>,
    notes: &'a [String],
    diff: Diff<'a, D>,
    classified: Vec<Classified<'a>>,
    rows: Option<&'a Summary>,
}

#[derive(Serialize)]
pub(crate) struct UpdateDocument<'a> {
    kind: UpdateKind,
    key: &'a [String],
    key_inferred: bool,
    kept: Option<u64>,
    revised: Option<u64>,
    added: Option<u64>,
    removed: Option<u64>,
    period_column: Option<&'a str>,
    summary: String,
}

impl<'a> UpdateDocument<'a> {
    pub fn new(update: &'a Update) -> Self {
        Self {
            kind: update.kind(),
            key: update.key(),
            key_inferred: update.key_inferred(),
            kept: update.kept(),
            revised: update.revised(),
            added: update.added(),
            removed: update.removed(),
            period_column: update.period_column(),
            summary: headline::sentence(update),
        }
    }
}

#[derive(Serialize)]
struct Diff<'a, D> {
    old: D,
    new: D,
    changes: Vec<&'a Change>,
    columns: Vec<Column<'a>>,
}

#[derive(Serialize)]
pub(crate) struct Classified<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a str>,
    change: &'a Change,
    severity: Option<Severity>,
    rule: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    accepted: Option<&'a Acceptance>,
}

impl<'a> Classified<'a> {
    pub(super) fn new(finding: &'a Finding) -> Self {
        Self {
            id: finding.id(),
            change: finding.change(),
            severity: finding.severity(),
            rule: finding.rule(),
            accepted: finding.acceptance.as_ref(),
        }
    }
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
        let old = Figures::of(column, Side::Old);
        let new = Figures::of(column, Side::New);
        Self {
            name: &column.name,
            status: column.status,
            renamed_from: column.renamed_from.as_deref(),
            dtype_old: old.map(|old| old.logical.dtype()),
            dtype_new: new.map(|new| new.logical.dtype()),
            null_ratio_old: old.map(|old| old.null_ratio),
            null_ratio_new: new.map(|new| new.null_ratio),
            cardinality_old: old.map(|old| old.cardinality),
            cardinality_new: new.map(|new| new.cardinality),
            logical_type_old: old.map(|old| old.logical),
            logical_type_new: new.map(|new| new.logical),
        }
    }
}

/// One version of a column. The format has null only for an absent column, so what was not measured is 0.
#[derive(Clone, Copy)]
struct Figures<'a> {
    logical: &'a LogicalType,
    null_ratio: f64,
    cardinality: u64,
}

impl<'a> Figures<'a> {
    fn of(column: &'a ColumnDiff, side: Side) -> Option<Self> {
        let profile = column.sides()[side as usize];
        Some(Self {
            logical: column.logical[side as usize].as_ref()?,
            null_ratio: profile.map_or(0.0, ColumnProfile::null_ratio),
            cardinality: profile.map_or(0, |profile| profile.distinct.unwrap_or(profile.values())),
        })
    }
}

/// A schema without data, under the keys that a profiled dataset has, so that one program reads both.
#[derive(Serialize)]
pub(super) struct DeclaredDataset<'a> {
    source: &'a str,
    row_count: u64,
    columns: IndexMap<&'a str, DeclaredColumn<'a>>,
}

#[derive(Serialize)]
struct DeclaredColumn<'a> {
    name: &'a str,
    dtype: &'static str,
    logical_type: &'a LogicalType,
    #[serde(flatten)]
    statistics: NoStatistics,
}

/// Counts are written as 0, and the rest as null.
#[derive(Default, Serialize)]
struct NoStatistics {
    row_count: u64,
    null_ratio: f64,
    cardinality: u64,
    mean: (),
    std: (),
    minimum: (),
    maximum: (),
    mode: (),
    categories: (),
    quantiles: (),
    category_counts: (),
}

impl<'a> DeclaredDataset<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, row_count: 0, columns: IndexMap::new() }
    }

    pub fn add_column(&mut self, name: &'a str, logical_type: &'a LogicalType) {
        let statistics = NoStatistics::default();
        self.columns.insert(name, DeclaredColumn { name, dtype: logical_type.dtype(), logical_type, statistics });
    }
}
