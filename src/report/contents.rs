//! All that a renderer may show. Renderers see only this, so they need not know what was compared.

use hashbrown::HashMap;

use super::assessment::Assessment;
use super::columns::{ColumnDiff, Status};
use super::story::Standing;
use super::words;
use crate::execution::rows::Summary;
use crate::text::printable;

/// Arrays of two hold the old version first.
pub(super) struct Contents<'a> {
    pub assessment: &'a Assessment,
    pub sources: [&'a str; 2],
    /// `None` where there is no data to count.
    pub row_counts: Option<[u64; 2]>,
    pub column_counts: [u64; 2],
    pub columns: &'a [ColumnDiff],
    /// `None` unless rows were compared.
    pub rows: Option<&'a Summary>,
}

impl Contents<'_> {
    /// `old.csv → new.csv`
    pub fn source_step(&self) -> String {
        let [old, new] = self.sources;
        printable(&format!("{old} → {new}")).into_owned()
    }

    /// `100 → 120 rows, 5 columns`
    pub fn size(&self) -> String {
        let columns = words::count_step(self.column_counts, "column");
        match self.row_counts {
            Some(rows) => format!("{}, {columns}", words::count_step(rows, "row")),
            None => columns,
        }
    }

    pub fn changed_columns(&self) -> Vec<&ColumnDiff> {
        self.columns.iter().filter(|column| column.status != Status::Unchanged).collect()
    }

    pub fn unchanged_columns(&self) -> Vec<&ColumnDiff> {
        self.columns.iter().filter(|column| column.status == Status::Unchanged).collect()
    }

    /// The changed columns, those with the gravest findings first.
    pub fn ranked_columns(&self) -> Vec<&ColumnDiff> {
        let mut gravest = HashMap::new();
        for finding in &self.assessment.findings {
            let change = finding.change();
            for name in change.column.iter().chain(&change.also_about) {
                let standing = gravest.entry(name).or_insert(Standing::Ignored);
                *standing = Standing::of(finding).min(*standing);
            }
        }
        let mut columns = self.changed_columns();
        columns.sort_by_key(|column| gravest.get(&column.name).copied().unwrap_or(Standing::Ignored));
        columns
    }
}
