//! Rows and queries, between the browser's form and ours.

use datasemver_tui::{self as tui, Condition, Filter, Kind};

use crate::error::Result;
use crate::execution::rows::{CellTest, HeldRows, RowQuery, RowTest, Sort};
use crate::model::{Change, Side};
use crate::text::grouped;
use crate::{DifferingRow, Report, RowDiff, RowFilter, RowKind};

const KINDS: [(Kind, RowKind); 3] =
    [(Kind::Changed, RowKind::Changed), (Kind::Removed, RowKind::Removed), (Kind::Added, RowKind::Added)];

fn kind(kind: RowKind) -> Kind {
    KINDS.into_iter().find(|(_, ours)| *ours == kind).map_or(Kind::Changed, |(shown, _)| shown)
}

pub(super) fn filter(filter: Filter) -> RowFilter {
    match filter {
        Filter::All => RowFilter::All,
        Filter::Kind(kind) => RowFilter::Kind(KINDS[kind as usize].1),
        Filter::Column(column) => RowFilter::Column(column),
    }
}

pub(super) fn table(all: &RowDiff, held: &HeldRows) -> tui::Rows {
    let columns = all.columns().zip(all.are_numbers()).zip(all.sheet_columns());
    let [total, at_hand] = [all.count(RowFilter::All), held.count(RowFilter::All)];
    tui::Rows {
        columns: columns
            .map(|((name, is_number), letters)| tui::RowColumn { name: name.into(), is_number, letters })
            .collect(),
        key_length: all.key().len(),
        equal: all.equal(),
        shortfall: (at_hand < total).then(|| {
            format!(
                "Only {} of the {} differing rows were fetched; e exports from all",
                grouped(at_hand),
                grouped(total)
            )
        }),
    }
}

pub(super) fn row(row: DifferingRow) -> tui::Row {
    tui::Row { kind: kind(row.kind), old: row.old, new: row.new, changed: row.changed, sheet_rows: row.sheet_rows }
}

/// `finding` is the change's place among the report's findings, which is the same under all rules.
pub(super) fn lead(report: &Report, change: &Change, finding: usize) -> Option<tui::Lead> {
    let behind = report.rows_behind(change)?;
    let filter = match behind.query.filter {
        RowFilter::All => Filter::All,
        RowFilter::Kind(ours) => Filter::Kind(kind(ours)),
        RowFilter::Column(column) => Filter::Column(column),
    };
    let condition = (!behind.query.tests.is_empty()).then_some(Condition::Behind { finding, label: behind.label });
    let sort = behind.query.sort.map(|Sort { column, by_difference, is_descending }| tui::Sort {
        column,
        by_difference,
        is_descending,
    });
    Some(tui::Lead {
        query: tui::Query { filter, conditions: condition.into_iter().collect(), sort },
        column: behind.column,
    })
}

pub(super) fn query(query: &tui::Query, report: &Report) -> Result<RowQuery> {
    let mut tests = Vec::new();
    for condition in &query.conditions {
        match condition {
            Condition::Behind { finding, .. } => {
                let behind = report.findings().get(*finding).and_then(|finding| report.rows_behind(finding.change()));
                tests.extend(behind.into_iter().flat_map(|behind| behind.query.tests));
            }
            Condition::Value { column, value } => {
                tests.push(RowTest::Cell { column: *column, side: None, test: CellTest::Is(value.clone()) });
            }
            Condition::Transition { column, transition } => {
                tests.extend(Side::BOTH.map(|side| match (&transition[side as usize], side) {
                    (Some(value), _) => {
                        RowTest::Cell { column: *column, side: Some(side), test: CellTest::Is(value.clone()) }
                    }
                    (None, Side::Old) => RowTest::Kind(RowKind::Added),
                    (None, Side::New) => RowTest::Kind(RowKind::Removed),
                }));
            }
            Condition::Expression(text) => tests.push(RowTest::Expression(Box::new(text.parse()?))),
        }
    }
    let sort = query.sort.map(|tui::Sort { column, by_difference, is_descending }| Sort {
        column,
        by_difference,
        is_descending,
    });
    Ok(RowQuery { filter: filter(query.filter), tests, sort })
}
