//! The public result of a row comparison, and paging through it.

use std::path::Path;
use std::sync::Arc;

use super::compared::Compared;
use super::record::Cells;
use super::store::{Entry, Store};
use super::{RowFilter, RowKind, Summary, evidence, export};
use crate::error::Result;
use crate::model::{Note, RowEvidence, Side};
use crate::progress::Progress;

const MOST_FETCHED_TO_SHOW: u64 = 5000;

/// One row that differs. Its values are text as the data has it, and may hold control characters.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct DifferingRow {
    /// How it differs.
    pub kind: RowKind,
    /// A value or null for each of [`RowDiff::columns`]. Empty for an added row.
    pub old: Vec<Option<String>>,
    /// The same in the new version. Empty for a removed row.
    pub new: Vec<Option<String>>,
    /// The places of the columns that differ.
    pub changed: Vec<usize>,
}

/// Every row that differs, in the order of the keys. Many rows are kept in a temporary file, which
/// goes with the last clone.
#[derive(Debug, Clone)]
pub struct RowDiff(Arc<Compared>);

impl RowDiff {
    pub(super) fn new(compared: Compared) -> Self {
        Self(Arc::new(compared))
    }

    pub(crate) fn evidence(&self) -> RowEvidence {
        evidence::gather(&self.0)
    }

    pub(crate) fn notes(&self) -> Vec<Note> {
        evidence::notes(&self.0)
    }

    pub(crate) fn summary(&self) -> &Summary {
        &self.0.summary
    }

    /// The columns of the key. Empty if whole rows were matched.
    pub fn key(&self) -> &[String] {
        &self.0.summary.key
    }

    /// The key's columns, then the other compared ones, then those that were excluded, removed or added.
    pub fn columns(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.layout.fields.iter().map(|field| field.name.as_str())
    }

    /// How many rows are the same in both versions.
    pub fn equal(&self) -> u64 {
        self.0.summary.equal
    }

    /// How many differing rows pass the filter.
    pub fn count(&self, filter: RowFilter) -> u64 {
        self.0.merged.totals.of(filter)
    }

    /// Up to `limit` of the rows that pass the filter, after the first `skip`. The time that it
    /// takes does not grow with `skip`. If a cluster compared the rows, the first call downloads all that differ.
    pub fn page(&self, filter: RowFilter, skip: u64, limit: usize) -> Result<Vec<DifferingRow>> {
        self.page_of(&*self.0.rows.store(None, &Progress::default())?, filter, skip, limit)
    }

    /// For browsing. From a cluster, it fetches only the first rows under each filter.
    pub(crate) fn hold(&self, progress: &Progress) -> Result<HeldRows> {
        let store = self.0.rows.store(Some(MOST_FETCHED_TO_SHOW), progress)?;
        Ok(HeldRows { diff: self.clone(), store })
    }

    fn page_of(&self, store: &Store, filter: RowFilter, skip: u64, limit: usize) -> Result<Vec<DifferingRow>> {
        let mut rows = Vec::new();
        store.visit(filter, skip..skip.saturating_add(limit as u64), |entry| {
            rows.push(self.spell(entry));
            Ok(())
        })?;
        Ok(rows)
    }

    /// Writes the rows that pass the filter to a `.csv`, `.jsonl` or `.parquet` file.
    pub fn export(&self, filter: RowFilter, path: impl AsRef<Path>) -> Result<()> {
        self.export_watched(filter, path.as_ref(), &Progress::default())
    }

    pub(crate) fn export_watched(&self, filter: RowFilter, path: &Path, progress: &Progress) -> Result<()> {
        export::write(&self.0, filter, path, progress)
    }

    fn spell(&self, entry: &Entry<'_>) -> DifferingRow {
        let [old, new] = Side::BOTH.map(|side| {
            let cells = Cells(entry.records[side as usize]).zip(&self.0.layout.fields);
            cells.map(|(cell, field)| cell.spell(field.logical(side)).map(String::from)).collect()
        });
        DifferingRow { kind: entry.kind, old, new, changed: entry.changed().collect() }
    }
}

/// The differing rows that are at hand.
#[derive(Clone)]
pub(crate) struct HeldRows {
    diff: RowDiff,
    store: Arc<Store>,
}

impl HeldRows {
    pub fn count(&self, filter: RowFilter) -> u64 {
        self.store.count(filter)
    }

    pub fn page(&self, filter: RowFilter, skip: u64, limit: usize) -> Result<Vec<DifferingRow>> {
        self.diff.page_of(&self.store, filter, skip, limit)
    }
}
