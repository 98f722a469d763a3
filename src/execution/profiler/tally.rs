//! Counts values in a small table while they are few, and hands them to the engine once they are many.
//!
//! Most columns have few distinct values, and so never reach the engine at all.

use std::hash::Hash;

use hashbrown::HashMap;

use crate::error::Result;
use crate::execution::engine::{Sorter, Visitor};

/// How many values are counted between two checks of whether the table is full.
const VALUES_PER_CHECK: usize = 256;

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
        }
        if rest.is_empty() { Ok(()) } else { overflow.push(rest) }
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
    let mut counted = into_runs(counted).into_iter().peekable();
    let mut merged = Vec::new();
    overflow.drain(&mut |runs| {
        let interleaves = match (counted.peek(), runs.last()) {
            (Some((next_counted, _)), Some((last_overflowed, _))) => next_counted <= last_overflowed,
            _ => false,
        };
        if !interleaves {
            visit(runs);
            return;
        }
        merged.clear();
        for &(value, mut count) in runs {
            while let Some(earlier) = counted.next_if(|(other, _)| *other < value) {
                merged.push(earlier);
            }
            if let Some((_, more)) = counted.next_if(|(other, _)| *other == value) {
                count += more;
            }
            merged.push((value, count));
        }
        visit(&merged);
    })?;
    let rest: Vec<_> = counted.collect();
    visit(&rest);
    Ok(())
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
