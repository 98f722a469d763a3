//! The default engine: everything in memory.

use std::sync::Mutex;

use rayon::prelude::*;

use super::budget::{Budget, Claim};
use super::packed::Packed;
use super::{Backend, Join, RowPrint, Runs, Sorter, Unmatched, Visitor};
use crate::error::Result;
use crate::model::Side;
use crate::progress::lock;

/// At 16 million rows, a partition of both sides fits a core's cache.
const PARTITION_BITS: u32 = 10;
const PARTITIONS: usize = 1 << PARTITION_BITS;

/// Below this, a second thread costs more than it saves.
const SHORTEST_PARALLEL_SORT: usize = 1 << 17;

#[derive(Default)]
pub(super) struct Memory(Budget);

impl Backend for Memory {
    fn numbers(&self, _may_estimate: bool) -> Box<dyn Sorter<u64> + '_> {
        Box::new(Packed::new(self.0.claim()))
    }

    fn hashes(&self) -> Box<dyn Sorter<u128> + '_> {
        Box::new(Hashes(Mutex::default(), self.0.claim()))
    }

    fn join(&self) -> Result<Box<dyn Join + '_>> {
        Ok(Box::new(PartitionedJoin(Default::default(), Side::BOTH.map(|_| self.0.claim()))))
    }
}

struct Hashes<'a>(Mutex<Vec<u128>>, Claim<'a>);

impl Sorter<u128> for Hashes<'_> {
    fn push(&self, values: &[u128]) -> Result<()> {
        self.1.grow(size_of_val(values))?;
        lock(&self.0).extend_from_slice(values);
        Ok(())
    }

    fn weight(&self) -> u64 {
        0
    }

    fn drain(self: Box<Self>, visit: Visitor<'_, u128>) -> Result<()> {
        let mut hashes = std::mem::take(&mut *lock(&self.0));
        sort_in_parallel(&mut hashes, rayon::current_num_threads());
        let mut runs = Runs::new(visit);
        hashes.into_iter().for_each(|hash| runs.add(hash, 1));
        runs.finish();
        Ok(())
    }
}

/// Splits at the median and gives each half to a thread. The standard library's sort is about
/// twice as fast on one core as the one inside rayon.
fn sort_in_parallel(values: &mut [u128], threads: usize) {
    if threads < 2 || values.len() < SHORTEST_PARALLEL_SORT {
        return values.sort_unstable();
    }
    let (low, _, high) = values.select_nth_unstable(values.len() / 2);
    rayon::join(|| sort_in_parallel(low, threads.div_ceil(2)), || sort_in_parallel(high, threads.div_ceil(2)));
}

/// A batch's rows, grouped by the top bits of their keys.
struct Grouped {
    rows: Vec<RowPrint>,
    /// Where each partition starts, and then the end.
    bounds: Vec<u32>,
}

impl Grouped {
    fn new(unsorted: &[RowPrint]) -> Self {
        let partition = |row: &RowPrint| (row.key_high >> (u64::BITS - PARTITION_BITS)) as usize;
        let mut bounds = vec![0u32; PARTITIONS + 1];
        unsorted.iter().for_each(|row| bounds[partition(row) + 1] += 1);
        (0..PARTITIONS).for_each(|index| bounds[index + 1] += bounds[index]);
        let (mut rows, mut next) = (vec![RowPrint::default(); unsorted.len()], bounds.clone());
        for row in unsorted {
            rows[next[partition(row)] as usize] = *row;
            next[partition(row)] += 1;
        }
        Self { rows, bounds }
    }

    fn partition(&self, index: usize) -> &[RowPrint] {
        &self.rows[self.bounds[index] as usize..self.bounds[index + 1] as usize]
    }
}

struct PartitionedJoin<'a>([Mutex<Vec<Grouped>>; 2], [Claim<'a>; 2]);

impl Join for PartitionedJoin<'_> {
    fn push(&self, side: Side, rows: &[RowPrint]) -> Result<()> {
        self.1[side as usize].grow(size_of_val(rows))?;
        let grouped = Grouped::new(rows);
        lock(&self.0[side as usize]).push(grouped);
        Ok(())
    }

    fn clear(&self, side: Side) -> Result<()> {
        lock(&self.0[side as usize]).clear();
        self.1[side as usize].release();
        Ok(())
    }

    fn finish(self: Box<Self>, unmatched: &Unmatched) -> Result<()> {
        let sides = self.0.map(|side| std::mem::take(&mut *lock(&side)));
        (0..PARTITIONS).into_par_iter().for_each_init(Workspace::default, |space, index| {
            for (rows, batches) in space.rows.iter_mut().zip(&sides) {
                rows.clear();
                batches.iter().for_each(|batch| rows.extend_from_slice(batch.partition(index)));
            }
            if space.cancel_unique(unmatched).is_none() {
                let [old, new] = &mut space.rows;
                old.sort_unstable();
                new.sort_unstable();
                unmatched.cancel_sorted(old.iter().copied(), new.iter().copied());
            }
        });
        Ok(())
    }
}

#[derive(Default)]
struct Workspace {
    rows: [Vec<RowPrint>; 2],
    /// Open addressing: one more than an index into the old rows followed by the new.
    table: Vec<u32>,
    /// For each old row, what the new side had under its key.
    partners: Vec<Partner>,
    differing: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq)]
enum Partner {
    None,
    Identical,
    Different,
}

impl Workspace {
    /// A hash join, several times faster than sorting. It gives up, having marked nothing, at the
    /// first repeated key.
    fn cancel_unique(&mut self, unmatched: &Unmatched) -> Option<()> {
        let [old, new] = &self.rows;
        let mask = ((old.len() + new.len()) * 2).next_power_of_two() - 1;
        self.table.clear();
        self.table.resize(mask + 1, 0);
        self.partners.clear();
        self.partners.resize(old.len(), Partner::None);
        self.differing.clear();
        let row_at = |index: usize| old.get(index).unwrap_or_else(|| &new[index - old.len()]);
        for (index, row) in old.iter().chain(new).enumerate() {
            let mut place = row.key_high as usize & mask;
            while self.table[place] != 0 && row_at(self.table[place] as usize - 1).key() != row.key() {
                place = (place + 1) & mask;
            }
            let partner = match (self.table[place] as usize).checked_sub(1) {
                None => {
                    self.table[place] = u32::try_from(index + 1).ok()?;
                    Partner::None
                }
                Some(earlier) => {
                    let partner = self
                        .partners
                        .get_mut(earlier)
                        .filter(|partner| index >= old.len() && **partner == Partner::None)?;
                    *partner =
                        if old[earlier].content == row.content { Partner::Identical } else { Partner::Different };
                    *partner
                }
            };
            if index >= old.len() && partner != Partner::Identical {
                self.differing.push((index - old.len()) as u32);
            }
        }
        old.iter()
            .zip(&self.partners)
            .filter(|(_, partner)| **partner != Partner::Identical)
            .for_each(|(row, _)| unmatched.mark(Side::Old, row));
        self.differing.iter().for_each(|index| unmatched.mark(Side::New, &new[*index as usize]));
        Some(())
    }
}
