//! Counts the rows that break a check, and keeps the first few different values among them.

use std::collections::BTreeMap;

use crate::contract::checklist::Example;

/// A batch's index, and a row in it.
pub(super) type Position = (usize, usize);

#[derive(Clone)]
pub(super) struct Offenders {
    pub count: u64,
    /// By position, so that the outcome does not depend on which thread read which batch.
    first: Vec<Offender>,
    most: usize,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Offender {
    position: Position,
    value: Option<String>,
}

impl Offenders {
    pub fn new(most: usize) -> Self {
        Self { count: 0, first: Vec::new(), most }
    }

    pub fn add(&mut self, position: Position, value: impl FnOnce() -> Option<String>) {
        self.count += 1;
        if self.first.len() < self.most || self.first.last().is_some_and(|last| position < last.position) {
            self.keep(position, value());
        }
    }

    fn keep(&mut self, position: Position, value: Option<String>) {
        match self.first.iter_mut().find(|kept| kept.value == value) {
            Some(kept) => kept.position = kept.position.min(position),
            None => self.first.push(Offender { position, value }),
        }
        self.first.sort();
        self.first.truncate(self.most);
    }

    pub fn merge(&mut self, other: Self) {
        self.count += other.count;
        for offender in other.first {
            self.keep(offender.position, offender.value);
        }
    }

    /// `batches` holds the rows of each batch, by its index.
    pub fn examples(self, batches: &BTreeMap<usize, u64>) -> Vec<Example> {
        let number =
            |(batch, row): Position| batches.range(..batch).map(|(_, rows)| rows).sum::<u64>() + row as u64 + 1;
        self.first
            .into_iter()
            .map(|Offender { position, value }| Example { row: Some(number(position)), value })
            .collect()
    }
}
