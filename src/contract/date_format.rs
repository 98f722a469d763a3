//! How a standard contract says that dates are written: a pattern of the JDK's `DateTimeFormatter`, such as `dd/MM/yyyy`.
//!
//! `strptime` will not do, since it takes `3/4/25` for that pattern too. Names of months and days are English.

use std::fmt;

use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;

use crate::model::value::time::NANOS_PER_SECOND;
use crate::text::quoted;

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
const WEEKDAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
const HALVES: [&str; 2] = ["AM", "PM"];

#[derive(Debug, Clone)]
pub(super) struct DateFormat {
    pattern: String,
    parts: Vec<Part>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Unit {
    Year,
    /// Of the years 2000 to 2099.
    ShortYear,
    Month,
    Day,
    Weekday,
    Hour,
    /// From 1 to 12.
    ClockHour,
    HalfOfDay,
    Minute,
    Second,
    Nanosecond,
    OffsetSeconds,
}

/// What a text gave for each [`Unit`].
#[derive(Default)]
struct Readings([Option<i32>; Unit::OffsetSeconds as usize + 1]);

#[derive(Debug, Clone, PartialEq)]
enum Part {
    Text(char),
    Digits {
        unit: Unit,
        least: usize,
        most: usize,
    },
    /// The first name counts as 1. A short one has three letters.
    Name {
        unit: Unit,
        names: &'static [&'static str],
        is_short: bool,
    },
    Offset {
        has_colon: bool,
        needs_minutes: bool,
        takes_z: bool,
    },
}

impl DateFormat {
    /// `None` for a pattern with a part that is not read here, or one that gives no date.
    pub fn new(pattern: &str) -> Option<Self> {
        let mut parts = Vec::new();
        let mut is_quoted = false;
        let mut letters = pattern.chars().peekable();
        while let Some(letter) = letters.next() {
            match letter {
                '\'' if letters.next_if_eq(&'\'').is_some() => parts.push(Part::Text('\'')),
                '\'' => is_quoted = !is_quoted,
                // The standard's own examples leave the T unquoted.
                _ if is_quoted || letter == 'T' => parts.push(Part::Text(letter)),
                '[' | ']' | '{' | '}' | '#' => return None,
                _ if letter.is_ascii_alphabetic() => {
                    let count = 1 + std::iter::from_fn(|| letters.next_if_eq(&letter)).count();
                    parts.push(Part::of(letter, count)?);
                }
                _ => parts.push(Part::Text(letter)),
            }
        }
        let has = |unit| parts.iter().any(|part| part.unit() == Some(unit));
        let gives_a_date = (has(Unit::Year) || has(Unit::ShortYear))
            && (has(Unit::Month) || !has(Unit::Day))
            && (has(Unit::Day) || !has(Unit::Weekday))
            && has(Unit::ClockHour) == has(Unit::HalfOfDay);
        // In `dMyyyy`, nothing tells where the day ends.
        let runs_together = parts
            .windows(2)
            .any(|pair| matches!(pair, [Part::Digits { least, most, .. }, Part::Digits { .. }] if least < most));
        if is_quoted || runs_together || !gives_a_date {
            return None;
        }
        Some(Self { pattern: pattern.into(), parts })
    }

    /// Nanoseconds since 1970, if all of `text` is a real time in this format. One without an offset is taken as UTC.
    pub fn parse(&self, mut text: &[u8]) -> Option<i128> {
        let mut readings = Readings::default();
        for part in &self.parts {
            let value = part.take(&mut text)?;
            if let Some(unit) = part.unit() {
                readings.0[unit as usize] = Some(value);
            }
        }
        if text.is_empty() { readings.instant() } else { None }
    }
}

impl Part {
    /// What a run of `count` of one letter stands for.
    fn of(letter: char, count: usize) -> Option<Self> {
        let digits = |unit, most| Self::Digits { unit, least: count, most };
        let name = |unit, names| Self::Name { unit, names, is_short: count < 4 };
        Some(match (letter, count) {
            ('y' | 'u', 2) => digits(Unit::ShortYear, 2),
            ('y' | 'u', 1 | 3 | 4) => digits(Unit::Year, 4),
            ('M' | 'L', 1 | 2) => digits(Unit::Month, 2),
            ('M' | 'L', 3 | 4) => name(Unit::Month, &MONTHS[..]),
            ('d', 1 | 2) => digits(Unit::Day, 2),
            ('E', 1..=4) => name(Unit::Weekday, &WEEKDAYS[..]),
            ('H', 1 | 2) => digits(Unit::Hour, 2),
            ('h', 1 | 2) => digits(Unit::ClockHour, 2),
            ('a', 1) => name(Unit::HalfOfDay, &HALVES[..]),
            ('m', 1 | 2) => digits(Unit::Minute, 2),
            ('s', 1 | 2) => digits(Unit::Second, 2),
            ('S', 1..=9) => digits(Unit::Nanosecond, count),
            ('X' | 'x', 1..=3) => {
                Self::Offset { has_colon: count == 3, needs_minutes: count > 1, takes_z: letter == 'X' }
            }
            // The standard's examples write this for times that end in Z.
            ('Z', 1..=3 | 5) => Self::Offset { has_colon: count == 5, needs_minutes: true, takes_z: true },
            _ => return None,
        })
    }

    fn unit(&self) -> Option<Unit> {
        match self {
            Self::Text(_) => None,
            Self::Digits { unit, .. } | Self::Name { unit, .. } => Some(*unit),
            Self::Offset { .. } => Some(Unit::OffsetSeconds),
        }
    }

