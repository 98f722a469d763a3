//! The one definition of which rows cancel, for every engine.
//!
//! A row cancels one row of the other side with the same key and content. Among identical rows, those
//! with the lowest slots cancel first, so the result does not depend on the order that rows came in.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::model::Side;

/// What is kept of a row while rows are matched.
///
/// Every key meets every other, so it has more bits than a content, which meets others only under one key.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct RowPrint {
    /// With `key_low`, the hash of the key.
    pub key_high: u64,
    pub key_low: u32,
    /// The hash of the row's values.
    pub content: u64,
    /// Tells the rows of one side apart.
    pub slot: u32,
}

impl RowPrint {
    #[inline]
    pub fn key(&self) -> (u64, u32) {
        (self.key_high, self.key_low)
    }
}

/// The rows with no identical partner, and the count of rows that repeat a key.
pub(crate) struct Unmatched {
    /// For each side, a bit for each slot.
    slots: [Vec<AtomicU64>; 2],
    repeats: [AtomicU64; 2],
}

impl Unmatched {
    /// For sides with this many slots each.
    pub fn new(slots: [u64; 2]) -> Self {
        Self {
            slots: slots.map(|count| (0..count.div_ceil(64)).map(|_| AtomicU64::new(0)).collect()),
            repeats: Default::default(),
        }
    }

    #[inline]
    pub(super) fn mark(&self, side: Side, row: &RowPrint) {
        let word = &self.slots[side as usize][row.slot as usize / 64];
        word.fetch_or(1 << (row.slot % 64), Ordering::Relaxed);
    }

    #[inline]
    pub fn contains(&self, side: Side, slot: u32) -> bool {
        let word = self.slots[side as usize][slot as usize / 64].load(Ordering::Relaxed);
        word & (1 << (slot % 64)) != 0
    }

    pub fn count(&self, side: Side) -> u64 {
        self.slots[side as usize].iter().map(|word| u64::from(word.load(Ordering::Relaxed).count_ones())).sum()
    }

    pub fn repeats(&self, side: Side) -> u64 {
        self.repeats[side as usize].load(Ordering::Relaxed)
    }

    /// Walks both sides, each in rising order. All the rows of one key must come in one call.
    pub(super) fn cancel_sorted(&self, old: impl Iterator<Item = RowPrint>, new: impl Iterator<Item = RowPrint>) {
        let mut old_repeats = RepeatCounter::default();
        let mut new_repeats = RepeatCounter::default();
        let mut old = old.inspect(|row| old_repeats.see(row)).peekable();
        let order = |row: &RowPrint| (row.key(), row.content);
        for row in new {
            new_repeats.see(&row);
            while let Some(passed) = old.next_if(|old| order(old) < order(&row)) {
                self.mark(Side::Old, &passed);
            }
            if old.next_if(|old| order(old) == order(&row)).is_none() {
                self.mark(Side::New, &row);
            }
        }
        for row in old {
            self.mark(Side::Old, &row);
        }
        self.repeats[Side::Old as usize].fetch_add(old_repeats.count, Ordering::Relaxed);
        self.repeats[Side::New as usize].fetch_add(new_repeats.count, Ordering::Relaxed);
    }
}

/// Counts the rows that have the key of the row before.
#[derive(Default)]
struct RepeatCounter {
    last_key: Option<(u64, u32)>,
    count: u64,
}

impl RepeatCounter {
    #[inline]
    fn see(&mut self, row: &RowPrint) {
        let key = Some(row.key());
        self.count += u64::from(self.last_key == key);
        self.last_key = key;
    }
}
