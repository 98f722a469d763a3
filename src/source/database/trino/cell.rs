//! A value as the cluster's statements hold it: a text that is equal to another, and sorts, as the value does.
//!
//! | Value | Cell |
//! | --- | --- |
//! | null | `0` |
//! | number | `1`, the sort key of its nearest double in 16 hexadecimal digits, and its own digits if that double may stand for another |
//! | time | `2`, the sort key of its seconds since 1970 in 16 hexadecimal digits, and its nanoseconds in 9 decimal ones |
//! | text | `3`, and the text |
//!
//! Fingerprints in stored profiles are taken of these, so they must never change.

use serde::Deserialize;

use crate::model::value::number::{self, Number};
use crate::model::value::time::NANOS_PER_SECOND;
use crate::model::value::{Cell, LogicalType, SIGN, float_key, float_of_key};
use crate::source::format::json;

/// A cell that has come back from the cluster.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub(crate) enum ClusterCell {
    Null,
    Number(Number),
    Time(i128),
    Text(String),
}

impl TryFrom<String> for ClusterCell {
    type Error = &'static str;

    fn try_from(cell: String) -> Result<Self, Self::Error> {
        Self::parse(&cell).ok_or("a value is not in the form that was asked for")
    }
}

impl ClusterCell {
    fn parse(cell: &str) -> Option<Self> {
        let (tag, rest) = cell.split_at_checked(1)?;
        let keyed = || Some((u64::from_str_radix(rest.get(..16)?, 16).ok()?, rest.get(16..)?));
        Some(match tag {
            "0" => Self::Null,
            "1" => Self::Number(match keyed()? {
                (key, "") => Number::Float(float_of_key(key)),
                (_, digits) => number::parse(digits.as_bytes())?,
            }),
            "2" => {
                let (key, nanos) = keyed()?;
                let seconds = i128::from((key ^ SIGN).cast_signed());
                Self::Time(seconds * i128::from(NANOS_PER_SECOND) + nanos.parse::<i128>().ok()?)
            }
            "3" => Self::Text(rest.to_owned()),
            _ => return None,
        })
    }

    pub fn as_cell(&self) -> Cell<'_> {
        match self {
            Self::Null => Cell::Null,
            Self::Number(number) => Cell::number(number),
            Self::Time(nanos) => Cell::Time(*nanos),
            Self::Text(text) => Cell::Text(text.as_bytes()),
        }
    }

    /// With the JSON of a list or a map spelled as every other source spells it.
    pub fn respelled(self, logical: &LogicalType) -> Self {
        match &self {
            Self::Text(text) if logical.is_json() => {
                let canonical = json::canonical(text.as_bytes()).and_then(|bytes| String::from_utf8(bytes).ok());
                canonical.map_or(self, Self::Text)
            }
            _ => self,
        }
    }

    /// The text that the cluster has for a value.
    pub fn encode(cell: Cell<'_>) -> String {
        let number = |nearest: f64, digits: &str| format!("1{:016X}{digits}", float_key(nearest));
        match cell {
            Cell::Null => "0".into(),
            Cell::Int(value) if value.unsigned_abs() < 1 << 53 => number(value as f64, ""),
            Cell::Int(value) => number(value as f64, &value.to_string()),
            Cell::Float(value) => number(value, ""),
            Cell::Exact(nearest, digits) => number(nearest, digits),
            Cell::Time(nanos) => {
                let second = i128::from(NANOS_PER_SECOND);
                format!("2{:016X}{:09}", nanos.div_euclid(second) as u64 ^ SIGN, nanos.rem_euclid(second))
            }
            Cell::Text(text) => format!("3{}", String::from_utf8_lossy(text)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_come_back_whole_and_sort_as_their_values() {
        let rising = [
            Cell::Null,
            Cell::Float(f64::NEG_INFINITY),
            Cell::Float(-0.5),
            Cell::Int(0),
            Cell::Int(1 << 60),
            Cell::Int((1 << 60) + 1),
            Cell::Exact(1e20, "100000000000000000001"),
            Cell::Time(-1),
            Cell::Time(1),
            Cell::Text(b""),
            Cell::Text("é".as_bytes()),
        ];
        let encoded = rising.map(ClusterCell::encode);
        assert!(encoded.is_sorted());
        for (cell, text) in rising.iter().zip(&encoded) {
            assert_eq!(ClusterCell::parse(text).unwrap().as_cell(), *cell);
        }
        assert_eq!(["", "1zz", "2", "é", "4"].map(ClusterCell::parse), [None, None, None, None, None]);
    }
}
