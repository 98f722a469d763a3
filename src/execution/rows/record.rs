//! Rows as bytes. Cells delimit themselves and sort as their values do, so that comparing two
//! records compares their keys first, and equal cells are equal bytes.

use std::borrow::Cow;

use crate::model::value::{Cell, LogicalType, float_key};

const NULL: u8 = 0;
const NUMBER: u8 = 1;
const TIME: u8 = 2;
const TEXT: u8 = 3;

/// What follows a number's nearest double.
const NOTHING_MORE: u8 = 0;
const LONG_INTEGER: u8 = 1;
const DIGITS: u8 = 2;

const END: u8 = 0;
/// Stands for a zero byte in text. UTF-8 has no use for it.
const ZERO_IN_TEXT: u8 = 0xff;

pub(super) fn encode(cell: Cell<'_>, bytes: &mut Vec<u8>) {
    let mut number = |nearest: f64, form: u8| {
        bytes.push(NUMBER);
        bytes.extend_from_slice(&float_key(nearest).to_be_bytes());
        bytes.push(form);
    };
    match cell {
        Cell::Null => bytes.push(NULL),
        Cell::Float(value) => number(value, NOTHING_MORE),
        Cell::Int(value) if value.unsigned_abs() < 1 << 53 => number(value as f64, NOTHING_MORE),
        Cell::Int(value) => {
            number(value as f64, LONG_INTEGER);
            bytes.extend_from_slice(&(value ^ i64::MIN).to_be_bytes());
        }
        Cell::Exact(nearest, digits) => {
            number(nearest, DIGITS);
            bytes.extend(digits.bytes().chain([END]));
        }
        Cell::Time(nanos) => {
            bytes.push(TIME);
            bytes.extend_from_slice(&(nanos ^ i128::MIN).to_be_bytes());
        }
        Cell::Text(text) => {
            bytes.push(TEXT);
            bytes.extend(text.iter().map(|byte| if *byte == END { ZERO_IN_TEXT } else { *byte }));
            bytes.push(END);
        }
    }
}

/// One cell of a record.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Encoded<'a>(pub &'a [u8]);

impl<'a> Encoded<'a> {
    #[inline]
    pub fn cell(self) -> Cell<'a> {
        fn array<const N: usize>(bytes: &[u8]) -> [u8; N] {
            bytes.first_chunk().copied().unwrap_or([0; N])
        }
        match self.0 {
            [NUMBER, rest @ ..] => {
                let key = u64::from_be_bytes(array(rest));
                let nearest = f64::from_bits(if key >> 63 == 1 { key ^ (1 << 63) } else { !key });
                match &rest[8..] {
                    [LONG_INTEGER, value @ ..] => Cell::Int(i64::from_be_bytes(array(value)) ^ i64::MIN),
                    [DIGITS, digits @ .., END] => Cell::Exact(nearest, str::from_utf8(digits).unwrap_or_default()),
                    _ => Cell::float(nearest),
                }
            }
            [TIME, nanos @ ..] => Cell::Time(i128::from_be_bytes(array(nanos)) ^ i128::MIN),
            [TEXT, text @ .., END] => Cell::Text(text),
            _ => Cell::Null,
        }
    }

    pub fn spell(self, logical: &LogicalType) -> Option<Cow<'a, str>> {
        match self.cell() {
            Cell::Text(text) if text.contains(&ZERO_IN_TEXT) => {
                let restored: Vec<u8> = text.iter().map(|byte| if *byte == ZERO_IN_TEXT { 0 } else { *byte }).collect();
                Some(String::from_utf8_lossy(&restored).into_owned().into())
            }
            cell => cell.spell(logical),
        }
    }
}

#[derive(Clone)]
pub(super) struct Cells<'a>(pub &'a [u8]);

impl<'a> Iterator for Cells<'a> {
    type Item = Encoded<'a>;

    #[inline]
    fn next(&mut self) -> Option<Encoded<'a>> {
        let through_end = |from: usize| Some(from + memchr::memchr(END, self.0.get(from..)?)? + 1);
        let length = match *self.0.first()? {
            NUMBER => match *self.0.get(9)? {
                NOTHING_MORE => 10,
                LONG_INTEGER => 18,
                _ => through_end(10)?,
            },
            TIME => 17,
            TEXT => through_end(1)?,
            _ => 1,
        };
        let (cell, rest) = self.0.split_at_checked(length)?;
        self.0 = rest;
        Some(Encoded(cell))
    }
}

/// The first `count` cells of a record.
pub(super) fn prefix(record: &[u8], count: usize) -> &[u8] {
    &record[..Cells(record).take(count).map(|cell| cell.0.len()).sum()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_come_back_whole_and_sort_as_values() {
        let rising = [
            Cell::Null,
            Cell::Float(f64::NEG_INFINITY),
            Cell::Int(i64::MIN),
            Cell::Int(-2),
            Cell::Float(-0.5),
            Cell::Int(0),
            Cell::Int(9),
            Cell::Int(10),
            Cell::Int(1 << 60),
            Cell::Int((1 << 60) + 1),
            Cell::Exact(1e20, "100000000000000000001"),
            Cell::Time(-1),
            Cell::Time(1),
            Cell::Text(b"a"),
            Cell::Text(b"ab"),
        ];
        let mut record = Vec::new();
        rising.iter().for_each(|cell| encode(*cell, &mut record));
        assert_eq!(Cells(&record).map(Encoded::cell).collect::<Vec<_>>(), rising);
        assert!(Cells(&record).map(|cell| cell.0).is_sorted());
    }

    #[test]
    fn a_zero_byte_stays_in_its_text() {
        let mut record = Vec::new();
        encode(Cell::Text(b"a\0b"), &mut record);
        assert_eq!(Cells(&record).map(|cell| cell.spell(&LogicalType::STRING).unwrap()).collect::<Vec<_>>(), ["a\0b"]);
    }
}
