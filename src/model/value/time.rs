//! Dates and timestamps in text.
//!
//! Written by hand because typing tries every cell, must learn how each is spelled, and meets
//! years outside the range of calendar libraries.

use std::fmt::Write;

use super::LogicalType;

pub(crate) const NANOS_PER_SECOND: i64 = 1_000_000_000;
pub(crate) const SECONDS_PER_DAY: i64 = 86_400;

/// The calendar repeats in eras of 400 years.
const DAYS_PER_ERA: i64 = 146_097;
/// From 1 March of the year 0.
const DAYS_BEFORE_1970: i64 = 719_468;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
/// Two-digit years from here on are in the 1900s, as in POSIX.
const CENTURY_PIVOT: u32 = 69;

/// Which of day and month comes first in a date such as `03/01/2025`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum DateOrder {
    /// 3 January.
    DayFirst,
    /// 1 March.
    MonthFirst,
}

/// How a date is laid out, apart from the order of a numeric day and month.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pattern {
    YearFirst { separator: u8 },
    YearLast { separator: u8, short_year: bool },
    DayThenName { short_year: bool },
    NameThenDay { short_year: bool },
}

impl Pattern {
    pub const ISO: Self = Self::YearFirst { separator: b'-' };

    pub fn has_short_year(self) -> bool {
        matches!(
            self,
            Self::YearLast { short_year: true, .. }
                | Self::DayThenName { short_year: true }
                | Self::NameThenDay { short_year: true }
        )
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Spelling {
    pub pattern: Pattern,
    pub order: DateOrder,
}

/// A date as written. Whether it exists depends on the order: see [`Written::seconds`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Written {
    pub pattern: Pattern,
    year: u32,
    /// Month and day; for `YearLast`, the two numbers as they stand.
    pub pair: (u32, u32),
    pub clock: Option<Clock>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Clock {
    /// Since midnight, less the zone's offset.
    seconds: i64,
    pub nanos: u32,
    pub zoned: bool,
    /// It follows the date after a `T`, and not after a space.
    pub follows_t: bool,
}

impl Written {
    /// Whole seconds since 1970, if there is such a day.
    #[inline]
    pub fn seconds(&self, order: DateOrder) -> Option<i64> {
        let (month, day) = match (self.pattern, order) {
            (Pattern::YearLast { .. }, DateOrder::DayFirst) => (self.pair.1, self.pair.0),
            _ => self.pair,
        };
        Some(days_since_1970(self.year, month, day)? * SECONDS_PER_DAY + self.clock.map_or(0, |clock| clock.seconds))
    }

    pub fn nanos(&self) -> u32 {
        self.clock.map_or(0, |clock| clock.nanos)
    }

    pub fn is_zoned(&self) -> bool {
        self.clock.is_some_and(|clock| clock.zoned)
    }
}

/// Reads a date, with or without a time of day. ISO 8601 is by far the commonest, and is matched by place.
#[inline(always)]
pub(crate) fn parse(text: &[u8]) -> Option<Written> {
    #[inline]
    fn two(tens: u8, units: u8) -> Option<u32> {
        let (tens, units) = (tens.wrapping_sub(b'0'), units.wrapping_sub(b'0'));
        if tens < 10 && units < 10 { Some(u32::from(tens) * 10 + u32::from(units)) } else { None }
    }
    let [c0, c1, y0, y1, b'-', m0, m1, b'-', d0, d1, ref rest @ ..] = *text else {
        return Cursor { rest: text }.date();
    };
    let (Some(century), Some(year), Some(month), Some(day)) = (two(c0, c1), two(y0, y1), two(m0, m1), two(d0, d1))
    else {
        return Cursor { rest: text }.date();
    };
    let clock = match *rest {
        [separator @ (b' ' | b'T'), h0, h1, b':', m0, m1, b':', s0, s1] => {
            let seconds = seconds_of_day(two(h0, h1)?, two(m0, m1)?, two(s0, s1)?)?;
            Some(Clock { seconds, nanos: 0, zoned: false, follows_t: separator == b'T' })
        }
        _ => Cursor { rest }.clock()?,
    };
    Some(Written { pattern: Pattern::ISO, year: century * 100 + year, pair: (month, day), clock })
}

/// Reads an ISO date as PostgreSQL writes those outside the years 1 to 9999: `12345-06-07` or `0044-03-15 BC`.
///
/// Gives the same day of a year that [`parse`] knows, and the seconds from that to the real one.
#[cold]
pub(crate) fn parse_distant(text: &[u8]) -> Option<(Written, i64)> {
    let text = std::str::from_utf8(text).ok()?;
    let before_christ = text.strip_suffix(" BC");
    let (year, rest) = before_christ.unwrap_or(text).split_once('-')?;
    let year = i64::from(year.parse::<u32>().ok()?);
    // 1 BC is the year 0.
    let year = if before_christ.is_some() { 1 - year } else { year };
    let written = parse(format!("{:04}-{rest}", year.rem_euclid(400)).as_bytes())?;
    Some((written, year.div_euclid(400) * DAYS_PER_ERA * SECONDS_PER_DAY))
}

#[inline]
fn seconds_of_day(hour: u32, minute: u32, second: u32) -> Option<i64> {
    if hour < 24 && minute < 60 && second < 60 { Some(i64::from(hour * 3600 + minute * 60 + second)) } else { None }
}

/// Reads the spellings that [`parse`] has no short cut for.
struct Cursor<'a> {
    rest: &'a [u8],
}

impl Cursor<'_> {
    fn date(mut self) -> Option<Written> {
        let (pattern, year, pair) = if let Some(month) = self.month() {
            self.punctuation()?;
            let day = self.number(1, 2)?;
            self.punctuation()?;
            let (year, short_year) = self.year()?;
            (Pattern::NameThenDay { short_year }, year, (month, day))
        } else {
            let (first, first_width) = self.digits(1, 4)?;
            let (&separator, after_separator) = self.rest.split_first()?;
            self.punctuation()?;
            if let Some(month) = self.month() {
                self.punctuation()?;
                let (year, short_year) = self.year().filter(|_| first_width <= 2)?;
                (Pattern::DayThenName { short_year }, year, (month, first))
            } else {
                self.rest = after_separator;
                let (second, second_width) = self.digits(1, 2)?;
                if !matches!(separator, b'-' | b'/' | b'.') || !self.eat(&[separator]) || first_width == 3 {
                    return None;
                }
                if first_width == 4 {
                    (Pattern::YearFirst { separator }, first, (second, self.number(1, 2)?))
                } else {
                    let (year, short_year) = self.year()?;
                    // `1.2.10` is a version number.
                    if short_year && separator != b'/' && first_width + second_width < 4 {
                        return None;
                    }
                    (Pattern::YearLast { separator, short_year }, year, (first, second))
                }
            }
        };
        Some(Written { pattern, year, pair, clock: self.clock()? })
    }

