//! Values that name a period: times, years and the like as integers, and labels such as `2025-W07`.
//!
//! Each has an ordinal. Ordinals of one column sort as its periods do; their differences mean nothing.

use super::value::Cell;
use super::value::time::NANOS_PER_SECOND;

/// Years, YYYYMM and YYYYMMDD.
pub(crate) const CALENDARS: [(f64, f64); 3] = [(1800.0, 2200.0), (180_001.0, 220_012.0), (18_000_101.0, 22_001_231.0)];
/// Seconds and milliseconds since 1970.
pub(crate) const EPOCHS: [(f64, f64); 2] = [(5e8, 4e9), (5e11, 4e12)];

/// A longer text is a sentence or a code that happens to begin with a year.
const LONGEST_LABEL: usize = 25;
/// After the year: month, day, hour and minute.
const LABEL_PARTS: usize = 4;

/// `None` for a value that names no period. A time's ordinal is its second since 1970.
pub(crate) fn period_ordinal(cell: Cell<'_>) -> Option<i64> {
    match cell {
        Cell::Time(nanos) => i64::try_from(nanos.div_euclid(NANOS_PER_SECOND.into())).ok(),
        Cell::Int(value) if is_calendar_number(value) => Some(value),
        Cell::Text(text) => label_ordinal(text),
        _ => None,
    }
}

fn is_calendar_number(value: i64) -> bool {
    let is_month = |month: i64| (1..=12).contains(&month);
    match value {
        1700..=2200 => true,
        180_001..=220_012 => is_month(value % 100),
        18_000_101..=22_001_231 => is_month(value / 100 % 100) && (1..=31).contains(&(value % 100)),
        _ => false,
    }
}

/// A year, then up to four numbers of one or two digits: `1958-03`, `2020Q1`, `2010/11`, `2011-W22`, `2019M07`.
/// A second year, as in `2010-2011`, counts by its last two digits.
fn label_ordinal(text: &[u8]) -> Option<i64> {
    if text.len() > LONGEST_LABEL || !text.first()?.is_ascii_digit() {
        return None;
    }
    let mut numbers = text.split(|byte| !byte.is_ascii_digit()).filter(|digits| !digits.is_empty());
    let value = |digits: &[u8]| digits.iter().fold(0, |value, digit| value * 10 + i64::from(digit - b'0'));
    let year = numbers.next().filter(|digits| digits.len() == 4).map(value)?;
    if !is_calendar_number(year) {
        return None;
    }
    let mut ordinal = year;
    for place in 0..LABEL_PARTS {
        let part = match numbers.next() {
            None => 0,
            Some(digits) if digits.len() <= 2 => value(digits),
            Some(digits) if place == 0 && digits.len() == 4 && value(digits) == year + 1 => value(digits) % 100,
            Some(_) => return None,
        };
        ordinal = ordinal * 100 + part;
    }
    Some(ordinal)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_text(text: &str) -> Option<i64> {
        period_ordinal(Cell::Text(text.as_bytes()))
    }

    #[test]
    fn labels_sort_as_their_periods() {
        for [earlier, later] in
            [["2011-W9", "2011-W10"], ["2019Q4", "2020Q1"], ["2010/11", "2011/12"], ["2010-2011", "2011-2012"]]
        {
            assert!(of_text(earlier).unwrap() < of_text(later).unwrap(), "{earlier}");
        }
    }

    #[test]
    fn codes_and_measures_are_no_periods() {
        assert_eq!(["2020-12345", "12-2020", "9000-01", "W2020", ""].map(of_text), [None; 5]);
        assert_eq!([999, 202_513, 20_250_132].map(|value| period_ordinal(Cell::Int(value))), [None; 3]);
        assert_eq!(period_ordinal(Cell::Int(202_512)), Some(202_512));
    }
}
