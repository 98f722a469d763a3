//! The default engine. It holds what its budget allows in memory, and the rest in temporary files.

use super::backend::{Backend, Join, Sorter};
use super::budget::Budget;
use super::hash_join::PartitionedJoin;
use super::hash_sorter::HashSorter;
use super::number_sorter::NumberSorter;
use crate::error::Result;

/// Sorting more columns than fit this at once would raise the peak, and gain no time.
const USUAL_SORTING_BYTES: u64 = 140 << 20;

pub(super) struct Memory {
    budget: Budget,
}

impl Memory {
    pub fn new(budget: Budget) -> Self {
        Self { budget }
    }
}

impl Backend for Memory {
    fn numbers(&self, _may_estimate: bool) -> Box<dyn Sorter<u64> + '_> {
        Box::new(NumberSorter::new(self.budget.claim()))
    }

    fn hashes(&self) -> Box<dyn Sorter<u128> + '_> {
        Box::new(HashSorter::new(self.budget.claim()))
    }

    fn join(&self) -> Result<Box<dyn Join + '_>> {
        Ok(Box::new(PartitionedJoin::new(&self.budget)))
    }

    fn sorting_bytes(&self) -> u64 {
        self.budget.sorting_bytes.min(USUAL_SORTING_BYTES)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::execution::engine::{RowPrint, Unmatched};
    use crate::model::Side;
    use crate::model::value::hash::mix;

    /// With room for all, for nothing but one column, and for a few blocks.
    fn engines() -> [Memory; 3] {
        [(1 << 40, 1 << 40), (0, 1 << 40), (300_000, 700_000)]
            .map(|(held, sorted)| Memory::new(Budget::new(held, sorted)))
    }

    fn assert_sorts<T: Copy + Ord + Send>(sorter: Box<dyn Sorter<T> + '_>, values: &[T]) {
        values.chunks(30_000).for_each(|piece| sorter.push(piece).unwrap());
        let mut drained = Vec::new();
        sorter.drain(&mut |runs| drained.extend_from_slice(runs)).unwrap();
        let mut sorted = values.to_vec();
        sorted.sort_unstable();
        assert!(drained.into_iter().eq(sorted.chunk_by(PartialEq::eq).map(|same| (same[0], same.len() as u64))));
    }

    #[test]
    fn values_sort_whatever_their_spread_and_wherever_they_wait() {
        let spreads: [fn(u64) -> u64; 8] = [
            |n| n,
            mix,
            |n| mix(n) % 700,
            |n| if n % 70_000 == 69_999 { mix(n) } else { (1 << 63) + mix(n) % 9000 },
            |n| mix(n) >> (n % 64),
            |n| if n % 3 == 0 { mix(n) } else { 7 },
            |n| (n % 5) << 60 | mix(n) >> 44,
            |n| mix(n) % 90_000 * 1000,
        ];
        for engine in engines() {
            for spread in spreads {
                assert_sorts(engine.numbers(false), &(0..200_000).map(spread).collect::<Vec<_>>());
            }
            let hashes: Vec<u128> =
                (0..150_000).map(|n| u128::from(mix(n % 3 * n)) << 64 | u128::from(n % 2)).collect();
            assert_sorts(engine.hashes(), &hashes);
        }
    }

    #[test]
    fn rows_cancel_wherever_they_wait() {
        // Some keys repeat, one of them very often. Some rows differ, and some slots are skipped.
        let rows_of = |side: u64| -> Vec<RowPrint> {
            let row = |n: u64| {
                let key = mix(if n.is_multiple_of(4) { 0 } else { (n + side * 500) % 140_000 });
                let content = mix(key ^ u64::from(n % 97 == side));
                RowPrint { key_high: key, key_low: mix(key) as u32, content, slot: (n + n / 1000) as u32 }
            };
            (0..150_000).map(row).collect()
        };
        let sides = [rows_of(0), rows_of(1)];
        let mut surplus: BTreeMap<(u64, u64), i64> = BTreeMap::new();
        for (rows, sign) in sides.iter().zip([1, -1]) {
            rows.iter().for_each(|row| *surplus.entry((row.key_high, row.content)).or_default() += sign);
        }
        for engine in engines() {
            let join = engine.join().unwrap();
            join.push(Side::Old, &sides[1]).unwrap();
            join.clear(Side::Old).unwrap();
            for (side, rows) in Side::BOTH.into_iter().zip(&sides) {
                rows.chunks(7000).for_each(|piece| join.push(side, piece).unwrap());
            }
            let unmatched = Unmatched::new([160_000; 2]);
            join.finish(&unmatched).unwrap();

            let mut left = surplus.clone();
            for (side, sign) in Side::BOTH.into_iter().zip([1, -1]) {
                let rows = &sides[side as usize];
                for row in rows.iter().filter(|row| unmatched.contains(side, row.slot)) {
                    *left.get_mut(&(row.key_high, row.content)).unwrap() -= sign;
                }
                let keys: std::collections::BTreeSet<_> = rows.iter().map(RowPrint::key).collect();
                assert_eq!(unmatched.repeats(side), (rows.len() - keys.len()) as u64);
                assert_eq!(
                    unmatched.count(side) as i64,
                    surplus.values().map(|count| (count * sign).max(0)).sum::<i64>()
                );
            }
            assert!(left.values().all(|count| *count == 0));
        }
    }
}