    /// What follows a date: nothing, or a time of day that ends the text.
    fn clock(mut self) -> Option<Option<Clock>> {
        if self.rest.is_empty() {
            return Some(None);
        }
        let follows_t = self.eat(b"T");
        if !(follows_t || self.eat(b" ") || self.eat(b", ")) {
            return None;
        }
        let mut hour = self.number(1, 2)?;
        if !self.eat(b":") {
            return None;
        }
        let minute = self.number(2, 2)?;
        let second = if self.eat(b":") { self.number(2, 2)? } else { 0 };
        let nanos = if self.eat(b".") || self.eat(b",") {
            let (fraction, width) = self.digits(1, 9)?;
            fraction * 10u32.pow(9 - width as u32)
        } else {
            0
        };
        self.eat(b" ");
        let afternoon = self.eat(b"PM");
        if afternoon || self.eat(b"AM") {
            if !(1..=12).contains(&hour) {
                return None;
            }
            hour = hour % 12 + if afternoon { 12 } else { 0 };
            self.eat(b" ");
        }
        let offset = if self.rest.is_empty() { None } else { Some(self.zone()?) };
        let seconds = seconds_of_day(hour, minute, second)? - offset.unwrap_or(0);
        if self.rest.is_empty() {
            Some(Some(Clock { seconds, nanos, zoned: offset.is_some(), follows_t }))
        } else {
            None
        }
    }

