//! Puts hashes in order. They are spread over all their bits, so packing would save nothing, and their top bits cut
//! them into even ranges.

use rayon::prelude::*;

use super::backend::{Sorter, Visitor};
use super::block_store::{Block, BlockStore};
use super::budget::Claim;
use super::runs::Runs;
use crate::error::Result;

const VALUES_PER_BLOCK: usize = 1 << 16;
const VALUES_PER_RANGE: usize = 1 << 15;
const MOST_RANGE_BITS: u32 = 10;
/// How many ranges each thread sorts at a time.
const RANGES_PER_THREAD: usize = 4;

pub(super) struct HashSorter<'a>(BlockStore<'a, Hashes>);

struct Hashes(Vec<u128>);

impl<'a> HashSorter<'a> {
    pub fn new(claim: Claim<'a>) -> Self {
        Self(BlockStore::new(claim))
    }
}

impl Sorter<u128> for HashSorter<'_> {
    fn push(&self, values: &[u128]) -> Result<()> {
        values.chunks(VALUES_PER_BLOCK).try_for_each(|values| self.0.push(Hashes(values.to_vec())))
    }

    fn weight(&self) -> u64 {
        self.0.weight()
    }

    fn drain(self: Box<Self>, visit: Visitor<'_, u128>) -> Result<()> {
        self.0.drain(visit)
    }
}

impl Block for Hashes {
    type Value = u128;

    fn payload(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }

    fn drop_payload(&mut self) {
        self.0 = Vec::new();
    }

    fn new_payload(&mut self, bytes: usize) -> &mut [u8] {
        self.0 = vec![0; bytes / size_of::<u128>()];
        bytemuck::cast_slice_mut(&mut self.0)
    }

    fn sorting_bytes(bytes: u64) -> u64 {
        bytes / 16
    }

    fn sort(mut blocks: Vec<Self>, visit: Visitor<'_, u128>) {
        let count: usize = blocks.iter().map(|block| block.0.len()).sum();
        let bits = (count / VALUES_PER_RANGE).max(2).ilog2().min(MOST_RANGE_BITS);
        let range_of = |hash: &u128| (hash >> (u128::BITS - bits)) as usize;
        blocks.par_iter_mut().for_each(|block| block.0.sort_unstable_by_key(range_of));
        let sort_range = |range: usize| {
            let mut runs = Vec::new();
            for Hashes(hashes) in &blocks {
                let start = hashes.partition_point(|hash| range_of(hash) < range);
                let length = hashes[start..].partition_point(|hash| range_of(hash) == range);
                // A very common value must not be copied once for each time that it comes.
                runs.extend(
                    hashes[start..start + length].chunk_by(PartialEq::eq).map(|same| (same[0], same.len() as u64)),
                );
            }
            runs.sort_unstable_by_key(|(hash, _)| *hash);
            runs
        };
        let mut runs = Runs::new(visit);
        let ranges: Vec<usize> = (0..1 << bits).collect();
        for wave in ranges.chunks(RANGES_PER_THREAD * rayon::current_num_threads()) {
            let sorted: Vec<_> = wave.par_iter().map(|range| sort_range(*range)).collect();
            for (hash, count) in sorted.into_iter().flatten() {
                runs.add(hash, count);
            }
        }
        runs.finish();
    }
}
