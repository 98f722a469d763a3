//! Matches rows by a partitioned hash join.
//!
//! Rows are partitioned by their keys' hashes, so that partners meet in one partition. Each partition is joined on its
//! own, in a hash table small enough for a core's cache. A partition with a repeated key is sorted and merged instead,
//! which gives the answer that every engine gives.

use std::ops::Range;
use std::sync::Mutex;

use rayon::prelude::*;

use super::backend::Join;
use super::budget::Budget;
use super::crowded_partition::join_on_disk;
use super::join::{RowPrint, Unmatched};
use super::partitioned_rows::{PARTITIONS, PackedRow, PartitionedRows, RowBlock};
use crate::error::Result;
use crate::model::Side;
use crate::progress::lock;

/// The most partitions that a thread takes at once. Each block on disk is read once for all of them.
const MOST_PARTITIONS_AT_ONCE: usize = 16;
/// What a row of the partition at hand takes: its print, its entries in the table, and the room that those grow by.
const WORKING_BYTES_PER_ROW: u64 = 64;

pub(super) struct PartitionedJoin<'a> {
    /// By [`Side`].
    sides: [PartitionedRows<'a>; 2],
    sorting_bytes: u64,
}

impl<'a> PartitionedJoin<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Self { sides: [(); 2].map(|()| PartitionedRows::new(budget.claim())), sorting_bytes: budget.sorting_bytes }
    }
}

impl Join for PartitionedJoin<'_> {
    fn push(&self, side: Side, rows: &[RowPrint]) -> Result<()> {
        self.sides[side as usize].push(rows)
    }

    fn clear(&self, side: Side) -> Result<()> {
        self.sides[side as usize].clear();
        Ok(())
    }

    fn finish(self: Box<Self>, unmatched: &Unmatched) -> Result<()> {
        let blocks = [self.sides[0].take_blocks()?, self.sides[1].take_blocks()?];
        let threads = rayon::current_num_threads();
        let room = self.sorting_bytes / threads as u64;
        let (groups, crowded) = plan(&blocks, room);
        let queue = Mutex::new(groups.into_iter());
        (0..threads).into_par_iter().try_for_each(|_| -> Result<()> {
            let mut workspace = Workspace::default();
            let mut buffers = blocks.each_ref().map(|blocks| vec![Vec::new(); blocks.len()]);
            loop {
                let Some(group) = lock(&queue).next() else { return Ok(()) };
                workspace.join_group(&blocks, group, &mut buffers, unmatched)?;
            }
        })?;
        crowded.into_iter().try_for_each(|partition| join_on_disk(&blocks, partition, room, unmatched))
    }
}

/// Groups of partitions that each fit a thread's `room`, and the partitions that do not fit even alone.
fn plan(blocks: &[Vec<RowBlock>; 2], room: u64) -> (Vec<Range<usize>>, Vec<usize>) {
    let mut groups: Vec<Range<usize>> = Vec::new();
    let mut crowded = Vec::new();
    let mut bytes_of_group = 0;
    for partition in 0..PARTITIONS {
        let rows_where = |is_counted: fn(&RowBlock) -> bool| -> u64 {
            blocks.iter().flatten().filter(|block| is_counted(block)).map(|block| block.count(partition) as u64).sum()
        };
        let bytes_to_read = rows_where(RowBlock::is_spilled) * size_of::<PackedRow>() as u64;
        if rows_where(|_| true) * WORKING_BYTES_PER_ROW > room / 2 {
            crowded.push(partition);
            continue;
        }
        bytes_of_group += bytes_to_read;
        match groups.last_mut() {
            Some(group)
                if group.end == partition && group.len() < MOST_PARTITIONS_AT_ONCE && bytes_of_group <= room / 2 =>
            {
                group.end += 1;
            }
            _ => {
                groups.push(partition..partition + 1);
                bytes_of_group = bytes_to_read;
            }
        }
    }
    (groups, crowded)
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
    /// `buffers` has one for each block.
    fn join_group(
        &mut self,
        blocks: &[Vec<RowBlock>; 2],
        group: Range<usize>,
        buffers: &mut [Vec<Vec<PackedRow>>; 2],
        unmatched: &Unmatched,
    ) -> Result<()> {
        let mut slices = [Vec::new(), Vec::new()];
        for ((blocks, buffers), slices) in blocks.iter().zip(buffers).zip(&mut slices) {
            for (block, buffer) in blocks.iter().zip(buffers) {
                slices.push(block.read(group.clone(), buffer)?);
            }
        }
        for partition in group {
            for (rows, slices) in [&mut self.old, &mut self.new].into_iter().zip(&slices) {
                rows.clear();
                slices.iter().for_each(|slice| rows.extend(slice.rows_of(partition)));
            }
            self.join(unmatched);
        }
        Ok(())
    }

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
