//! What one thread gathers from the batches that it reads.
//!
//! Everything here is a count or a wrapping sum, so accumulators merge to the same result whichever
//! thread read which batch.

use super::column::ColumnState;
use super::digest::DigestAccumulator;
use super::lists::ListAccumulator;
use super::numbers::fill_sort_keys;
use super::row_sums::{CellHashes, RowSums};
use super::tally::{self, Tally};
use super::text::TextAccumulator;
use super::watcher::{WatchedRows, Weights};
use crate::error::Result;
use crate::model::value::hash::{Hasher, mix, sum_of_rows};
use crate::model::value::{Cell, Column, Values};
use crate::source::{Batch, Scan};

/// One thread's part of a dataset.
pub(super) struct Accumulator {
    /// One for each [`ColumnState`], in the same order.
    pub columns: Vec<ColumnAccumulator>,
    pub totals: RowTotals,
    pub digests: DigestAccumulator,
    /// The hash of each row of the latest batch.
    row_hashes: RowSums,
    /// What each of those hashes changes by if the untyped views replace the stated ones.
    untyped_deltas: RowSums,
    /// Those of the latest batch, if there is a watcher.
    pub watched: WatchedRows,
    /// Holds a column's cell hashes and then its sort keys. One buffer for both stays in the cache.
    scratch: Vec<u64>,
}

impl Accumulator {
    pub fn new(column_count: usize, digests: DigestAccumulator) -> Self {
        let capacity = tally::capacity(column_count);
        Self {
            columns: (0..column_count).map(|_| ColumnAccumulator::new(capacity)).collect(),
            totals: RowTotals::default(),
            digests,
            row_hashes: RowSums::default(),
            untyped_deltas: RowSums::default(),
            watched: WatchedRows::default(),
            scratch: Vec::new(),
        }
    }

    pub fn add(&mut self, batch: &mut Batch<'_>, states: &[ColumnState<'_>], watched: Option<&Weights>) -> Scan<()> {
        let rows = batch.rows();
        if watched.is_some() {
            self.watched.start(rows);
        }
        self.row_hashes.start(rows);
        self.untyped_deltas.start(if states.iter().any(|state| state.has_two_views) { rows } else { 0 });
        for (index, (state, accumulator)) in states.iter().zip(&mut self.columns).enumerate() {
            let (column, filled_rows) = batch.read_filled(state.view)?;
            accumulator.totals.add_nulls(rows - column.rows);

            accumulator.add_hashes(&column, state, &mut self.scratch)?;
            let cells =
                CellHashes { hasher: Hasher::FIRST, hashes: &self.scratch, filled_rows: filled_rows.as_deref() };
            self.digests.place_rows(index, &column, cells);
            if !state.view.untyped {
                self.row_hashes.add(cells, state.hash_weight);
            }
            if state.has_two_views {
                // A row's hash is a weighted sum, so the negated weight takes the stated view out of it.
                let weight = if state.view.untyped { state.hash_weight } else { state.hash_weight.wrapping_neg() };
                self.untyped_deltas.add(cells, weight);
            }
            if let Some(weights) = watched {
                let own_weight = if state.view.untyped { 0 } else { state.hash_weight };
                self.watched.add(weights, state.view, own_weight, &column, cells);
            }

            accumulator.add_values(&column, state, &mut self.scratch)?;
        }

        let row_hashes = self.row_hashes.finish();
        self.watched.add_row_hashes(row_hashes);
        self.digests.add_rows(row_hashes);
        let untyped_hashes =
            row_hashes.iter().zip(self.untyped_deltas.finish()).map(|(hash, delta)| hash.wrapping_add(*delta));
        self.totals.merge(&RowTotals {
            rows: rows as u64,
            fingerprint: sum_of_rows(row_hashes),
            untyped_fingerprint: wrapping_sum(untyped_hashes.map(mix)),
        });
        Ok(())
    }
}