    /// The seconds that a zone is ahead of UTC.
    fn zone(&mut self) -> Option<i64> {
        if self.eat(b"Z") || ((self.eat(b"UTC") || self.eat(b"GMT")) && self.rest.is_empty()) {
            return Some(0);
        }
        let sign = if self.eat(b"-") {
            -1
        } else if self.eat(b"+") {
            1
        } else {
            return None;
        };
        let hour = self.number(2, 2)?;
        let mut next = || {
            if self.rest.is_empty() {
                return Some(0);
            }
            self.eat(b":");
            self.number(2, 2)
        };
        Some(sign * seconds_of_day(hour, next()?, next()?)?)
    }

    /// Passes over `word`, in any case, if it comes next.
    fn eat(&mut self, word: &[u8]) -> bool {
        let found = self.rest.get(..word.len()).is_some_and(|head| head.eq_ignore_ascii_case(word));
        if found {
            self.rest = &self.rest[word.len()..];
        }
        found
    }

    fn punctuation(&mut self) -> Option<()> {
        let length = self.rest.iter().take(2).take_while(|byte| b" ,.-/".contains(byte)).count();
        self.rest = &self.rest[length..];
        if length > 0 { Some(()) } else { None }
    }

    /// The value of `fewest` to `most` digits.
    fn number(&mut self, fewest: usize, most: usize) -> Option<u32> {
        let (value, _width) = self.digits(fewest, most)?;
        Some(value)
    }

    /// The value and the count of `fewest` to `most` digits.
    fn digits(&mut self, fewest: usize, most: usize) -> Option<(u32, usize)> {
        let width = self.rest.iter().take(most).take_while(|byte| byte.is_ascii_digit()).count();
        let (digits, rest) = self.rest.split_at(width);
        self.rest = rest;
        if width < fewest {
            return None;
        }
        let value = digits.iter().fold(0, |value, digit| value * 10 + u32::from(digit - b'0'));
        Some((value, width))
    }

    /// The year, and whether it had only two digits.
    fn year(&mut self) -> Option<(u32, bool)> {
        match self.digits(2, 4)? {
            (year, 4) => Some((year, false)),
            (year, 2) => Some((year + if year >= CENTURY_PIVOT { 1900 } else { 2000 }, true)),
            _ => None,
        }
    }

    fn month(&mut self) -> Option<u32> {
        let length = self.rest.iter().take(10).take_while(|byte| byte.is_ascii_alphabetic()).count();
        let (word, rest) = self.rest.split_at(length);
        let index = MONTHS.iter().position(|name| {
            (length == 3 || length == name.len() || (length == 4 && *name == "september"))
                && name.as_bytes().get(..length).is_some_and(|head| head.eq_ignore_ascii_case(word))
        })?;
        self.rest = rest;
        Some(index as u32 + 1)
    }
}

