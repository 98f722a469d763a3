//! The public result of a row comparison, and paging through it.

use std::path::Path;
use std::sync::Arc;

use super::addresses::column_letters;
use super::browse::{DifferingRow, HeldRows};
use super::compared::Compared;
use super::export::{DatasetSheet, write_rows};
use super::layout::Field;
use super::{RowFilter, Summary, evidence};
use crate::error::Result;
use crate::model::value::Family;
use crate::model::{Note, RowEvidence, Side};
use crate::progress::Progress;

const MOST_FETCHED_TO_SHOW: u64 = 5000;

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
        self.hold_all(&Progress::default())?.page(filter, skip, limit)
    }

    /// For browsing. From a cluster, it fetches only the first rows under each filter.
    pub(crate) fn hold(&self, progress: &Progress) -> Result<HeldRows> {
        HeldRows::fetch(&self.0, Some(MOST_FETCHED_TO_SHOW), progress)
    }

    pub(crate) fn hold_all(&self, progress: &Progress) -> Result<HeldRows> {
        HeldRows::fetch(&self.0, None, progress)
    }

    /// Whether each of [`Self::columns`] holds numbers.
    pub(crate) fn are_numbers(&self) -> impl Iterator<Item = bool> {
        self.0
            .layout
            .fields
            .iter()
            .map(|field| field.sides.iter().flatten().all(|side| side.logical.family() == Family::Number))
    }

    /// The letters of each of [`Self::columns`] in the old and in the new sheet, where that version is a workbook.
    pub(crate) fn sheet_columns(&self) -> impl Iterator<Item = [Option<String>; 2]> {
        let letters = |field: &Field, side: Side| field.on(side)?.sheet_column.map(column_letters);
        self.0.layout.fields.iter().map(move |field| Side::BOTH.map(|side| letters(field, side)))
    }

    /// Writes the rows that pass the filter to a `.csv`, `.jsonl`, `.parquet` or `.xlsx` file. A workbook holds the first
    /// 1,048,575, and its summary says if there are more.
    pub fn export(&self, filter: RowFilter, path: impl AsRef<Path>) -> Result<()> {
        let progress = Progress::default();
        let rows = Some(self.hold_all(&progress)?.filtered(filter));
        write_rows(DatasetSheet { name: "rows".into(), facts: Vec::new(), rows }, path.as_ref(), &progress).map(drop)
    }
}
