//! One value of a column.

use std::borrow::Cow;

use bigdecimal::BigDecimal;

use super::number::Number;
use super::{LogicalType, number, time};

/// One value in canonical form: equal values are equal cells, whatever type carried them.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Cell<'a> {
    Null,
    Int(i64),
    /// Never a whole number that fits `Int`.
    Float(f64),
    /// The nearest double, and the digits.
    Exact(f64, &'a str),
    /// Nanoseconds since 1970.
    Time(i128),
    Text(&'a [u8]),
}

impl<'a> Cell<'a> {
    #[inline]
    pub fn float(value: f64) -> Self {
        match number::as_integer(value) {
            Some(whole) => Self::Int(whole),
            None => Self::Float(value),
        }
    }

    pub fn exact(nearest: f64, digits: &'a str) -> Self {
        match digits.parse() {
            Ok(whole) => Self::Int(whole),
            Err(_) => Self::Exact(nearest, digits),
        }
    }

    pub fn number(number: &'a Number) -> Self {
        match number {
            Number::Int(value) => Self::Int(*value),
            Number::Float(value) => Self::float(*value),
            Number::Exact(nearest, digits) => Self::exact(*nearest, digits),
        }
    }

    /// The nearest double, if it is a number.
    pub fn nearest(self) -> Option<f64> {
        match self {
            Self::Int(value) => Some(value as f64),
            Self::Float(value) | Self::Exact(value, _) => Some(value),
            Self::Null | Self::Time(_) | Self::Text(_) => None,
        }
    }

    /// A number with all its digits, or a time in seconds.
    pub fn to_decimal(self) -> Option<BigDecimal> {
        match self {
            Self::Time(nanos) => Some(BigDecimal::new(nanos.into(), 9)),
            _ => self.spell(&LogicalType::Numeric)?.parse().ok(),
        }
    }

    /// The value as text, spelled as a column of this type would be in a clean CSV.
    pub fn spell(self, logical: &LogicalType) -> Option<Cow<'a, str>> {
        Some(match self {
            Self::Null => return None,
            Self::Int(value) if *logical == LogicalType::Bool => {
                Cow::Borrowed(if value == 0 { "false" } else { "true" })
            }
            Self::Int(value) => Cow::Owned(value.to_string()),
            Self::Float(value) => Cow::Owned(zmij::Buffer::new().format(value).to_owned()),
            Self::Exact(_, digits) => Cow::Borrowed(digits),
            Self::Time(nanos) => Cow::Owned(time::spell(nanos, logical)),
            Self::Text(text) => String::from_utf8_lossy(text),
        })
    }
}
