//! Numbers held in as few bytes as their spread allows, and put in order.
//!
//! This is frame-of-reference packing. A block keeps its least value, and for each value only the
//! offset from that, in 2, 4 or 8 bytes. Offsets that share a large factor are divided by it.
//!
//! To sort, all blocks are seen in one common [`Frame`]. Offsets that lie close together are counted
//! (`counting_sort`), and others are sorted a range at a time (`sample_sort`).

use std::ops::Range;
use std::sync::Mutex;

use rayon::prelude::*;

use super::backend::{Sorter, Visitor};
use super::budget::Claim;
use super::counting_sort::{Counters, min_max};
use super::runs::Runs;
use super::sample_sort::{Splitters, sort_range};
use crate::error::Result;
use crate::progress::lock;

const VALUES_PER_BLOCK: usize = 1 << 16;
/// Timestamps are often whole seconds counted in a finer unit.
const STEPS: [u64; 3] = [1_000_000_000, 1_000_000, 1000];
/// How many ranges each thread sorts in one wave.
const RANGES_PER_THREAD: usize = 4;

/// Values as `least + step * offset`.
struct Block {
    least: u64,
    most: u64,
    step: u64,
    offsets: Offsets,
}

enum Offsets {
    U16(Vec<u16>),
    U32(Vec<u32>),
    U64(Vec<u64>),
}

impl Block {
    fn pack(values: &[u64]) -> Self {
        let (least, most) = min_max(values);
        // Each step is a constant, so that the division becomes a multiplication.
        Self::with_step::<{ STEPS[0] }>(values, least, most)
            .or_else(|| Self::with_step::<{ STEPS[1] }>(values, least, most))
            .or_else(|| Self::with_step::<{ STEPS[2] }>(values, least, most))
            .unwrap_or_else(|| Self::stepped::<1>(values, least, most))
    }

    /// `None` unless every value is a whole number of steps from the least.
    fn with_step<const STEP: u64>(values: &[u64], least: u64, most: u64) -> Option<Self> {
        if !values.iter().all(|value| (value - least).is_multiple_of(STEP)) {
            return None;
        }
        Some(Self::stepped::<STEP>(values, least, most))
    }

    fn stepped<const STEP: u64>(values: &[u64], least: u64, most: u64) -> Self {
        let offsets = values.iter().map(|value| (value - least) / STEP);
        let offsets = match (most - least) / STEP {
            0..=0xffff => Offsets::U16(offsets.map(|offset| offset as u16).collect()),
            0x1_0000..=0xffff_ffff => Offsets::U32(offsets.map(|offset| offset as u32).collect()),
            _ => Offsets::U64(offsets.collect()),
        };
        Self { least, most, step: STEP, offsets }
    }

    fn len(&self) -> usize {
        match &self.offsets {
            Offsets::U16(offsets) => offsets.len(),
            Offsets::U32(offsets) => offsets.len(),
            Offsets::U64(offsets) => offsets.len(),
        }
    }

    fn bytes(&self) -> usize {
        match &self.offsets {
            Offsets::U16(offsets) => size_of_val(&offsets[..]),
            Offsets::U32(offsets) => size_of_val(&offsets[..]),
            Offsets::U64(offsets) => size_of_val(&offsets[..]),
        }
    }

    /// Calls `visit` with the values at these places, as offsets in `frame`.
    #[inline]
    fn unpack(&self, places: Range<usize>, frame: &Frame, mut visit: impl FnMut(u64)) {
        let in_frame = self.offset_in(frame);
        match &self.offsets {
            Offsets::U16(offsets) => {
                for &offset in &offsets[places] {
                    visit(in_frame(offset.into()));
                }
            }
            Offsets::U32(offsets) => {
                for &offset in &offsets[places] {
                    visit(in_frame(offset.into()));
                }
            }
            Offsets::U64(offsets) => {
                for &offset in &offsets[places] {
                    visit(in_frame(offset));
                }
            }
        }
    }

    /// The function from an offset in this block to the same value's offset in `frame`.
    #[inline]
    fn offset_in(&self, frame: &Frame) -> impl Fn(u64) -> u64 + use<> {
        let base = (self.least - frame.least) / frame.step;
        let scale = self.step / frame.step;
        move |offset| base + offset * scale
    }

    /// Puts the values in the order of their ranges. Returns where each range starts, and then the end.
    fn group(&mut self, frame: &Frame, splitters: &Splitters) -> Vec<u32> {
        let in_frame = self.offset_in(frame);
        match &mut self.offsets {
            Offsets::U16(offsets) => splitters.group(offsets, |offset| in_frame(offset.into())),
            Offsets::U32(offsets) => splitters.group(offsets, |offset| in_frame(offset.into())),
            Offsets::U64(offsets) => splitters.group(offsets, in_frame),
        }
    }
}

/// The one `least + step * offset` that fits every block.
struct Frame {
    least: u64,
    step: u64,
    greatest_offset: u64,
    count: usize,
}

impl Frame {
    /// `None` for no blocks.
    fn around(blocks: &[Block]) -> Option<Self> {
        let least = blocks.iter().map(|block| block.least).min()?;
        let most = blocks.iter().map(|block| block.most).max()?;
        let fits =
            |step: &u64| blocks.iter().all(|block| block.step >= *step && (block.least - least).is_multiple_of(*step));
        let step = STEPS.into_iter().find(fits).unwrap_or(1);
        Some(Self { least, step, greatest_offset: (most - least) / step, count: blocks.iter().map(Block::len).sum() })
    }

    /// Whether a counter for each possible value takes no more room than the values.
    fn is_dense(&self) -> bool {
        self.greatest_offset <= self.count as u64
    }
}

