//! Lays two digests side by side, at the finest cuts that split no stretch of either.

use super::stretch::{Digest, Stretch, Totals};
use crate::model::Side;

/// The same range of periods in both versions. One of them may have no rows in it.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Overlap {
    pub first: i64,
    pub last: i64,
    pub old: Totals,
    pub new: Totals,
}

impl Overlap {
    /// Rows are told apart by their number alone, so one that replaces another counts as kept.
    pub fn kept(&self) -> u64 {
        self.old.rows.min(self.new.rows)
    }

    pub fn added(&self) -> u64 {
        self.new.rows - self.kept()
    }

    pub fn removed(&self) -> u64 {
        self.old.rows - self.kept()
    }

    pub fn added_copies(&self) -> u64 {
        self.new.copies.saturating_sub(self.old.copies).min(self.added())
    }

    /// Copies count only where their originals may have stayed.
    pub fn removed_copies(&self) -> u64 {
        self.old.copies.saturating_sub(self.new.copies).min(self.removed()).min(self.kept())
    }

    pub fn added_periods(&self) -> u64 {
        self.new.periods.saturating_sub(self.old.periods)
    }

    pub fn removed_periods(&self) -> u64 {
        self.old.periods.saturating_sub(self.new.periods)
    }

    /// Whether both versions have the same rows here, though one may have each of them twice.
    pub fn is_proven(&self) -> bool {
        let repeats = |whole: Totals, part: Totals, times: u64| {
            whole.rows == part.rows * times && whole.fingerprint == part.fingerprint.wrapping_mul(times)
        };
        repeats(self.new, self.old, 1) || repeats(self.new, self.old, 2) || repeats(self.old, self.new, 2)
    }

    pub fn has_same_counts(&self) -> bool {
        self.old.rows == self.new.rows && self.old.periods == self.new.periods
    }

    pub fn contains(&self, period: i64) -> bool {
        (self.first..=self.last).contains(&period)
    }
}

/// In rising order. Every stretch is in exactly one.
pub(super) fn overlaps(old: &Digest, new: &Digest) -> Vec<Overlap> {
    let mut stretches: Vec<(Side, &Stretch)> = old.stretches.iter().map(|stretch| (Side::Old, stretch)).collect();
    stretches.extend(new.stretches.iter().map(|stretch| (Side::New, stretch)));
    stretches.sort_by_key(|(_, stretch)| stretch.first);

    let mut overlaps: Vec<Overlap> = Vec::new();
    for (side, stretch) in stretches {
        let mut overlap = match overlaps.pop_if(|open| open.contains(stretch.first)) {
            Some(open) => Overlap { last: open.last.max(stretch.last), ..open },
            None => Overlap { first: stretch.first, last: stretch.last, ..Overlap::default() },
        };
        match side {
            Side::Old => overlap.old.add(stretch.totals),
            Side::New => overlap.new.add(stretch.totals),
        }
        overlaps.push(overlap);
    }
    overlaps
}
