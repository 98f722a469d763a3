//! The one definition of which rows cancel, for every engine.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::model::Side;

/// What is kept of a row while rows are matched.
///
/// Every key meets every other, so it has 96 bits: among a billion rows, the chance that any two
/// collide is below 1 in 10^11. Contents meet only under one key, so 64 bits do as well.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct RowPrint {
    pub key_high: u64,
    pub key_low: u32,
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
    slots: [Vec<AtomicU64>; 2],
    repeats: [AtomicU64; 2],
}

impl Unmatched {
    pub fn new(slots: [u64; 2]) -> Self {
        Self {
            slots: slots.map(|count| (0..count.div_ceil(64)).map(|_| AtomicU64::new(0)).collect()),
            repeats: Default::default(),
        }
    }

    #[inline]
    pub(super) fn mark(&self, side: Side, row: &RowPrint) {
        self.slots[side as usize][row.slot as usize / 64].fetch_or(1 << (row.slot % 64), Ordering::Relaxed);
    }

    #[inline]
    pub fn contains(&self, side: Side, slot: u32) -> bool {
        self.slots[side as usize][slot as usize / 64].load(Ordering::Relaxed) >> (slot % 64) & 1 == 1
    }

    pub fn count(&self, side: Side) -> u64 {
        self.slots[side as usize].iter().map(|word| u64::from(word.load(Ordering::Relaxed).count_ones())).sum()
    }

    pub fn repeats(&self, side: Side) -> u64 {
        self.repeats[side as usize].load(Ordering::Relaxed)
    }

    /// Walks both sides, each in rising order. All the rows of one key must come in one call.
    pub(super) fn cancel_sorted(&self, old: impl Iterator<Item = RowPrint>, new: impl Iterator<Item = RowPrint>) {
        let mut repeats = [0; 2];
        let counting = |repeats: &'_ mut u64, last: &mut Option<(u64, u32)>, row: &RowPrint| {
            *repeats += u64::from(last.replace(row.key()) == Some(row.key()))
        };
        let [old_repeats, new_repeats] = &mut repeats;
        let (mut last_old, mut last_new) = (None, None);
        let mut old = old.inspect(|row| counting(old_repeats, &mut last_old, row)).peekable();
        let order = |row: &RowPrint| (row.key(), row.content);
        for row in new.inspect(|row| counting(new_repeats, &mut last_new, row)) {
            while let Some(passed) = old.next_if(|old| order(old) < order(&row)) {
                self.mark(Side::Old, &passed);
            }
            if old.next_if(|old| order(old) == order(&row)).is_none() {
                self.mark(Side::New, &row);
            }
        }
        old.for_each(|row| self.mark(Side::Old, &row));
        for (total, found) in self.repeats.iter().zip(repeats) {
            total.fetch_add(found, Ordering::Relaxed);
        }
    }
}