pub(super) struct PackedSorter<'a> {
    blocks: Mutex<Vec<Block>>,
    claim: Claim<'a>,
}

impl<'a> PackedSorter<'a> {
    pub fn new(claim: Claim<'a>) -> Self {
        Self { blocks: Mutex::default(), claim }
    }
}

impl Sorter<u64> for PackedSorter<'_> {
    fn push(&self, values: &[u64]) -> Result<()> {
        let blocks: Vec<_> = values.chunks(VALUES_PER_BLOCK).map(Block::pack).collect();
        self.claim.grow(blocks.iter().map(Block::bytes).sum())?;
        lock(&self.blocks).extend(blocks);
        Ok(())
    }

    fn weight(&self) -> u64 {
        match Frame::around(&lock(&self.blocks)) {
            // A byte for each counter.
            Some(frame) if frame.is_dense() => frame.greatest_offset,
            _ => 0,
        }
    }

    fn drain(self: Box<Self>, visit: Visitor<'_, u64>) -> Result<()> {
        let blocks = std::mem::take(&mut *lock(&self.blocks));
        let Some(frame) = Frame::around(&blocks) else { return Ok(()) };
        let mut runs = Runs::new(visit);
        let mut add = |offset: u64, count| runs.add(frame.least + offset * frame.step, count);
        if frame.is_dense() {
            let mut counters = Counters::new(frame.greatest_offset);
            for block in blocks {
                block.unpack(0..block.len(), &frame, |offset| counters.add(offset));
            }
            counters.visit(add);
        } else {
            visit_sorted(blocks, &frame, |offsets| {
                for &offset in offsets {
                    add(offset, 1);
                }
            });
        }
        runs.finish();
        Ok(())
    }
}

/// Visits the offsets in rising order, a range at a time.
fn visit_sorted(mut blocks: Vec<Block>, frame: &Frame, mut visit: impl FnMut(&[u64]) + Send) {
    let splitters = Splitters::new(frame.count, blocks.len(), |wanted| sample(&blocks, frame, wanted));
    let starts: Vec<_> = blocks.par_iter_mut().map(|block| block.group(frame, &splitters)).collect();
    let mut visit_wave = |wave: &[Vec<u64>]| {
        for offsets in wave {
            visit(offsets);
        }
    };
    let sort_wave = |ranges: &[usize]| -> Vec<Vec<u64>> {
        ranges.par_iter().map(|range| sort_range(unpack_range(&blocks, &starts, frame, *range))).collect()
    };

    // One wave of ranges is visited while the next is sorted.
    let ranges: Vec<_> = (0..splitters.ranges()).collect();
    let mut sorted = Vec::new();
    for wave in ranges.chunks(RANGES_PER_THREAD * rayon::current_num_threads()) {
        let ((), next) = rayon::join(|| visit_wave(&sorted), || sort_wave(wave));
        sorted = next;
    }
    visit_wave(&sorted);
}

/// About `wanted` offsets, from evenly spaced places.
fn sample(blocks: &[Block], frame: &Frame, wanted: usize) -> Vec<u64> {
    let stride = (frame.count / wanted).max(1);
    let mut sample = Vec::new();
    for block in blocks {
        for place in (0..block.len()).step_by(stride) {
            block.unpack(place..place + 1, frame, |offset| sample.push(offset));
        }
    }
    sample
}

/// The offsets of one range. `starts` has what [`Block::group`] returned for each block.
fn unpack_range(blocks: &[Block], starts: &[Vec<u32>], frame: &Frame, range: usize) -> Vec<u64> {
    let places = |starts: &[u32]| starts[range] as usize..starts[range + 1] as usize;
    let count = starts.iter().map(|starts| places(starts).len()).sum();
    let mut offsets = Vec::with_capacity(count);
    for (block, starts) in blocks.iter().zip(starts) {
        block.unpack(places(starts), frame, |offset| offsets.push(offset));
    }
    offsets
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::execution::engine::budget::Budget;

    #[test]
    fn many_values_sort_whatever_their_spread() {
        let spreads: [fn(u64) -> u64; 5] =
            [|n| n, |n| n % 700, |n| n >> (n % 64), |n| if n % 3 == 0 { n } else { 7 }, |n| (n % 5) << 60 | n >> 44];
        for spread in spreads {
            let mut values: Vec<u64> = (0..200_000).map(|n| spread(crate::model::value::hash::mix(n))).collect();
            let budget = Budget::default();
            let (sorter, mut drained) = (Box::new(PackedSorter::new(budget.claim())), Vec::new());
            sorter.push(&values).unwrap();
            sorter
                .drain(&mut |runs| {
                    drained.extend(runs.iter().flat_map(|run| std::iter::repeat_n(run.0, run.1 as usize)))
                })
                .unwrap();
            values.sort_unstable();
            assert!(drained == values);
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(300))]

        #[test]
        fn packing_changes_no_value(
            blocks in prop::collection::vec((prop::collection::vec(any::<u64>(), 1..40), 0..64u32, prop::sample::select(vec![1u64, 1000, 1_000_000])), 1..5),
            base in any::<u32>(),
        ) {
            let budget = Budget::default();
            let (sorter, mut expected, mut drained) = (Box::new(PackedSorter::new(budget.claim())), Vec::new(), Vec::new());
            for (values, shift, step) in blocks {
                let values: Vec<u64> = values.iter().map(|value| (value >> shift).wrapping_mul(step).wrapping_add(base.into())).collect();
                sorter.push(&values).unwrap();
                expected.extend(values);
            }
            sorter.drain(&mut |runs| drained.extend_from_slice(runs)).unwrap();
            expected.sort_unstable();
            let expected: Vec<_> = expected.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u64)).collect();
            prop_assert_eq!(drained, expected);
        }
    }
}
