//! Run-length encodes sorted values for a [`Visitor`], so that its dynamic call is made once for
//! thousands of values.

use super::backend::Visitor;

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

    pub fn finish(self) {
        (self.visit)(&self.runs);
    }
}
