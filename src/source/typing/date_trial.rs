//! Tries a column's cells as dates, and records what their order, zone and unit depend on.

use bitflags::bitflags;

use super::trial::{Example, Position, Trial};
use crate::model::ClockSeparator;
use crate::model::value::time::{self, DateOrder, NANOS_PER_SECOND, Pattern, SECONDS_PER_DAY, Written};

bitflags! {
    /// Each holds for a column if it does for any of its cells.
    #[derive(Debug, Clone, Copy)]
    pub(super) struct DateClues: u16 {
        /// It is no date with the day first.
        const NOT_DAY_FIRST = 1;
        /// It is no date with the month first.
        const NOT_MONTH_FIRST = 1 << 1;
        /// The two orders do not give the same date.
        const ORDER_MATTERS = 1 << 2;
        /// The first of its two numbers is not 1.
        const FIRST_IS_NOT_ONE = 1 << 3;
        /// It has a time of day with a zone.
        const ZONED = 1 << 4;
        /// It has a time of day without one.
        const NAIVE = 1 << 5;
        const FINER_THAN_MICROS = 1 << 6;
        const FINER_THAN_100_NANOS = 1 << 7;
        /// In nanoseconds since 1970 it may not fit 64 bits.
        const BEYOND_NANOS_RANGE = 1 << 8;
        const CLOCK_AFTER_T = 1 << 9;
        const CLOCK_AFTER_SPACE = 1 << 10;
    }
}

impl DateClues {
    /// `None` if it is no date in either order.
    fn of(written: &Written) -> Option<Self> {
        let day_first = written.seconds(DateOrder::DayFirst);
        let month_first = written.seconds(DateOrder::MonthFirst);
        // The other order can move a date by up to a year.
        let farthest_seconds = day_first.or(month_first)?.abs() + 366 * SECONDS_PER_DAY;
        let mut clues = Self::empty();
        clues.set(Self::NOT_DAY_FIRST, day_first.is_none());
        clues.set(Self::NOT_MONTH_FIRST, month_first.is_none());
        clues.set(Self::ORDER_MATTERS, day_first != month_first);
        clues.set(Self::FIRST_IS_NOT_ONE, written.pair.0 != 1);
        clues.set(Self::ZONED, written.is_zoned());
        clues.set(Self::NAIVE, written.clock.is_some() && !written.is_zoned());
        clues.set(Self::FINER_THAN_MICROS, !written.nanos().is_multiple_of(1000));
        clues.set(Self::FINER_THAN_100_NANOS, !written.nanos().is_multiple_of(100));
        clues.set(Self::BEYOND_NANOS_RANGE, farthest_seconds.checked_mul(NANOS_PER_SECOND).is_none());
        if let Some(clock) = written.clock {
            clues.insert(if clock.follows_t { Self::CLOCK_AFTER_T } else { Self::CLOCK_AFTER_SPACE });
        }
        Some(clues)
    }

    /// Whether no one type holds all the cells, though each is a date.
    pub fn conflict(self) -> bool {
        self.contains(Self::NOT_DAY_FIRST | Self::NOT_MONTH_FIRST)
            || self.contains(Self::ZONED | Self::NAIVE)
            || self.contains(Self::FINER_THAN_100_NANOS | Self::BEYOND_NANOS_RANGE)
    }

    /// The order that the cells leave, where they rule out just one.
    pub fn proven_order(self) -> Option<DateOrder> {
        match (self.contains(Self::NOT_MONTH_FIRST), self.contains(Self::NOT_DAY_FIRST)) {
            (true, false) => Some(DateOrder::DayFirst),
            (false, true) => Some(DateOrder::MonthFirst),
            _ => None,
        }
    }

    /// `None` if no cell has a time of day.
    pub fn clock_separator(self) -> Option<ClockSeparator> {
        match (self.contains(Self::CLOCK_AFTER_T), self.contains(Self::CLOCK_AFTER_SPACE)) {
            (true, true) => Some(ClockSeparator::Mixed),
            (true, false) => Some(ClockSeparator::T),
            (false, true) => Some(ClockSeparator::Space),
            (false, false) => None,
        }
    }

    /// The coarsest unit that loses no digit. A coarser one reaches more years.
    pub fn nanos_per_tick(self) -> i64 {
        if self.contains(Self::FINER_THAN_100_NANOS) {
            1
        } else if self.contains(Self::FINER_THAN_MICROS) {
            100
        } else {
            1000
        }
    }
}

/// The cells that are dates of one pattern.
#[derive(Debug, Clone)]
pub(super) struct Dates {
    pub pattern: Pattern,
    pub count: u64,
    pub first: Example,
    pub clues: DateClues,
}

#[derive(Debug, Clone, Default)]
pub(super) struct DateTrial {
    pub trial: Trial,
    pub by_pattern: Vec<Dates>,
}

impl DateTrial {
    pub fn observe(&mut self, cell: &[u8], position: Position) {
        let date = time::parse(cell).and_then(|written| Some((written.pattern, DateClues::of(&written)?)));
        self.trial.record(date.is_some(), position, cell);
        let Some((pattern, clues)) = date else { return };
        match self.by_pattern.iter_mut().find(|known| known.pattern == pattern) {
            Some(known) => {
                known.count += 1;
                known.clues |= clues;
            }
            None => self.by_pattern.push(Dates { pattern, count: 1, first: Example::new(position, cell), clues }),
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.trial.merge(other.trial);
        for dates in other.by_pattern {
            match self.by_pattern.iter_mut().find(|known| known.pattern == dates.pattern) {
                Some(known) => {
                    known.count += dates.count;
                    known.clues |= dates.clues;
                    if dates.first < known.first {
                        known.first = dates.first;
                    }
                }
                None => self.by_pattern.push(dates),
            }
        }
    }
}
