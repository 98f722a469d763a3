//! Where in time rows came and went, as far as two digests show.
//!
//! Counts of periods are exact. Where a span ends inside a stretch, its end is the period beside
//! the nearest one that is known, and the data need not have had that period.

use super::calendar::Calendar;
use super::losses::Losses;
use super::overlap::Overlap;
use super::stretch::Digest;
use crate::model::thresholds::DROPPED_SHARE;
use crate::model::{PeriodSpan, Periods, RowCounts};

pub(super) struct Timeline<'a> {
    old: &'a Digest,
    new: &'a Digest,
    overlaps: &'a [Overlap],
    counts: RowCounts,
    calendar: Calendar<'a>,
}

impl<'a> Timeline<'a> {
    pub fn new(old: &'a Digest, new: &'a Digest, overlaps: &'a [Overlap], counts: RowCounts) -> Self {
        Self { old, new, overlaps, counts, calendar: Calendar::new(old, new) }
    }

    pub fn periods(&self) -> Periods {
        let losses = Losses::new(self.old, self.new, self.overlaps, &self.calendar);
        let within_old = |overlap: &&Overlap| overlap.first >= self.old.first() && overlap.last <= self.old.last();
        Periods {
            column: self.new.column.clone(),
            added: self.added(),
            has_backfill: self.overlaps.iter().any(|overlap| overlap.last < self.old.last() && overlap.added() > 0),
            dropped: self.dropped(),
            gap: losses.longest_gap(self.counts.removed),
            lost: losses.lost_periods(),
            old_periods: self.old.totals().periods,
            filled_periods: self.overlaps.iter().filter(within_old).map(Overlap::added_periods).sum(),
            lost_series: Vec::new(),
        }
    }

    fn added(&self) -> Option<PeriodSpan> {
        let end = self.old.last();
        let latest = &self.overlaps[self.overlaps.partition_point(|overlap| overlap.last < end)..];
        if latest.iter().map(Overlap::added).sum::<u64>() * 2 <= self.counts.added || self.new.last() < end {
            return None;
        }
        let last = self.new.last();
        let periods = latest.iter().filter(|overlap| overlap.last > end).map(Overlap::added_periods).sum();
        let seam = latest.first()?;
        let was_filling_up = seam.added() > 0 && (seam.last == end || seam.added_periods() == 0);
        if was_filling_up {
            return Some(self.calendar.span(end, last, periods + 1));
        }
        let following = self.new.stretches.iter().find(|stretch| stretch.last > end)?;
        let first = if following.first > end {
            following.first
        } else if seam.added_periods() == 1 {
            following.last
        } else {
            self.calendar.next(end)
        };
        Some(self.calendar.span(first, last, periods))
    }

    fn dropped(&self) -> Option<PeriodSpan> {
        let start = self.new.first();
        let oldest = &self.overlaps[..self.overlaps.partition_point(|overlap| overlap.first <= start)];
        let rows: u64 = oldest.iter().map(Overlap::removed).sum();
        if rows == 0 || (rows as f64) < DROPPED_SHARE * self.counts.removed as f64 {
            return None;
        }
        let first = self.old.first();
        let periods = oldest.iter().filter(|overlap| overlap.first < start).map(Overlap::removed_periods).sum();
        let seam = oldest.last()?;
        let Some(preceding) = self.old.stretches.iter().rfind(|stretch| stretch.first < start) else {
            // A window that is cut by the hour can move within its first day.
            let has_lost_only_rows =
                first == start && seam.removed_periods() == 0 && seam.new.copies == seam.old.copies;
            return if has_lost_only_rows { Some(self.calendar.span(first, first, 1)) } else { None };
        };
        let last = if preceding.last < start {
            preceding.last
        } else if seam.removed_periods() == 1 {
            preceding.first
        } else {
            self.calendar.previous(start)
        };
        Some(self.calendar.span(first, last, periods))
    }
}