    /// Takes this part from the start of `text`, and gives its value.
    fn take(&self, text: &mut &[u8]) -> Option<i32> {
        match *self {
            Self::Text(letter) => take_text(text, letter.encode_utf8(&mut [0; 4])).then_some(0),
            Self::Digits { unit: Unit::Nanosecond, least, most } => {
                Some(take_digits(text, least, most)? * 10_i32.pow(9 - most as u32))
            }
            Self::Digits { least, most, .. } => take_digits(text, least, most),
            Self::Name { names, is_short, .. } => {
                let mut spelled = names.iter().map(|name| name.get(..3).filter(|_| is_short).unwrap_or(name));
                Some(spelled.position(|name| take_text(text, name))? as i32 + 1)
            }
            Self::Offset { takes_z: true, .. } if take_text(text, "Z") => Some(0),
            Self::Offset { has_colon, needs_minutes, .. } => {
                let is_behind = take_text(text, "-");
                if !is_behind && !take_text(text, "+") {
                    return None;
                }
                let hours = take_digits(text, 2, 2).filter(|hours| *hours <= 18)?;
                if has_colon && !take_text(text, ":") {
                    return None;
                }
                let minutes = take_digits(text, 2, 2).or(if needs_minutes { None } else { Some(0) });
                let seconds = hours * 3600 + minutes.filter(|minutes| *minutes < 60)? * 60;
                Some(if is_behind { -seconds } else { seconds })
            }
        }
    }
}

fn take_text(text: &mut &[u8], wanted: &str) -> bool {
    let Some(rest) = text.strip_prefix(wanted.as_bytes()) else { return false };
    *text = rest;
    true
}

fn take_digits(text: &mut &[u8], least: usize, most: usize) -> Option<i32> {
    let count = text.iter().take(most).take_while(|byte| byte.is_ascii_digit()).count();
    if count < least {
        return None;
    }
    let (digits, rest) = text.split_at(count);
    *text = rest;
    Some(digits.iter().fold(0, |value, digit| value * 10 + i32::from(digit - b'0')))
}

impl Readings {
    fn instant(&self) -> Option<i128> {
        let get = |unit: Unit| self.0[unit as usize];
        // Each of these has at most two digits.
        let small = |unit, default| get(unit).map_or(default, |value| value as i8);
        let year = get(Unit::Year).or(get(Unit::ShortYear).map(|year| 2000 + year))?;
        let date = Date::new(year as i16, small(Unit::Month, 1), small(Unit::Day, 1)).ok()?;
        if get(Unit::Weekday).is_some_and(|day| day != i32::from(date.weekday().to_monday_one_offset())) {
            return None;
        }
        let hour = match get(Unit::ClockHour) {
            Some(hour @ 1..=12) => hour as i8 % 12 + 12 * (small(Unit::HalfOfDay, 1) - 1),
            Some(_) => return None,
            None => small(Unit::Hour, 0),
        };
        let nanosecond = get(Unit::Nanosecond).unwrap_or(0);
        let time = Time::new(hour, small(Unit::Minute, 0), small(Unit::Second, 0), nanosecond).ok()?;
        // A duration reaches the end of 9999, which many tables have for "never", and a timestamp does not.
        let since_1970 = date.to_datetime(time).duration_since(TimeZone::UTC.to_datetime(jiff::Timestamp::UNIX_EPOCH));
        let offset = i128::from(get(Unit::OffsetSeconds).unwrap_or(0)) * i128::from(NANOS_PER_SECOND);
        Some(since_1970.as_nanos() - offset)
    }
}

/// Patterns that read the same texts are the same.
impl PartialEq for DateFormat {
    fn eq(&self, other: &Self) -> bool {
        self.parts == other.parts
    }
}

impl fmt::Display for DateFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&quoted(&self.pattern))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_reads_its_own_form_and_no_other() {
        for (pattern, good, meant, bad) in [
            ("dd/MM/yyyy", "03/04/2025", "2025-04-03T00:00Z", "3/4/2025"),
            ("M/d/yy", "3/04/25", "2025-03-04T00:00Z", "2/30/25"),
            ("yyyyMMdd", "20250403", "2025-04-03T00:00Z", "202504031"),
            ("EEE, d MMM yyyy", "Thu, 3 Apr 2025", "2025-04-03T00:00Z", "Fri, 3 Apr 2025"),
            ("MMMM yyyy", "April 2025", "2025-04-01T00:00Z", "Apr 2025"),
            ("yyyy-MM-dd h:mm a", "2025-04-03 12:05 AM", "2025-04-03T00:05Z", "2025-04-03 13:05 PM"),
            (
                "yyyy-MM-dd'T'HH:mm:ss.SSXXX",
                "2025-04-03T10:00:00.25-02:30",
                "2025-04-03T12:30:00.25Z",
                "2025-04-03T10:00:00.25",
            ),
            ("yyyy-MM-ddTHH:mmZ", "2025-04-03T10:00+0100", "2025-04-03T09:00Z", "2025-04-03T10:00+01"),
        ] {
            let format = DateFormat::new(pattern).unwrap();
            let meant = meant.parse::<jiff::Timestamp>().unwrap().as_nanosecond();
            assert_eq!([good, bad].map(|text| format.parse(text.as_bytes())), [Some(meant), None], "{pattern}");
        }
        assert!(DateFormat::new("yyyy-MM-dd").unwrap().parse(b"9999-12-31").is_some());
    }

    #[test]
    fn a_pattern_that_would_be_misread_is_not_taken() {
        for pattern in
            ["YYYY-MM-DD", "yyyy-mm-dd", "dMyyyy", "yyyy-MM-dd hh:mm", "yyyy[-MM]", "yyyy z", "yyyy'", "HH:mm", ""]
        {
            assert!(DateFormat::new(pattern).is_none(), "{pattern}");
        }
    }
}
