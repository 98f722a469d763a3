//! The default engine, which holds everything in memory and fails in words if that runs short.

use std::sync::Mutex;

use super::backend::{Backend, Join, Sorter, Visitor};
use super::budget::{Budget, Claim};
use super::hash_join::PartitionedJoin;
use super::packed::PackedSorter;
use super::runs::Runs;
use crate::error::Result;
use crate::progress::lock;

/// Below this, a second thread costs more than it saves.
const SHORTEST_PARALLEL_SORT: usize = 1 << 17;

#[derive(Default)]
pub(super) struct Memory {
    budget: Budget,
}

impl Backend for Memory {
    fn numbers(&self, _may_estimate: bool) -> Box<dyn Sorter<u64> + '_> {
        Box::new(PackedSorter::new(self.budget.claim()))
    }

    fn hashes(&self) -> Box<dyn Sorter<u128> + '_> {
        Box::new(HashSorter { hashes: Mutex::default(), claim: self.budget.claim() })
    }

    fn join(&self) -> Result<Box<dyn Join + '_>> {
        Ok(Box::new(PartitionedJoin::new(&self.budget)))
    }
}

/// Hashes are spread over all their bits, so packing would save nothing.
struct HashSorter<'a> {
    hashes: Mutex<Vec<u128>>,
    claim: Claim<'a>,
}

impl Sorter<u128> for HashSorter<'_> {
    fn push(&self, values: &[u128]) -> Result<()> {
        self.claim.grow(size_of_val(values))?;
        lock(&self.hashes).extend_from_slice(values);
        Ok(())
    }

    fn weight(&self) -> u64 {
        0
    }

    fn drain(self: Box<Self>, visit: Visitor<'_, u128>) -> Result<()> {
        let mut hashes = std::mem::take(&mut *lock(&self.hashes));
        sort_in_parallel(&mut hashes, rayon::current_num_threads());
        let mut runs = Runs::new(visit);
        for hash in hashes {
            runs.add(hash, 1);
        }
        runs.finish();
        Ok(())
    }
}

/// Splits at the median and gives each half to a thread. The standard library's sort is about
/// twice as fast on one core as the one inside rayon.
fn sort_in_parallel(values: &mut [u128], threads: usize) {
    if threads < 2 || values.len() < SHORTEST_PARALLEL_SORT {
        values.sort_unstable();
        return;
    }
    let (low, _, high) = values.select_nth_unstable(values.len() / 2);
    rayon::join(|| sort_in_parallel(low, threads.div_ceil(2)), || sort_in_parallel(high, threads.div_ceil(2)));
}
