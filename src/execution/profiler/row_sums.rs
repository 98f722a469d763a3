//! A hash for each row of a batch: the weighted sum of its cells' hashes.

use crate::model::value::Cell;
use crate::model::value::hash::{Hasher, add_to_rows};

/// The hashes of one column's cells.
#[derive(Clone, Copy)]
pub(super) struct CellHashes<'a> {
    pub hasher: Hasher,
    pub hashes: &'a [u64],
    /// Where only some rows have a cell, which they are. The others are null.
    pub filled_rows: Option<&'a [usize]>,
}

#[derive(Default)]
pub(super) struct RowSums {
    sums: Vec<u64>,
    /// What every row has yet to be given. A rare column adds its nulls here, and so costs only as much as its cells.
    common: u64,
}

impl RowSums {
    pub fn start(&mut self, rows: usize) {
        self.sums.clear();
        self.sums.resize(rows, 0);
        self.common = 0;
    }

    pub fn add(&mut self, cells: CellHashes<'_>, weight: u64) {
        let Some(filled_rows) = cells.filled_rows else {
            return add_to_rows(&mut self.sums, cells.hashes, weight);
        };
        let null = cells.hasher.cell(Cell::Null);
        self.common = self.common.wrapping_add(null.wrapping_mul(weight));
        for (row, hash) in filled_rows.iter().zip(cells.hashes) {
            self.sums[*row] = self.sums[*row].wrapping_add(hash.wrapping_sub(null).wrapping_mul(weight));
        }
    }

    pub fn finish(&mut self) -> &[u64] {
        let common = std::mem::take(&mut self.common);
        if common != 0 {
            for sum in &mut self.sums {
                *sum = sum.wrapping_add(common);
            }
        }
        &self.sums
    }
}
