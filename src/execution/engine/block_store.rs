//! Blocks of values that wait to be sorted: in memory while the budget allows, and on disk after that.
//!
//! A column that fits the room for sorting is read back whole, so spilling costs it only a write and a read. A larger
//! one is sorted a portion at a time, and the portions are merged.

use std::sync::{Arc, Mutex};

use bytemuck::Pod;

use super::backend::Visitor;
use super::budget::Claim;
use super::sorted_runs::SortedRuns;
use crate::error::Result;
use crate::progress::lock;
use crate::spill_file::SpillFile;

pub(super) trait Block: Sized + Send {
    type Value: Pod + Ord + Send;

    /// The values, as they are held.
    fn payload(&self) -> &[u8];

    fn drop_payload(&mut self);

    /// Makes room for a payload of so many bytes.
    fn new_payload(&mut self, bytes: usize) -> &mut [u8];

    /// The most bytes that sorting these blocks takes, beyond their payloads of `bytes` in all.
    fn sorting_bytes(bytes: u64) -> u64;

    fn sort(blocks: Vec<Self>, visit: Visitor<'_, Self::Value>);
}

pub(super) struct BlockStore<'a, B> {
    pub held: Mutex<Vec<B>>,
    spilled: Mutex<Vec<Spilled<B>>>,
    pub claim: Claim<'a>,
}

/// A block without its payload, and where that is.
struct Spilled<B> {
    block: B,
    file: Arc<SpillFile>,
    start: u64,
    bytes: usize,
}

impl<'a, B: Block> BlockStore<'a, B> {
    pub fn new(claim: Claim<'a>) -> Self {
        Self { held: Mutex::default(), spilled: Mutex::default(), claim }
    }

    pub fn push(&self, mut block: B) -> Result<()> {
        let bytes = block.payload().len();
        if self.claim.try_grow(bytes) {
            lock(&self.held).push(block);
            return Ok(());
        }
        let file = self.claim.budget.shared_file.get()?;
        let start = file.append(block.payload())?;
        block.drop_payload();
        lock(&self.spilled).push(Spilled { block, file, start, bytes });
        Ok(())
    }

    /// The bytes that draining will need at once, beyond those already held.
    pub fn weight(&self) -> u64 {
        let held: usize = lock(&self.held).iter().map(|block| block.payload().len()).sum();
        let spilled: usize = lock(&self.spilled).iter().map(|spilled| spilled.bytes).sum();
        (spilled as u64 + B::sorting_bytes((held + spilled) as u64)).min(self.claim.budget.sorting_bytes)
    }

    pub fn drain(self, visit: Visitor<'_, B::Value>) -> Result<()> {
        let mut portion = std::mem::take(&mut *lock(&self.held));
        let mut bytes: usize = portion.iter().map(|block| block.payload().len()).sum();
        let mut read_back = 0;
        let mut runs = SortedRuns::default();
        for Spilled { mut block, file, start, bytes: more } in std::mem::take(&mut *lock(&self.spilled)) {
            let needed = (read_back + more) as u64 + B::sorting_bytes((bytes + more) as u64);
            if needed > self.claim.budget.sorting_bytes && !portion.is_empty() {
                runs.add(|visit| B::sort(std::mem::take(&mut portion), visit))?;
                (bytes, read_back) = (0, 0);
            }
            file.read(block.new_payload(more), start)?;
            portion.push(block);
            bytes += more;
            read_back += more;
        }
        if runs.is_empty() {
            B::sort(portion, visit);
            return Ok(());
        }
        runs.add(|visit| B::sort(portion, visit))?;
        runs.merge(visit)
    }
}
