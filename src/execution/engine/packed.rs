//! Numbers held in as few bytes as their spread allows, and put in order.

use std::ops::Range;
use std::sync::Mutex;

use rayon::prelude::*;

use super::budget::Claim;
use super::ranges::Splitters;
use super::{Runs, Sorter, Visitor, ranges};
use crate::error::Result;
use crate::progress::lock;

const BLOCK: usize = 1 << 16;
/// Timestamps are often whole seconds counted in a finer unit.
const STEPS: [u64; 3] = [1_000_000_000, 1_000_000, 1000];

/// Values as `least + step * offset`.
struct Block {
    least: u64,
    most: u64,
    step: u64,
    offsets: Offsets,
}

enum Offsets {
    Short(Vec<u16>),
    Medium(Vec<u32>),
    Long(Vec<u64>),
}

impl Block {
    fn pack(values: &[u64]) -> Self {
        let (least, most) =
            values.iter().fold((u64::MAX, 0), |(least, most), value| (least.min(*value), most.max(*value)));
        // Each step is a constant, so that the division becomes a multiplication.
        Self::with_step::<{ STEPS[0] }>(values, least, most)
            .or_else(|| Self::with_step::<{ STEPS[1] }>(values, least, most))
            .or_else(|| Self::with_step::<{ STEPS[2] }>(values, least, most))
            .unwrap_or_else(|| Self::stepped::<1>(values, least, most))
    }

    fn with_step<const STEP: u64>(values: &[u64], least: u64, most: u64) -> Option<Self> {
        values
            .iter()
            .all(|value| (value - least).is_multiple_of(STEP))
            .then(|| Self::stepped::<STEP>(values, least, most))
    }

    fn stepped<const STEP: u64>(values: &[u64], least: u64, most: u64) -> Self {
        let offsets = values.iter().map(|value| (value - least) / STEP);
        let offsets = match (most - least) / STEP {
            0..=0xffff => Offsets::Short(offsets.map(|offset| offset as u16).collect()),
            0x1_0000..=0xffff_ffff => Offsets::Medium(offsets.map(|offset| offset as u32).collect()),
            _ => Offsets::Long(offsets.collect()),
        };
        Self { least, most, step: STEP, offsets }
    }

    fn len(&self) -> usize {
        match &self.offsets {
            Offsets::Short(offsets) => offsets.len(),
            Offsets::Medium(offsets) => offsets.len(),
            Offsets::Long(offsets) => offsets.len(),
        }
    }

    fn bytes(&self) -> usize {
        match &self.offsets {
            Offsets::Short(offsets) => size_of_val(&offsets[..]),
            Offsets::Medium(offsets) => size_of_val(&offsets[..]),
            Offsets::Long(offsets) => size_of_val(&offsets[..]),
        }
    }

    /// Calls `visit` with the values at these places, as offsets in `frame`.
    #[inline]
    fn unpack(&self, places: Range<usize>, frame: &Frame, mut visit: impl FnMut(u64)) {
        let place = self.placing(frame);
        match &self.offsets {
            Offsets::Short(offsets) => offsets[places].iter().for_each(|offset| visit(place((*offset).into()))),
            Offsets::Medium(offsets) => offsets[places].iter().for_each(|offset| visit(place((*offset).into()))),
            Offsets::Long(offsets) => offsets[places].iter().for_each(|offset| visit(place(*offset))),
        }
    }

    #[inline]
    fn placing(&self, frame: &Frame) -> impl Fn(u64) -> u64 + use<> {
        let (base, scale) = ((self.least - frame.least) / frame.step, self.step / frame.step);
        move |offset| base + offset * scale
    }

