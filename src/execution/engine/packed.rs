//! Numbers held in as few bytes as their spread allows, and put in order.
//!
//! This is frame-of-reference packing. A block keeps its least value, and for each value only the
//! offset from that, in 2, 4 or 8 bytes. Offsets that share a large factor are divided by it.
//!
//! To sort, all blocks are seen in one common [`Frame`]. Offsets that lie close together are counted
//! (`counting_sort`), and others are sorted a range at a time (`sample_sort`).

use std::ops::Range;

use bytemuck::Pod;
use rayon::prelude::*;

use super::backend::Visitor;
use super::block_store::Block;
use super::counting_sort::{Counters, min_max};
use super::runs::Runs;
use super::sample_sort::{Splitters, sort_range};

/// Timestamps are often whole seconds counted in a finer unit.
const STEPS: [u64; 3] = [1_000_000_000, 1_000_000, 1000];
/// How many ranges each thread sorts in one wave.
const RANGES_PER_THREAD: usize = 4;

/// Values as `least + step * offset`.
pub(super) struct Packed {
    pub least: u64,
    pub most: u64,
    step: u64,
    offsets: Offsets,
}

enum Offsets {
    /// Every one from 0 on, as the numbers of rows are.
    Consecutive,
    U16(Vec<u16>),
    U32(Vec<u32>),
    U64(Vec<u64>),
}

impl Packed {
    pub fn pack(values: &[u64]) -> Self {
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
            greatest if greatest == values.len() as u64 - 1 && values.is_sorted_by(|a, b| a < b) => {
                Offsets::Consecutive
            }
            0..=0xffff => Offsets::U16(offsets.map(|offset| offset as u16).collect()),
            0x1_0000..=0xffff_ffff => Offsets::U32(offsets.map(|offset| offset as u32).collect()),
            _ => Offsets::U64(offsets.collect()),
        };
        Self { least, most, step: STEP, offsets }
    }

    fn len(&self) -> usize {
        match &self.offsets {
            Offsets::Consecutive => ((self.most - self.least) / self.step) as usize + 1,
            Offsets::U16(offsets) => offsets.len(),
            Offsets::U32(offsets) => offsets.len(),
            Offsets::U64(offsets) => offsets.len(),
        }
    }

    /// Calls `visit` with the distance of each value from `least`, which none is below.
    pub fn distances_from(&self, least: u64, visit: impl FnMut(u64)) {
        let frame = Frame { least, step: 1, greatest_offset: self.most - least, count: self.len() };
        self.unpack(0..self.len(), &frame, visit);
    }

    /// Calls `visit` with the values at these places, as offsets in `frame`.
    #[inline]
    fn unpack(&self, places: Range<usize>, frame: &Frame, mut visit: impl FnMut(u64)) {
        let in_frame = self.offset_in(frame);
        match &self.offsets {
            Offsets::Consecutive => places.for_each(|offset| visit(in_frame(offset as u64))),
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
        let length = self.len() as u32;
        match &mut self.offsets {
            // They are in order already, so grouping would move none.
            Offsets::Consecutive => splitters.group(&mut Vec::from_iter(0..length), |offset| in_frame(offset.into())),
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
    fn around(blocks: &[Packed]) -> Option<Self> {
        let least = blocks.iter().map(|block| block.least).min()?;
        let most = blocks.iter().map(|block| block.most).max()?;
        let fits =
            |step: &u64| blocks.iter().all(|block| block.step >= *step && (block.least - least).is_multiple_of(*step));
        let step = STEPS.into_iter().find(fits).unwrap_or(1);
        Some(Self { least, step, greatest_offset: (most - least) / step, count: blocks.iter().map(Packed::len).sum() })
    }

    /// Whether a counter for each possible value takes no more room than the values.
    fn is_dense(&self) -> bool {
        self.greatest_offset <= self.count as u64
    }
}

impl Block for Packed {
    type Value = u64;

    fn payload(&self) -> &[u8] {
        match &self.offsets {
            Offsets::Consecutive => &[],
            Offsets::U16(offsets) => bytemuck::cast_slice(offsets),
            Offsets::U32(offsets) => bytemuck::cast_slice(offsets),
            Offsets::U64(offsets) => bytemuck::cast_slice(offsets),
        }
    }

    fn drop_payload(&mut self) {
        self.new_payload(0);
    }

    fn new_payload(&mut self, bytes: usize) -> &mut [u8] {
        fn zeroed<T: Pod>(offsets: &mut Vec<T>, bytes: usize) -> &mut [u8] {
            *offsets = vec![T::zeroed(); bytes / size_of::<T>()];
            bytemuck::cast_slice_mut(offsets)
        }
        match &mut self.offsets {
            Offsets::Consecutive => &mut [],
            Offsets::U16(offsets) => zeroed(offsets, bytes),
            Offsets::U32(offsets) => zeroed(offsets, bytes),
            Offsets::U64(offsets) => zeroed(offsets, bytes),
        }
    }

    /// For the counters of a dense column, or else the ranges that are sorted at a time.
    fn sorting_bytes(bytes: u64) -> u64 {
        bytes / 4
    }

    fn sort(mut blocks: Vec<Self>, visit: Visitor<'_, u64>) {
        let mut runs = Runs::new(visit);
        blocks.sort_unstable_by_key(|block| block.least);
        let is_consecutive = |block: &Self| matches!(block.offsets, Offsets::Consecutive);
        if blocks.iter().all(is_consecutive) && blocks.is_sorted_by(|a, b| a.most < b.least) {
            for block in blocks {
                (0..block.len() as u64).for_each(|offset| runs.add(block.least + offset * block.step, 1));
            }
        } else if let Some(frame) = Frame::around(&blocks) {
            let mut add = |offset: u64, count| runs.add(frame.least + offset * frame.step, count);
            if frame.is_dense() {
                let mut counters = Counters::new(frame.greatest_offset);
                for block in blocks {
                    block.unpack(0..block.len(), &frame, |offset| counters.add(offset));
                }
                counters.into_counts().for_each(|(offset, count)| add(offset, count));
            } else {
                visit_sorted(blocks, &frame, |offsets| offsets.iter().for_each(|offset| add(*offset, 1)));
            }
        }
        runs.finish();
    }
}

/// Visits the offsets in rising order, a range at a time.
fn visit_sorted(mut blocks: Vec<Packed>, frame: &Frame, mut visit: impl FnMut(&[u64]) + Send) {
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
fn sample(blocks: &[Packed], frame: &Frame, wanted: usize) -> Vec<u64> {
    let stride = (frame.count / wanted).max(1);
    let mut sample = Vec::new();
    for block in blocks {
        for place in (0..block.len()).step_by(stride) {
            block.unpack(place..place + 1, frame, |offset| sample.push(offset));
        }
    }
    sample
}

/// The offsets of one range. `starts` has what [`Packed::group`] returned for each block.
fn unpack_range(blocks: &[Packed], starts: &[Vec<u32>], frame: &Frame, range: usize) -> Vec<u64> {
    let places = |starts: &[u32]| starts[range] as usize..starts[range + 1] as usize;
    let count = starts.iter().map(|starts| places(starts).len()).sum();
    let mut offsets = Vec::with_capacity(count);
    for (block, starts) in blocks.iter().zip(starts) {
        block.unpack(places(starts), frame, |offset| offsets.push(offset));
    }
    offsets
}
