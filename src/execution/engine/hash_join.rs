//! Matches rows in memory, by a partitioned hash join.
//!
//! Rows are partitioned by the top bits of their keys' hashes, so that partners meet in one partition.
//! Each partition is joined on its own, in a hash table small enough for a core's cache. A partition
//! with a repeated key is sorted and merged instead, which gives the answer that every engine gives.

use std::sync::Mutex;

use rayon::prelude::*;

use super::backend::Join;
use super::budget::{Budget, Claim};
use super::counting_sort::prefix_sums;
use super::join::{RowPrint, Unmatched};
use crate::error::Result;
use crate::model::Side;
use crate::progress::lock;

/// At 16 million rows, a partition of both sides fits a core's cache.
const PARTITION_BITS: u32 = 10;
const PARTITIONS: usize = 1 << PARTITION_BITS;

/// A batch's rows, in the order of their partitions.
struct PartitionedBatch {
    rows: Vec<RowPrint>,
    /// Where each partition starts, and then the end.
    bounds: Vec<u32>,
}

impl PartitionedBatch {
    fn new(unsorted: &[RowPrint]) -> Self {
        let partition = |row: &RowPrint| (row.key_high >> (u64::BITS - PARTITION_BITS)) as usize;
        let mut bounds = vec![0u32; PARTITIONS + 1];
        for row in unsorted {
            bounds[partition(row) + 1] += 1;
        }
        prefix_sums(&mut bounds);

        let mut rows = vec![RowPrint::default(); unsorted.len()];
        let mut next = bounds.clone();
        for row in unsorted {
            let place = &mut next[partition(row)];
            rows[*place as usize] = *row;
            *place += 1;
        }
        Self { rows, bounds }
    }

    fn partition(&self, index: usize) -> &[RowPrint] {
        &self.rows[self.bounds[index] as usize..self.bounds[index + 1] as usize]
    }
}

/// Both arrays are indexed by [`Side`].
pub(super) struct PartitionedJoin<'a> {
    batches: [Mutex<Vec<PartitionedBatch>>; 2],
    claims: [Claim<'a>; 2],
}

impl<'a> PartitionedJoin<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Self { batches: Default::default(), claims: [budget.claim(), budget.claim()] }
    }
}

impl Join for PartitionedJoin<'_> {
    fn push(&self, side: Side, rows: &[RowPrint]) -> Result<()> {
        self.claims[side as usize].grow(size_of_val(rows))?;
        let batch = PartitionedBatch::new(rows);
        lock(&self.batches[side as usize]).push(batch);
        Ok(())
    }

    fn clear(&self, side: Side) -> Result<()> {
        lock(&self.batches[side as usize]).clear();
        self.claims[side as usize].release();
        Ok(())
    }

    fn finish(self: Box<Self>, unmatched: &Unmatched) -> Result<()> {
        let [old_batches, new_batches] = self.batches.map(|batches| std::mem::take(&mut *lock(&batches)));
        (0..PARTITIONS).into_par_iter().for_each_init(Workspace::default, |workspace, partition| {
            gather(&old_batches, partition, &mut workspace.old);
            gather(&new_batches, partition, &mut workspace.new);
            workspace.join(unmatched);
        });
        Ok(())
    }
}

/// Replaces `rows` with one partition of every batch.
fn gather(batches: &[PartitionedBatch], partition: usize, rows: &mut Vec<RowPrint>) {
    rows.clear();
    for batch in batches {
        rows.extend_from_slice(batch.partition(partition));
    }
}

/// The buffers that one thread uses for partition after partition.
#[derive(Default)]
struct Workspace {
    old: Vec<RowPrint>,
    new: Vec<RowPrint>,
    /// Open addressing. 0 is vacant, and any other entry is one more than an index into the old rows
    /// followed by the new.
    table: Vec<u32>,
    /// For each old row, what the new side had under its key.
    partners: Vec<Partner>,
    /// The indices of the new rows that have no identical partner.
    unmatched_new: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq)]
enum Partner {
    Absent,
    Identical,
    Different,
}

impl Workspace {
    fn join(&mut self, unmatched: &Unmatched) {
        if !self.match_unique_keys() {
            self.old.sort_unstable();
            self.new.sort_unstable();
            unmatched.cancel_sorted(self.old.iter().copied(), self.new.iter().copied());
            return;
        }
        for (row, partner) in self.old.iter().zip(&self.partners) {
            if *partner != Partner::Identical {
                unmatched.mark(Side::Old, row);
            }
        }
        for &index in &self.unmatched_new {
            unmatched.mark(Side::New, &self.new[index as usize]);
        }
    }

    /// Fills `partners` and `unmatched_new`, several times faster than sorting would. Returns `false`
    /// at the first key that a side repeats, or if the rows are too many for the table.
    fn match_unique_keys(&mut self) -> bool {
        let Self { old, new, table, partners, unmatched_new } = self;
        // At most half full, so that probes stay short.
        let mask = ((old.len() + new.len()) * 2).next_power_of_two() - 1;
        table.clear();
        table.resize(mask + 1, 0);
        partners.clear();
        partners.resize(old.len(), Partner::Absent);
        unmatched_new.clear();

        // New rows go into the table too, so that a key which only they repeat is noticed.
        let row_at = |index: usize| old.get(index).unwrap_or_else(|| &new[index - old.len()]);
        for (index, row) in old.iter().chain(new.iter()).enumerate() {
            let is_new = index >= old.len();
            let mut place = row.key_high as usize & mask;
            while table[place] != 0 && row_at(table[place] as usize - 1).key() != row.key() {
                place = (place + 1) & mask;
            }

            let mut partner = Partner::Absent;
            if table[place] == 0 {
                let Ok(entry) = u32::try_from(index + 1) else { return false };
                table[place] = entry;
            } else {
                // Only a new row may find its key, and only in an old row that has no partner yet.
                let earlier = table[place] as usize - 1;
                if !is_new || partners.get(earlier) != Some(&Partner::Absent) {
                    return false;
                }
                partner = if old[earlier].content == row.content { Partner::Identical } else { Partner::Different };
                partners[earlier] = partner;
            }
            if is_new && partner != Partner::Identical {
                unmatched_new.push((index - old.len()) as u32);
            }
        }
        true
    }
}