/// Counts in years that start in March, so that the leap day comes last.
#[inline]
fn days_since_1970(year: u32, month: u32, day: u32) -> Option<i64> {
    const LONGEST: [u32; 13] = [0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    let is_leap = || year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
    // 29 February is one test, as a test for the month alone would often be guessed wrong.
    if day == 0 || day > *LONGEST.get(month as usize)? || (month * 100 + day == 229 && !is_leap()) {
        return None;
    }
    // An era is added and taken off again, so that the year 0 does not go below zero.
    let year = year + 400 - u32::from(month <= 2);
    let day_of_year = (153 * ((month + 9) % 12) + 2) / 5 + day - 1;
    Some(i64::from(year * 365 + year / 4 - year / 100 + year / 400 + day_of_year) - DAYS_BEFORE_1970 - DAYS_PER_ERA)
}

/// The day since 1970 on which a month begins, in any year. The calendar repeats every 400.
pub(crate) fn first_day_of(year: i64, month: i64) -> i64 {
    days_since_1970(year.rem_euclid(400) as u32, month as u32, 1).unwrap_or(0) + year.div_euclid(400) * DAYS_PER_ERA
}

/// The year, month and day, by Howard Hinnant's `civil_from_days`.
pub(crate) fn civil_date(days_since_1970: i64) -> (i64, i64, i64) {
    let days = days_since_1970 + DAYS_BEFORE_1970;
    let era = days.div_euclid(DAYS_PER_ERA);
    let day_of_era = days.rem_euclid(DAYS_PER_ERA);
    let year_of_era = (day_of_era - day_of_era / 1460 + day_of_era / 36_524 - day_of_era / 146_096) / 365;
    let day_of_year = day_of_era - (365 * year_of_era + year_of_era / 4 - year_of_era / 100);
    let march_month = (5 * day_of_year + 2) / 153;
    let month = (march_month + 2) % 12 + 1;
    (era * 400 + year_of_era + i64::from(month <= 2), month, day_of_year - (153 * march_month + 2) / 5 + 1)
}

/// An instant in ISO 8601: a date alone for a date, and UTC for a zoned timestamp.
pub(crate) fn spell(nanos: i128, logical: &LogicalType) -> String {
    let nanos_per_day = i128::from(SECONDS_PER_DAY * NANOS_PER_SECOND);
    let (year, month, day) = civil_date(nanos.div_euclid(nanos_per_day) as i64);
    let mut text = format!("{year:04}-{month:02}-{day:02}");
    if let LogicalType::Timestamp { zone } = logical {
        let suffix = if zone.is_some() { "Z" } else { "" };
        let _ = write!(text, " {}{suffix}", spell_clock(nanos.rem_euclid(nanos_per_day)));
    }
    text
}

/// A time of day or a duration, as `HH:MM:SS` with whatever fraction it has.
pub(crate) fn spell_clock(nanos: i128) -> String {
    let per_second = NANOS_PER_SECOND as u128;
    let seconds = nanos.unsigned_abs() / per_second;
    let fraction = nanos.unsigned_abs() % per_second;
    let sign = if nanos < 0 { "-" } else { "" };
    let text = format!("{sign}{:02}:{:02}:{:02}.{fraction:09}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(text: &str) -> Option<i64> {
        parse(text.as_bytes())?.seconds(DateOrder::DayFirst)
    }

    #[test]
    fn spellings_of_one_day_agree() {
        for text in
            ["2024/2/29", "29.02.2024", "29/2/24", "29 Feb 2024", "29-FEB-24", "February 29, 2024", "29. Feb. 2024"]
        {
            assert_eq!(read(text), Some(1_709_164_800), "{text}");
        }
    }

    #[test]
    /// The seconds that a zone is ahead of UTC.
    fn zones_and_clocks_give_instants() {
        for text in [
            "2024-02-29T13:30:00Z",
            "2024-02-29 15:30+02:00",
            "2024-02-29T08:00:00.000-0530",
            "2024-02-29 13:30:00 UTC",
            "29/02/2024 1:30 PM",
        ] {
            assert_eq!(read(text), Some(1_709_213_400), "{text}");
        }
    }

    #[test]
    fn near_misses_are_not_dates() {
        for text in [
            "2023-02-29",
            "2024-13-01",
            "1.2.10",
            "2024-01",
            "2024-01-01 25:00",
            "2024-01-01x",
            "Marsh 1, 2024",
            "10.0.0.1",
        ] {
            assert_eq!(read(text), None, "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(2000))]

        #[test]
        fn the_calendar_agrees_with_jiff(seconds in -62_135_596_800..253_402_000_000i64) {
            let text = jiff::Timestamp::from_second(seconds).unwrap().to_string();
            prop_assert_eq!(read(&text), Some(seconds));
            let spelled = spell(i128::from(seconds) * 1_000_000_000, &LogicalType::timestamp(Some("UTC")));
            prop_assert_eq!(spelled, text.replace('T', " "));
        }
    }
}
