//! A differing row as text.

use crate::execution::rows::RowKind;
use crate::execution::rows::layout::RecordLayout;
use crate::execution::rows::record::Cells;
use crate::execution::rows::store::Entry;
use crate::model::Side;

/// One row that differs. Its values are text as the data has it, and may hold control characters.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct DifferingRow {
    /// How it differs.
    pub kind: RowKind,
    /// A value or null for each of [`RowDiff::columns`](crate::RowDiff::columns). Empty for an added row.
    pub old: Vec<Option<String>>,
    /// The same in the new version. Empty for a removed row.
    pub new: Vec<Option<String>>,
    /// The places of the columns that differ.
    pub changed: Vec<usize>,
    /// Its number in the old and in the new sheet, where that version is a workbook.
    pub sheet_rows: [Option<u64>; 2],
}

impl DifferingRow {
    pub(super) fn of(entry: &Entry<'_>, layout: &RecordLayout) -> Self {
        let [old, new] = Side::BOTH.map(|side| {
            let cells = Cells(entry.records[side as usize]).zip(&layout.fields);
            cells.map(|(cell, field)| cell.spell(field.logical(side)).map(String::from)).collect()
        });
        let sheet_rows = entry.records.map(|record| layout.sheet_row(record));
        Self { kind: entry.kind, old, new, changed: entry.changed().collect(), sheet_rows }
    }
}
