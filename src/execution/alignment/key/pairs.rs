//! Pairs the rows of two samples by a hash of some of their columns.

use hashbrown::HashMap;

/// A row of the old sample and one of the new for each hash that both have, in the new sample's order.
/// Of rows that share a hash, the first stands for all.
pub(in crate::execution::alignment) fn pair_rows(old_hashes: &[u64], new_hashes: &[u64]) -> Vec<(usize, usize)> {
    let mut old_rows = HashMap::with_capacity(old_hashes.len());
    for (row, hash) in old_hashes.iter().enumerate() {
        old_rows.entry(*hash).or_insert(row);
    }
    let mut pairs = Vec::new();
    for (new_row, hash) in new_hashes.iter().enumerate() {
        if let Some(old_row) = old_rows.remove(hash) {
            pairs.push((old_row, new_row));
        }
    }
    pairs
}
