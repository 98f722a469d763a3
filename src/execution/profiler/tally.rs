//! Counts values in a small table while they are few, and hands them to the engine once they are many.
//!
//! Most columns have few distinct values, and so never reach the engine at all.

use std::hash::Hash;

use hashbrown::HashMap;

use crate::error::Result;
use crate::execution::engine::{Sorter, Visitor, merge_into};

/// How many values are counted between two checks of whether the table is full.
const VALUES_PER_CHECK: usize = 256;
const MANY_VALUES: usize = 1 << 15;

/// How many distinct values one thread's table for one column may hold. The more columns, the
/// fewer, so that a thread holds about a million in all.
pub(super) fn capacity(columns: usize) -> usize {
    ((1 << 20) / columns.max(1)).clamp(256, 1 << 17)
}

/// How often each value came, until the table filled up.
pub(super) struct Tally<T> {
    counts: HashMap<T, u64>,
    capacity: usize,
}

impl<T: Copy + Hash + Ord> Tally<T> {
    pub fn new(capacity: usize) -> Self {
        Self { counts: HashMap::new(), capacity }
    }

    pub fn add(&mut self, values: &[T], overflow: &dyn Sorter<T>) -> Result<()> {
        let mut rest = values;
        while !rest.is_empty() && self.counts.len() < self.capacity {
            let (piece, later) = rest.split_at(rest.len().min(VALUES_PER_CHECK));
            for value in piece {
                *self.counts.entry(*value).or_default() += 1;
            }
            rest = later;
            if self.counts.len() >= self.capacity {
                self.give_up_unless_repeating(overflow)?;
            }
        }
        if rest.is_empty() { Ok(()) } else { overflow.push(rest) }
    }

    /// Values that hardly repeat take less room in the engine, and are not merged with the others one by one there.
    fn give_up_unless_repeating(&mut self, overflow: &dyn Sorter<T>) -> Result<()> {
        if self.counts.len() < MANY_VALUES || self.counts.values().sum::<u64>() >= 2 * self.counts.len() as u64 {
            return Ok(());
        }
        let counts = std::mem::replace(self, Self::new(0)).into_counts();
        let mut values: Vec<T> = counts.flat_map(|(value, count)| std::iter::repeat_n(value, count as usize)).collect();
        // The engine packs rising numbers best.
        values.sort_unstable();
        overflow.push(&values)
    }

    pub fn into_counts(self) -> impl Iterator<Item = (T, u64)> {
        self.counts.into_iter()
    }
}

/// Visits the values that were counted and those that overflowed as one rising sequence, so that
/// nothing downstream can tell which way a value went.
pub(super) fn drain<T: Copy + Ord + Send>(
    counted: Vec<(T, u64)>,
    overflow: Box<dyn Sorter<T> + '_>,
    visit: Visitor<'_, T>,
) -> Result<()> {
    merge_into(visit, into_runs(counted).into_iter(), |visit| overflow.drain(visit))
}

/// Sorts values with their counts, and adds up the counts of a value that is listed more than once.
fn into_runs<T: Copy + Ord>(mut counted: Vec<(T, u64)>) -> Vec<(T, u64)> {
    counted.sort_unstable();
    counted.dedup_by(|(value, count), (kept_value, kept_count)| {
        let is_repeat = value == kept_value;
        if is_repeat {
            *kept_count += *count;
        }
        is_repeat
    });
    counted
}
