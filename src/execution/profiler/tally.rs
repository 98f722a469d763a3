//! Counts values in a small table while they are few, and hands them to the engine once they are many.

use std::hash::Hash;

use hashbrown::HashMap;

use crate::error::Result;
use crate::execution::engine::{Sorter, Visitor};

/// How many distinct values one thread's table for one column may hold.
pub(super) fn capacity(columns: usize) -> usize {
    ((1 << 20) / columns.max(1)).clamp(256, 1 << 17)
}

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
            let (piece, later) = rest.split_at(rest.len().min(256));
            piece.iter().for_each(|value| *self.counts.entry(*value).or_default() += 1);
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
    mut counted: Vec<(T, u64)>,
    overflow: Box<dyn Sorter<T> + '_>,
    visit: Visitor<'_, T>,
) -> Result<()> {
    counted.sort_unstable();
    counted.dedup_by(|later, kept| {
        later.0 == kept.0 && {
            kept.1 += later.1;
            true
        }
    });
    let (mut counted, mut merged) = (counted.into_iter().peekable(), Vec::new());
    overflow.drain(&mut |runs| {
        let interleaves = runs.last().zip(counted.peek()).is_some_and(|(last, next)| next.0 <= last.0);
        if !interleaves {
            return visit(runs);
        }
        merged.clear();
        for &(value, count) in runs {
            merged.extend(std::iter::from_fn(|| counted.next_if(|run| run.0 < value)));
            merged.push((value, count + counted.next_if(|run| run.0 == value).map_or(0, |run| run.1)));
        }
        visit(&merged);
    })?;
    visit(&counted.collect::<Vec<_>>());
    Ok(())
}
