//! One side's rows while they wait for the join: in blocks, each in the order of its partitions, in memory or on disk.
//!
//! A row takes 16 bytes. Its partition stands for 10 bits of its key, so 74 of those are compared, and 48 of its content.
//! Among a billion rows, the chance that two keys pass for a repeat is 1 in 10^4. A changed row passes for unchanged
//! with a chance of 1 in 10^14.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::budget::Claim;
use super::counting_sort::prefix_sums;
use super::join::RowPrint;
use crate::error::Result;
use crate::progress::lock;
use crate::spill_file::SpillFile;

/// At 16 million rows, a partition of both sides fits a core's cache.
const PARTITION_BITS: u32 = 10;
pub(super) const PARTITIONS: usize = 1 << PARTITION_BITS;
const PLACE_BITS: u32 = 16;
const ROWS_PER_BLOCK: usize = 1 << PLACE_BITS;
const PLACE_MASK: u64 = (1 << PLACE_BITS) - 1;

/// The key, and then the content above the row's place in its block.
pub(super) type PackedRow = [u64; 2];

pub(super) struct PartitionedRows<'a> {
    /// Too few for a block so far. Small blocks would leave each partition in crumbs.
    pending: Mutex<Vec<RowPrint>>,
    blocks: Mutex<Vec<RowBlock>>,
    file: Mutex<Option<Arc<SpillFile>>>,
    claim: Claim<'a>,
}

pub(super) struct RowBlock {
    rows: Rows,
    /// Where each partition starts, and then the end.
    bounds: Vec<u32>,
    /// For each stretch of consecutive slots, its first place and its first slot.
    stretches: Vec<(u32, u32)>,
}

enum Rows {
    Held(Vec<PackedRow>),
    Spilled { file: Arc<SpillFile>, start: u64 },
}

impl<'a> PartitionedRows<'a> {
    pub fn new(claim: Claim<'a>) -> Self {
        Self { pending: Mutex::default(), blocks: Mutex::default(), file: Mutex::default(), claim }
    }

    pub fn push(&self, rows: &[RowPrint]) -> Result<()> {
        let (whole_blocks, rest) = rows.as_chunks::<ROWS_PER_BLOCK>();
        whole_blocks.iter().try_for_each(|rows| self.add_block(rows))?;

        let mut pending = lock(&self.pending);
        let (fitting, later) = rest.split_at(rest.len().min(ROWS_PER_BLOCK - pending.len()));
        pending.extend_from_slice(fitting);
        if pending.len() < ROWS_PER_BLOCK {
            return Ok(());
        }
        let full = std::mem::replace(&mut *pending, Vec::with_capacity(ROWS_PER_BLOCK));
        pending.extend_from_slice(later);
        drop(pending);
        self.add_block(&full)
    }

    fn add_block(&self, unsorted: &[RowPrint]) -> Result<()> {
        let partition = |row: &RowPrint| row.key_low as usize % PARTITIONS;
        let mut bounds = vec![0u32; PARTITIONS + 1];
        let mut stretches = Vec::new();
        let mut next_slot = None;
        for (place, row) in (0..).zip(unsorted) {
            bounds[partition(row) + 1] += 1;
            if next_slot != Some(row.slot) {
                stretches.push((place, row.slot));
            }
            next_slot = row.slot.checked_add(1);
        }
        prefix_sums(&mut bounds);

        let mut packed = vec![PackedRow::default(); unsorted.len()];
        let mut next = bounds.clone();
        for (place, row) in (0..).zip(unsorted) {
            let target = &mut next[partition(row)];
            packed[*target as usize] = [row.key_high, row.content & !PLACE_MASK | place];
            *target += 1;
        }
        let rows =
            if self.claim.try_grow(size_of_val(&packed[..])) { Rows::Held(packed) } else { self.spill(&packed)? };
        lock(&self.blocks).push(RowBlock { rows, bounds, stretches });
        Ok(())
    }

    fn spill(&self, rows: &[PackedRow]) -> Result<Rows> {
        let mut own_file = lock(&self.file);
        let file = match &*own_file {
            Some(file) => file.clone(),
            None => own_file.insert(Arc::new(SpillFile::new()?)).clone(),
        };
        drop(own_file);
        Ok(Rows::Spilled { start: file.append(bytemuck::cast_slice(rows))?, file })
    }

    pub fn clear(&self) {
        lock(&self.pending).clear();
        lock(&self.blocks).clear();
        *lock(&self.file) = None;
        self.claim.release();
    }

    /// They count against the budget for as long as this lives.
    pub fn take_blocks(&self) -> Result<Vec<RowBlock>> {
        self.add_block(&std::mem::take(&mut *lock(&self.pending)))?;
        Ok(std::mem::take(&mut *lock(&self.blocks)))
    }
}

impl RowBlock {
    fn places(&self, partitions: &Range<usize>) -> Range<usize> {
        self.bounds[partitions.start] as usize..self.bounds[partitions.end] as usize
    }

    pub fn count(&self, partition: usize) -> usize {
        self.places(&(partition..partition + 1)).len()
    }

    pub fn is_spilled(&self) -> bool {
        matches!(self.rows, Rows::Spilled { .. })
    }

    /// The rows of some partitions. Those on disk are read into `buffer`.
    pub fn read<'a>(&'a self, partitions: Range<usize>, buffer: &'a mut Vec<PackedRow>) -> Result<Slice<'a>> {
        let places = self.places(&partitions);
        let rows = match &self.rows {
            Rows::Held(rows) => &rows[places.clone()],
            Rows::Spilled { file, start } => {
                buffer.resize(places.len(), PackedRow::default());
                file.read(bytemuck::cast_slice_mut(buffer), start + (places.start * size_of::<PackedRow>()) as u64)?;
                &buffer[..]
            }
        };
        Ok(Slice { block: self, rows, first_place: places.start })
    }

    #[inline]
    fn slot(&self, place: u32) -> u32 {
        let (first_place, first_slot) = match self.stretches[..] {
            [only] => only,
            _ => self.stretches[self.stretches.partition_point(|(first_place, _)| *first_place <= place) - 1],
        };
        first_slot + (place - first_place)
    }
}

/// Some partitions of one block.
pub(super) struct Slice<'a> {
    block: &'a RowBlock,
    rows: &'a [PackedRow],
    first_place: usize,
}

impl Slice<'_> {
    /// Within one partition, the bits of the key that chose it are the same, and are left out.
    #[inline]
    pub fn rows_of(&self, partition: usize) -> impl Iterator<Item = RowPrint> {
        let places = self.block.places(&(partition..partition + 1));
        self.rows[places.start - self.first_place..places.end - self.first_place].iter().map(|[key, rest]| RowPrint {
            key_high: *key,
            key_low: 0,
            content: rest & !PLACE_MASK,
            slot: self.block.slot((rest & PLACE_MASK) as u32),
        })
    }
}
