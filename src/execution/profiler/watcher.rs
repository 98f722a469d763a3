//! Hashes rows for the join while they are profiled, from the hashes of cells that the profile needs anyway.

use super::row_sums::{CellHashes, RowSums};
use crate::error::Result;
use crate::model::View;
use crate::model::value::Column;
use crate::model::value::hash::Hasher;
use crate::source::{Batch, Dataset};

/// Sees the hashes of every row while a dataset is profiled, which can save a pass of its own.
pub(crate) trait RowWatcher: Sync {
    /// A pass begins, and what earlier ones showed is void. `None` if it has no use for this one.
    fn restart(&self, dataset: &Dataset) -> Result<Option<Weights>>;
    /// Called once for each batch, from any thread and in any order.
    fn watch(&self, batch: &Batch<'_>, rows: RowHashes<'_>) -> Result<()>;
}

/// For each column, the view that is hashed and what its cell hashes are multiplied by. `None` leaves it out.
#[derive(Debug, Clone, Default)]
pub(crate) struct Weights {
    pub content: Vec<Option<(View, u64)>>,
    /// The places of the key's columns, which are among those of the content.
    pub key: Vec<usize>,
}

/// One of each for every row of a batch.
pub(crate) struct RowHashes<'a> {
    pub contents: &'a [u64],
    /// By two independent hashers.
    pub keys: [&'a [u64]; 2],
}

/// Sums up the [`RowHashes`] of a batch, column by column.
#[derive(Default)]
pub(super) struct WatchedRows {
    contents: RowSums,
    keys: [RowSums; 2],
    second_cell_hashes: Vec<u64>,
}

impl WatchedRows {
    pub fn start(&mut self, rows: usize) {
        for sums in self.keys.iter_mut().chain([&mut self.contents]) {
            sums.start(rows);
        }
    }

    /// The content is mostly what the profile sums up as the row's hash, with `own_weight` for this view. So only the
    /// difference is added here, and the rest by [`Self::add_row_hashes`].
    pub fn add(&mut self, weights: &Weights, view: View, own_weight: u64, column: &Column, cells: CellHashes<'_>) {
        let weight = weights.content[view.column].filter(|(hashed, _)| *hashed == view).map(|(_, weight)| weight);
        let difference = weight.unwrap_or(0).wrapping_sub(own_weight);
        if difference != 0 {
            self.contents.add(cells, difference);
        }
        if let Some(weight) = weight.filter(|_| weights.key.contains(&view.column)) {
            Hasher::SECOND.column(column, &mut self.second_cell_hashes);
            self.keys[0].add(cells, weight);
            self.keys[1].add(CellHashes { hasher: Hasher::SECOND, hashes: &self.second_cell_hashes, ..cells }, weight);
        }
    }

    pub fn add_row_hashes(&mut self, hashes: &[u64]) {
        self.contents.add(CellHashes { hasher: Hasher::FIRST, hashes, filled_rows: None }, 1);
    }

    pub fn finish(&mut self) -> RowHashes<'_> {
        RowHashes { contents: self.contents.finish(), keys: self.keys.each_mut().map(RowSums::finish) }
    }
}
