//! Run-length encodes sorted values for a [`Visitor`], so that its dynamic call is made once for
//! thousands of values.

use super::backend::Visitor;
use crate::error::Result;

const RUNS_PER_VISIT: usize = 2048;

/// Takes values in rising order. The count of one value is never split between two visits.
pub(super) struct Runs<'a, T> {
    runs: Vec<(T, u64)>,
    visit: Visitor<'a, T>,
}

impl<'a, T: Copy + PartialEq> Runs<'a, T> {
    pub fn new(visit: Visitor<'a, T>) -> Self {
        Self { runs: Vec::with_capacity(RUNS_PER_VISIT), visit }
    }

    #[inline]
    pub fn add(&mut self, value: T, count: u64) {
        match self.runs.last_mut() {
            Some((last, last_count)) if *last == value => *last_count += count,
            _ => {
                if self.runs.len() == RUNS_PER_VISIT {
                    (self.visit)(&self.runs);
                    self.runs.clear();
                }
                self.runs.push((value, count));
            }
        }
    }

    /// For values that are all greater than those before, and less than those to come.
    fn add_all(&mut self, runs: &[(T, u64)]) {
        (self.visit)(&self.runs);
        self.runs.clear();
        (self.visit)(runs);
    }

    pub fn finish(self) {
        (self.visit)(&self.runs);
    }
}

/// Visits `known` and what `drain` visits as one rising sequence. Each is in rising order.
pub(crate) fn merge_into<T: Copy + Ord + Send>(
    visit: Visitor<'_, T>,
    known: impl Iterator<Item = (T, u64)> + Send,
    drain: impl FnOnce(Visitor<'_, T>) -> Result<()>,
) -> Result<()> {
    let mut known = known.peekable();
    let mut merged = Runs::new(visit);
    drain(&mut |runs| {
        let interleaves = known.peek().zip(runs.last()).is_some_and(|((next, _), (last, _))| next <= last);
        if !interleaves {
            return merged.add_all(runs);
        }
        for &(value, count) in runs {
            while let Some((other, count)) = known.next_if(|(other, _)| *other <= value) {
                merged.add(other, count);
            }
            merged.add(value, count);
        }
    })?;
    for (value, count) in known {
        merged.add(value, count);
    }
    merged.finish();
    Ok(())
}