    fn group(&mut self, frame: &Frame, splitters: &Splitters) -> Vec<u32> {
        let place = self.placing(frame);
        match &mut self.offsets {
            Offsets::Short(offsets) => splitters.group(offsets, |offset| place(offset.into())),
            Offsets::Medium(offsets) => splitters.group(offsets, |offset| place(offset.into())),
            Offsets::Long(offsets) => splitters.group(offsets, place),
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

pub(super) struct Packed<'a>(Mutex<Vec<Block>>, Claim<'a>);

impl<'a> Packed<'a> {
    pub fn new(claim: Claim<'a>) -> Self {
        Self(Mutex::default(), claim)
    }
}

impl Sorter<u64> for Packed<'_> {
    fn push(&self, values: &[u64]) -> Result<()> {
        let blocks: Vec<_> = values.chunks(BLOCK).map(Block::pack).collect();
        self.1.grow(blocks.iter().map(Block::bytes).sum())?;
        lock(&self.0).extend(blocks);
        Ok(())
    }

    fn weight(&self) -> u64 {
        Frame::around(&lock(&self.0)).filter(Frame::is_dense).map_or(0, |frame| frame.greatest_offset)
    }

    fn drain(self: Box<Self>, visit: Visitor<'_, u64>) -> Result<()> {
        let blocks = std::mem::take(&mut *lock(&self.0));
        let Some(frame) = Frame::around(&blocks) else { return Ok(()) };
        let mut runs = Runs::new(visit);
        let mut add = |offset: u64, count| runs.add(frame.least + offset * frame.step, count);
        if frame.is_dense() {
            let mut counters = Counters::new(frame.greatest_offset);
            blocks.into_iter().for_each(|block| block.unpack(0..block.len(), &frame, |offset| counters.add(offset)));
            counters.visit(add);
        } else {
            visit_sorted(blocks, &frame, |offsets| offsets.iter().for_each(|offset| add(*offset, 1)));
        }
        runs.finish();
        Ok(())
    }
}

/// Counts in single bytes, which keeps the counters in the cache, and lists each carry.
pub(super) struct Counters {
    counts: Vec<u8>,
    carries: Vec<u64>,
}

impl Counters {
    pub fn new(greatest_offset: u64) -> Self {
        Self { counts: vec![0; greatest_offset as usize + 1], carries: Vec::new() }
    }

    #[inline]
    pub fn add(&mut self, offset: u64) {
        let count = &mut self.counts[offset as usize];
        *count = count.wrapping_add(1);
        if *count == 0 {
            self.carries.push(offset);
        }
    }

    /// Each offset that came, in rising order, with its count.
    pub fn visit(mut self, mut visit: impl FnMut(u64, u64)) {
        self.carries.sort_unstable_by(|a, b| b.cmp(a));
        for (offset, count) in (0..).zip(self.counts) {
            let carried = std::iter::from_fn(|| self.carries.pop_if(|carry| *carry == offset)).count() as u64;
            if let count @ 1.. = u64::from(count) + (carried << u8::BITS) {
                visit(offset, count);
            }
        }
    }
}

fn visit_sorted(mut blocks: Vec<Block>, frame: &Frame, mut visit: impl FnMut(&[u64]) + Send) {
    let splitters = Splitters::new(frame.count, blocks.len(), |wanted| {
        let (mut sample, step) = (Vec::new(), (frame.count / wanted).max(1));
        for block in &blocks {
            (0..block.len())
                .step_by(step)
                .for_each(|place| block.unpack(place..place + 1, frame, |offset| sample.push(offset)));
        }
        sample
    });
    let starts: Vec<_> = blocks.par_iter_mut().map(|block| block.group(frame, &splitters)).collect();
    let sort = |range: &usize| {
        let places = starts.iter().map(|starts| starts[*range] as usize..starts[range + 1] as usize);
        let mut offsets = Vec::with_capacity(places.clone().map(|places| places.len()).sum());
        blocks
            .iter()
            .zip(places)
            .for_each(|(block, places)| block.unpack(places, frame, |offset| offsets.push(offset)));
        ranges::sort(offsets)
    };
    // One wave of ranges is visited while the next is sorted.
    let mut sorted: Vec<Vec<u64>> = Vec::new();
    for wave in Vec::from_iter(0..splitters.ranges()).chunks(4 * rayon::current_num_threads()).chain([&[][..]]) {
        ((), sorted) =
            rayon::join(|| sorted.iter().for_each(|offsets| visit(offsets)), || wave.par_iter().map(sort).collect());
    }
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
            let (sorter, mut drained) = (Box::new(Packed::new(budget.claim())), Vec::new());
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
            let (sorter, mut expected, mut drained) = (Box::new(Packed::new(budget.claim())), Vec::new(), Vec::new());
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
