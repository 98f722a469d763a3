//! Counts the rows that break a check, and keeps the first few different values among them.

use std::collections::BTreeMap;

use crate::contract::checklist::Example;
use crate::execution::rows::Key;

/// A batch's index, and a row in it.
pub(super) type Position = (usize, usize);

const NO_BATCH: usize = usize::MAX;

#[derive(Clone)]
pub(super) struct Offenders {
    pub count: u64,
    /// By position, so that the outcome does not depend on which thread read which batch.
    first: Vec<Offender>,
    most: usize,
}

#[derive(Clone)]
pub(super) struct Offender {
    pub position: Position,
    pub value: Option<String>,
    pub key: Option<Key>,
}

impl Offenders {
    pub fn new(most: usize) -> Self {
        Self { count: 0, first: Vec::new(), most }
    }

    /// `describe` is called only for a row that may be kept.
    pub fn add(&mut self, position: Position, describe: impl FnOnce() -> Offender) {
        self.count += 1;
        if self.first.len() < self.most || self.first.last().is_some_and(|last| position < last.position) {
            self.keep(describe());
        }
    }

    /// For a row that has been counted already, and that has no number.
    pub fn show(&mut self, describe: impl FnOnce(Position) -> Offender) {
        if self.first.len() < self.most {
            self.keep(describe((NO_BATCH, self.first.len())));
        }
    }

    fn keep(&mut self, offender: Offender) {
        match self.first.iter_mut().find(|kept| kept.value == offender.value) {
            Some(kept) if kept.position <= offender.position => return,
            Some(kept) => *kept = offender,
            None => self.first.push(offender),
        }
        self.first.sort_by_key(|kept| kept.position);
        self.first.truncate(self.most);
    }

    pub fn merge(&mut self, other: Self) {
        self.count += other.count;
        for offender in other.first {
            self.keep(offender);
        }
    }

    pub fn examples(self, batches: &BTreeMap<usize, u64>) -> Vec<Example> {
        let example = |Offender { position: (batch, row), value, key }| Example {
            row: (batch != NO_BATCH).then(|| first_row(batches, batch) + row as u64),
            value,
            key,
        };
        self.first.into_iter().map(example).collect()
    }
}

/// The number of a batch's first row, counted from 1. `batches` holds the rows of each batch, by its index.
pub(super) fn first_row(batches: &BTreeMap<usize, u64>, batch: usize) -> u64 {
    batches.range(..batch).map(|(_, rows)| rows).sum::<u64>() + 1
}