/// The totals over whole rows.
#[derive(Default)]
pub(super) struct RowTotals {
    pub rows: u64,
    /// The sum of the rows' mixed hashes.
    pub fingerprint: u64,
    /// The same, with each column that has an untyped view read that way.
    pub untyped_fingerprint: u64,
}

impl RowTotals {
    pub fn merge(&mut self, other: &Self) {
        self.rows += other.rows;
        self.fingerprint = self.fingerprint.wrapping_add(other.fingerprint);
        self.untyped_fingerprint = self.untyped_fingerprint.wrapping_add(other.untyped_fingerprint);
    }
}

/// One thread's part of one view of a column.
pub(super) struct ColumnAccumulator {
    pub totals: ColumnTotals,
    /// The sort keys of numbers and times.
    pub numbers: Tally<u64>,
    /// The hashes of numbers that doubles cannot tell apart.
    pub exact: Tally<u128>,
    pub text: TextAccumulator,
    pub lists: ListAccumulator,
}

impl ColumnAccumulator {
    fn new(capacity: usize) -> Self {
        Self {
            totals: ColumnTotals::default(),
            numbers: Tally::new(capacity),
            exact: Tally::new(capacity),
            text: TextAccumulator::new(capacity),
            lists: ListAccumulator::default(),
        }
    }

    /// Adds all that is counted by hash, and leaves the hash of each cell in `cell_hashes`.
    fn add_hashes(&mut self, column: &Column, state: &ColumnState<'_>, cell_hashes: &mut Vec<u64>) -> Result<()> {
        match &column.values {
            Values::Text(texts) => self.text.add(column, texts, cell_hashes, &*state.hashes)?,
            _ => Hasher::FIRST.column(column, cell_hashes),
        }
        let fingerprint = wrapping_sum(cell_hashes.iter().copied());
        self.totals.fingerprint = self.totals.fingerprint.wrapping_add(fingerprint);
        if state.is_exact {
            self.exact.add(&wide_hashes(column, cell_hashes), &*state.hashes)?;
        }
        Ok(())
    }

    /// Adds the nulls, and the numbers or times. `keys` is only a buffer.
    fn add_values(&mut self, column: &Column, state: &ColumnState<'_>, keys: &mut Vec<u64>) -> Result<()> {
        self.totals.nulls += column.nulls() as u64;
        self.totals.spelled_nulls += column.spelled_nulls as u64;
        self.totals.infinite += fill_sort_keys(column, keys);
        if state.holds_lists
            && let Values::Text(texts) = &column.values
        {
            self.lists.add(column, texts, keys);
        }
        self.numbers.add(keys, &*state.numbers)
    }
}

/// The totals over the cells of a column.
#[derive(Default)]
pub(super) struct ColumnTotals {
    pub nulls: u64,
    /// The nulls that were written as a word, such as `NA`.
    pub spelled_nulls: u64,
    pub infinite: u64,
    /// The sum of the cells' hashes.
    pub fingerprint: u64,
}

impl ColumnTotals {
    fn add_nulls(&mut self, count: usize) {
        self.nulls += count as u64;
        self.fingerprint = self.fingerprint.wrapping_add(Hasher::FIRST.cell(Cell::Null).wrapping_mul(count as u64));
    }

    pub fn merge(&mut self, other: &Self) {
        self.nulls += other.nulls;
        self.spelled_nulls += other.spelled_nulls;
        self.infinite += other.infinite;
        self.fingerprint = self.fingerprint.wrapping_add(other.fingerprint);
    }
}

fn wrapping_sum(hashes: impl Iterator<Item = u64>) -> u64 {
    hashes.fold(0, u64::wrapping_add)
}

/// A 128-bit hash of each value. Among many values, some 64-bit hashes would collide.
fn wide_hashes(column: &Column, high_halves: &[u64]) -> Vec<u128> {
    let mut low_halves = Vec::new();
    Hasher::SECOND.column(column, &mut low_halves);
    let mut hashes = Vec::with_capacity(column.rows);
    column.for_each_valid(|row| hashes.push(u128::from(high_halves[row]) << 64 | u128::from(low_halves[row])));
    hashes
}
