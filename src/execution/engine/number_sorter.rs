//! Takes the numbers of one column, and gives them back in order.
//!
//! They wait in packed blocks. Where many fall into a narrow span, as the keys of another table do, the blocks are
//! traded for a counter for each number in that span, which later values go to directly.

use std::sync::Mutex;

use super::backend::{Sorter, Visitor};
use super::block_store::{Block, BlockStore};
use super::budget::Claim;
use super::counting_sort::Counters;
use super::packed::Packed;
use super::runs::merge_into;
use crate::error::Result;
use crate::progress::lock;

const VALUES_PER_BLOCK: usize = 1 << 16;
/// A span is widened by this share of itself at each end, for the extremes that are yet to come.
const MARGIN_DIVISOR: u64 = 64;

pub(super) struct NumberSorter<'a> {
    blocks: BlockStore<'a, Packed>,
    counted: Mutex<Counted>,
}

#[derive(Default)]
struct Counted {
    span: Option<Span>,
    /// Of all the blocks so far.
    extremes: Option<(u64, u64)>,
    block_bytes: usize,
}

struct Span {
    least: u64,
    most: u64,
    counters: Counters,
}

impl Span {
    /// False if the block reaches outside.
    fn try_add(&mut self, block: &Packed) -> bool {
        let fits = self.least <= block.least && block.most <= self.most;
        if fits {
            block.distances_from(self.least, |offset| self.counters.add(offset));
        }
        fits
    }
}

impl<'a> NumberSorter<'a> {
    pub fn new(claim: Claim<'a>) -> Self {
        Self { blocks: BlockStore::new(claim), counted: Mutex::default() }
    }

    /// False if the block must be kept.
    fn try_count(&self, block: &Packed) -> bool {
        let mut counted = lock(&self.counted);
        if counted.span.is_none() {
            let (least, most) = counted.extremes.unwrap_or((block.least, block.most));
            let (least, most) = *counted.extremes.insert((least.min(block.least), most.max(block.most)));
            counted.block_bytes += block.payload().len();
            // Values that only rise, as times and ids often do, never come twice as thick as their span.
            if most - least < counted.block_bytes as u64 / 8 {
                counted.span = self.trade_blocks(least, most);
            }
        }
        counted.span.as_mut().is_some_and(|span| span.try_add(block))
    }

    fn trade_blocks(&self, least: u64, most: u64) -> Option<Span> {
        let margin = (most - least) / MARGIN_DIVISOR;
        let (least, most) = (least.saturating_sub(margin), most.saturating_add(margin));
        if !self.blocks.claim.try_grow((most - least) as usize + 1) {
            return None;
        }
        let mut span = Span { least, most, counters: Counters::new(most - least) };
        for block in lock(&self.blocks.held).extract_if(.., |block| span.try_add(block)) {
            self.blocks.claim.shrink(block.payload().len());
        }
        Some(span)
    }
}

impl Sorter<u64> for NumberSorter<'_> {
    fn push(&self, values: &[u64]) -> Result<()> {
        for block in values.chunks(VALUES_PER_BLOCK).map(Packed::pack) {
            if !self.try_count(&block) {
                self.blocks.push(block)?;
            }
        }
        Ok(())
    }

    fn weight(&self) -> u64 {
        self.blocks.weight()
    }

    fn drain(self: Box<Self>, visit: Visitor<'_, u64>) -> Result<()> {
        let Some(Span { least, counters, .. }) = lock(&self.counted).span.take() else {
            return self.blocks.drain(visit);
        };
        let counts = counters.into_counts().map(|(offset, count)| (least + offset, count));
        merge_into(visit, counts, |visit| self.blocks.drain(visit))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::execution::engine::budget::Budget;

    proptest! {
        #![proptest_config(crate::testing::seeded(300))]

        #[test]
        fn packing_changes_no_value(
            blocks in prop::collection::vec((prop::collection::vec(any::<u64>(), 1..40), 0..64u32, prop::sample::select(vec![1u64, 1000, 1_000_000])), 1..5),
            base in any::<u32>(),
        ) {
            let budget = Budget::new(1 << 20, 1 << 20);
            let (sorter, mut expected, mut drained) = (Box::new(NumberSorter::new(budget.claim())), Vec::new(), Vec::new());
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
