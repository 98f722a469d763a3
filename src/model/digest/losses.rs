//! The periods that are gone from the middle of the past.
//!
//! A stretch knows how many periods it had, but not which. So a loss is named by the stretches that it
//! lies in, unless one hole in the new version stands out as its place.

use super::calendar::Calendar;
use super::overlap::Overlap;
use super::stretch::{Digest, Stretch};
use crate::model::thresholds::MIN_ROWS_PER_SERIES;
use crate::model::{Gap, PeriodSpan};

/// A hole stands out if it is this many times as wide as any other near it, such as a weekend.
const OUTSTANDING_WIDTH: f64 = 1.5;

pub(super) struct Losses<'a> {
    old: &'a Digest,
    calendar: &'a Calendar<'a>,
    /// In rising order.
    losses: Vec<Loss>,
}

/// At least so many periods and rows are gone from `first` to `last`.
struct Loss {
    first: i64,
    last: i64,
    periods: u64,
    rows: u64,
    /// The new version has no row there.
    is_hole: bool,
}

impl<'a> Losses<'a> {
    pub fn new(old: &'a Digest, new: &Digest, overlaps: &[Overlap], calendar: &'a Calendar<'a>) -> Self {
        let has_lost = |overlap: &Overlap| {
            overlap.removed_periods() > 0 && overlap.first >= new.first() && overlap.last <= new.last()
        };
        // Periods that only the new version has do not end a run.
        let runs = overlaps.split(|overlap| !has_lost(overlap) && overlap.old.rows > 0);
        let losses = runs.filter_map(Loss::of_run).map(|loss| loss.narrowed(new, calendar));
        Self { old, calendar, losses: losses.collect() }
    }

    /// `removed` counts all the rows that are gone.
    pub fn longest_gap(&self, removed: u64) -> Option<Gap> {
        let hole = self.losses.iter().filter(|loss| loss.is_hole).max_by_key(|loss| loss.rows)?;
        let old = self.old.totals();
        let removed_share = removed as f64 / old.rows as f64;
        let p_value = old.periods as f64 * removed_share.powf(hole.rows as f64);
        Some(Gap {
            is_estimated: false,
            span: self.calendar.span(hole.first, hole.last, hole.periods),
            rows: hole.rows,
            p_value,
        })
    }

    /// Where a period is an event or two, a removed row is a lost period, and that says nothing.
    pub fn lost_periods(&self) -> Option<PeriodSpan> {
        let old = self.old.totals();
        let fewest_rows = if old.rows == old.periods { 1 } else { MIN_ROWS_PER_SERIES as u64 };
        let losses: Vec<&Loss> = self.losses.iter().filter(|loss| loss.rows >= loss.periods * fewest_rows).collect();
        let periods = losses.iter().map(|loss| loss.periods).sum();
        Some(self.calendar.span(losses.first()?.first, losses.last()?.last, periods))
    }
}

impl Loss {
    fn of_run(run: &[Overlap]) -> Option<Self> {
        let shrunk: Vec<&Overlap> = run.iter().filter(|overlap| overlap.removed_periods() > 0).collect();
        Some(Self {
            first: shrunk.first()?.first,
            last: shrunk.last()?.last,
            periods: shrunk.iter().map(|overlap| overlap.removed_periods()).sum(),
            rows: shrunk.iter().map(|overlap| overlap.removed()).sum(),
            is_hole: shrunk.iter().all(|overlap| overlap.new.rows == 0),
        })
    }

    /// Narrows it to the widest hole that it touches, if that stands out and has room for every lost period.
    fn narrowed(self, new: &Digest, calendar: &Calendar<'_>) -> Self {
        let width = |sides: &[Stretch]| calendar.room(sides[0].last, sides[1].first) - 1;
        let is_touched = |sides: &&[Stretch]| sides[1].first > self.first && sides[0].last < self.last;
        let mut holes: Vec<&[Stretch]> = new.stretches.windows(2).filter(is_touched).collect();
        holes.sort_by_key(|sides| width(sides));
        let Some(widest) = holes.pop() else { return self };
        // Stored stretches hide the holes within them, which may be as wide as any other.
        if new.stretches.iter().any(|stretch| stretch.totals.periods > 1) {
            holes = new.stretches.windows(2).filter(|sides| sides[0] != widest[0]).collect();
        }
        let stands_out = holes.iter().all(|other| width(widest) as f64 >= OUTSTANDING_WIDTH * width(other) as f64);
        let first = self.first.max(calendar.next(widest[0].last));
        let last = self.last.min(calendar.previous(widest[1].first));
        if stands_out && calendar.room(first, last) >= self.periods {
            Self { first, last, is_hole: true, ..self }
        } else {
            self
        }
    }
}
