//! Numbers held in as few bytes as their spread allows, and put in order.

use std::sync::Mutex;

use super::{Runs, Sorter, Visitor};
use crate::error::Result;
use crate::progress::lock;

const BLOCK: usize = 1 << 16;
/// Timestamps are often whole seconds counted in a finer unit.
const STEPS: [u64; 3] = [1_000_000_000, 1_000_000, 1000];
/// Below this, a second thread costs more than it saves.
const SHORTEST_PARALLEL_SORT: usize = 1 << 17;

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

    /// Calls `visit` with each value's offset in `frame`.
    #[inline]
    fn unpack(self, frame: &Frame, mut visit: impl FnMut(u64)) {
        let (base, scale) = ((self.least - frame.least) / frame.step, self.step / frame.step);
        match self.offsets {
            Offsets::Short(offsets) => offsets.into_iter().for_each(|offset| visit(base + u64::from(offset) * scale)),
            Offsets::Medium(offsets) => offsets.into_iter().for_each(|offset| visit(base + u64::from(offset) * scale)),
            Offsets::Long(offsets) => offsets.into_iter().for_each(|offset| visit(base + offset * scale)),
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
        self.greatest_offset <= self.count as u64 && u32::try_from(self.count).is_ok()
    }

    fn is_narrow(&self) -> bool {
        u32::try_from(self.greatest_offset).is_ok()
    }
}

#[derive(Default)]
pub(super) struct Packed(Mutex<Vec<Block>>);

impl Sorter<u64> for Packed {
    fn push(&self, values: &[u64]) -> Result<()> {
        let blocks: Vec<_> = values.chunks(BLOCK).map(Block::pack).collect();
        lock(&self.0).extend(blocks);
        Ok(())
    }

    fn weight(&self) -> u64 {
        Frame::around(&lock(&self.0)).map_or(0, |frame| match (frame.is_dense(), frame.is_narrow()) {
            (true, _) => frame.greatest_offset * 4,
            (false, narrow) => frame.count as u64 * if narrow { 4 } else { 8 },
        })
    }

    fn drain(self: Box<Self>, visit: Visitor<'_, u64>) -> Result<()> {
        let blocks = std::mem::take(&mut *lock(&self.0));
        let Some(frame) = Frame::around(&blocks) else { return Ok(()) };
        let mut runs = Runs::new(visit);
        let mut add = |offset: u64, count| runs.add(frame.least + offset * frame.step, count);
        if frame.is_dense() {
            let mut counts = vec![0u32; frame.greatest_offset as usize + 1];
            blocks.into_iter().for_each(|block| block.unpack(&frame, |offset| counts[offset as usize] += 1));
            (0..).zip(counts).filter(|(_, count)| *count > 0).for_each(|(offset, count)| add(offset, count.into()));
        } else if frame.is_narrow() {
            sorted(blocks, &frame, |offset| offset as u32).into_iter().for_each(|offset| add(offset.into(), 1));
        } else {
            sorted(blocks, &frame, |offset| offset).into_iter().for_each(|offset| add(offset, 1));
        }
        runs.finish();
        Ok(())
    }
}

fn sorted<T: Ord + Send>(blocks: Vec<Block>, frame: &Frame, narrow: impl Fn(u64) -> T) -> Vec<T> {
    let mut offsets = Vec::with_capacity(frame.count);
    blocks.into_iter().for_each(|block| block.unpack(frame, |offset| offsets.push(narrow(offset))));
    sort_in_parallel(&mut offsets, rayon::current_num_threads());
    offsets
}

/// Splits at the median and gives each half to a thread. The standard library's sort is about
/// twice as fast on one core as the one inside rayon.
pub(super) fn sort_in_parallel<T: Ord + Send>(values: &mut [T], threads: usize) {
    if threads < 2 || values.len() < SHORTEST_PARALLEL_SORT {
        return values.sort_unstable();
    }
    let (low, _, high) = values.select_nth_unstable(values.len() / 2);
    rayon::join(|| sort_in_parallel(low, threads.div_ceil(2)), || sort_in_parallel(high, threads.div_ceil(2)));
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(300))]

        #[test]
        fn packing_changes_no_value(
            blocks in prop::collection::vec((prop::collection::vec(any::<u64>(), 1..40), 0..64u32, prop::sample::select(vec![1u64, 1000, 1_000_000])), 1..5),
            base in any::<u32>(),
        ) {
            let (sorter, mut expected, mut drained) = (Box::new(Packed::default()), Vec::new(), Vec::new());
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
