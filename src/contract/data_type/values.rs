//! Whether a value is of a type.

use super::{DataType, other_kind};
use crate::contract::literal::instant;
use crate::model::value::time::{NANOS_PER_SECOND, SECONDS_PER_DAY};
use crate::model::value::{Cell, Family, LogicalType, number, parse_bool, trim};

impl DataType {
    /// The cell as a value of this type's family: text that spells a number becomes one.
    pub fn convert<'a>(&self, cell: Cell<'a>) -> Option<Cell<'a>> {
        match (cell, self.family()) {
            // As PostgreSQL writes them.
            (Cell::Text(flag @ (b"t" | b"f")), Family::Bool) => Some(Cell::Int((flag == b"t").into())),
            (Cell::Text(text), Family::Bool) => parse_bool(trim(text)).map(|flag| Cell::Int(flag.into())),
            (Cell::Text(text), Family::Time) => {
                let by_format = self.format.as_ref().and_then(|format| format.parse(trim(text)));
                by_format.or_else(|| instant(trim(text))).map(Cell::Time)
            }
            (Cell::Text(text), Family::Number) => number_in(trim(text)),
            (Cell::Time(_), Family::Bool | Family::Number) => None,
            (Cell::Int(_) | Cell::Float(_) | Cell::Exact(..), Family::Time) => None,
            _ => Some(cell),
        }
    }

    /// Whether a converted value is within this type's bounds.
    pub fn admits(&self, cell: Cell<'_>) -> bool {
        match (&self.logical, cell) {
            (_, Cell::Null) => true,
            (LogicalType::Bool, _) => matches!(cell, Cell::Int(0 | 1)),
            (LogicalType::Int { bits, signed }, _) => {
                let Some(whole) = whole_number(cell) else { return false };
                let least = if *signed { -(1 << (bits - 1)) } else { 0 };
                self.is_loose || (least..least + (1_i128 << bits)).contains(&whole)
            }
            (LogicalType::Decimal { precision, scale }, _) => {
                fits_decimal(cell, i64::from(*precision), i64::from(*scale))
            }
            (LogicalType::Date, Cell::Time(nanos)) => {
                self.is_loose || nanos % i128::from(NANOS_PER_SECOND * SECONDS_PER_DAY) == 0
            }
            (LogicalType::String { limit: Some(limit) }, Cell::Text(text)) => characters(text) <= *limit as usize,
            (LogicalType::Float { bits: 32 }, Cell::Float(value)) => !value.is_finite() || (value as f32).is_finite(),
            (LogicalType::Other(name), Cell::Text(text)) => spells_other(name, text),
            _ => true,
        }
    }
}

fn number_in(text: &[u8]) -> Option<Cell<'_>> {
    match number::parse(text)? {
        number::Number::Int(value) => Some(Cell::Int(value)),
        number::Number::Float(value) => Some(Cell::float(value)),
        number::Number::Exact(nearest, _) => Some(Cell::Exact(nearest, std::str::from_utf8(text).ok()?)),
    }
}

fn whole_number(cell: Cell<'_>) -> Option<i128> {
    match cell {
        Cell::Int(value) => Some(i128::from(value)),
        Cell::Exact(_, digits) => digits.parse().ok(),
        Cell::Float(value) if value.fract() == 0.0 => Some(value as i128),
        _ => None,
    }
}

fn fits_decimal(cell: Cell<'_>, precision: i64, scale: i64) -> bool {
    // Zero counts as one digit, but needs no room before the point.
    if cell == Cell::Int(0) {
        return true;
    }
    let Some(value) = cell.to_decimal() else { return false };
    let value = value.normalized();
    let after_point = value.fractional_digit_count();
    let before_point = value.digits() as i64 - after_point;
    after_point <= scale && before_point <= precision - scale
}

fn spells_other(name: &str, text: &[u8]) -> bool {
    match other_kind(name) {
        "uuid" => is_uuid(text),
        "json" => serde_json::from_slice::<serde::de::IgnoredAny>(text).is_ok(),
        "list" => matches!(trim(text), [b'[', .., b']'] | [b'{', .., b'}']),
        "time" => std::str::from_utf8(trim(text)).is_ok_and(|text| text.parse::<jiff::civil::Time>().is_ok()),
        _ => true,
    }
}

/// The length of UTF-8 text: its bytes, less those that continue a character.
fn characters(text: &[u8]) -> usize {
    text.iter().filter(|byte| **byte & 0xC0 != 0x80).count()
}

fn is_uuid(text: &[u8]) -> bool {
    let is_right = |(at, byte): (usize, &u8)| {
        if matches!(at, 8 | 13 | 18 | 23) { *byte == b'-' } else { byte.is_ascii_hexdigit() }
    };
    text.len() == 36 && text.iter().enumerate().all(is_right)
}
