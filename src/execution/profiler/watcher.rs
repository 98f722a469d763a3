//! Hashes rows for the join while they are profiled, from the hashes of cells that the profile needs anyway.

use crate::error::Result;
use crate::model::View;
use crate::model::value::Column;
use crate::model::value::hash::{Hasher, add_to_rows};
use crate::source::{Batch, Dataset};

/// Sees the hashes of every row while a dataset is profiled, which can save a pass of its own.
pub(crate) trait RowWatcher: Sync {
    /// A pass begins, and what earlier ones showed is void. `None` if it has no use for this one.
    fn restart(&self, dataset: &Dataset) -> Result<Option<Weights>>;
    /// Called once for each batch, from any thread and in any order.
    fn watch(&self, batch: &Batch<'_>, rows: &RowHashes) -> Result<()>;
}

/// For each column, the view that is hashed and what its cell hashes are multiplied by. `None` leaves it out.
#[derive(Debug, Clone, Default)]
pub(crate) struct Weights {
    pub content: Vec<Option<(View, u64)>>,
    /// The places of the key's columns, which are among those of the content.
    pub key: Vec<usize>,
}

/// One of each for every row of a batch.
#[derive(Default)]
pub(crate) struct RowHashes {
    pub contents: Vec<u64>,
    /// By two independent hashers.
    pub keys: [Vec<u64>; 2],
    second_cell_hashes: Vec<u64>,
}

impl RowHashes {
    pub(super) fn start(&mut self, rows: usize) {
        for hashes in self.keys.iter_mut().chain([&mut self.contents]) {
            hashes.clear();
            hashes.resize(rows, 0);
        }
    }

    /// The content is mostly what the profile sums up as the row's hash, with `own_weight` for this view. So only the
    /// difference is added here, and the rest by [`Self::finish`].
    pub(super) fn add(&mut self, weights: &Weights, view: View, own_weight: u64, column: &Column, cell_hashes: &[u64]) {
        let weight = weights.content[view.column].filter(|(hashed, _)| *hashed == view).map(|(_, weight)| weight);
        let difference = weight.unwrap_or(0).wrapping_sub(own_weight);
        if difference != 0 {
            add_to_rows(&mut self.contents, cell_hashes, difference);
        }
        if let Some(weight) = weight.filter(|_| weights.key.contains(&view.column)) {
            Hasher::SECOND.column(column, &mut self.second_cell_hashes);
            add_to_rows(&mut self.keys[0], cell_hashes, weight);
            add_to_rows(&mut self.keys[1], &self.second_cell_hashes, weight);
        }
    }

    pub(super) fn finish(&mut self, row_hashes: &[u64]) {
        for (content, row) in self.contents.iter_mut().zip(row_hashes) {
            *content = content.wrapping_add(*row);
        }
    }
}
