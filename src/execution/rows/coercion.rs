//! Makes one side's values comparable with the other's where their types differ. A value that
//! cannot be converted stays as it is, and so differs.

use crate::model::value::hash::Hasher;
use crate::model::value::number::{self, DecimalMark, Number};
use crate::model::value::time::{self, DateOrder, NANOS_PER_SECOND};
use crate::model::value::{Cell, Column, Family, LogicalType, parse_bool, trim, vector};
use crate::source::Variant;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Coercion {
    None,
    /// One stray cell makes a column text. The rest of its rows have not changed for that.
    ToNumber(Option<DecimalMark>),
    ToBool,
    ToTime(DateOrder),
    /// A float32 is read as its shortest decimal, so a double that was cast from one is too.
    ToSingle,
    /// The same, for each number of a vector.
    ToSingles,
}

impl Coercion {
    pub fn between(own: &Variant, other: &Variant) -> Self {
        match (own.logical.family(), other.logical.family()) {
            (Family::Text, Family::Number) => Self::ToNumber(other.notation()),
            (Family::Text, Family::Bool) => Self::ToBool,
            (Family::Text, Family::Time) => {
                Self::ToTime(other.spelling.map_or(DateOrder::DayFirst, |spelling| spelling.order))
            }
            _ if own.logical == LogicalType::FLOAT64 && other.logical == (LogicalType::Float { bits: 32 }) => {
                Self::ToSingle
            }
            _ if holds_singles(other) && !holds_singles(own) && may_hold_doubles(own) => Self::ToSingles,
            _ => Self::None,
        }
    }

    pub fn parses_text(self) -> bool {
        !matches!(self, Self::None | Self::ToSingle | Self::ToSingles)
    }

    /// Hands the converted cell to `visit`, since a long number borrows its digits from this call.
    #[inline]
    pub fn apply<T>(self, cell: Cell<'_>, visit: impl FnOnce(Cell<'_>) -> T) -> T {
        let (number, singles);
        let converted = match (self, cell) {
            (Self::ToNumber(mark), Cell::Text(text)) => {
                number = parse_number(trim(text), mark);
                number.as_ref().map(Cell::number)
            }
            (Self::ToBool, Cell::Text(text)) => parse_bool(trim(text)).map(|value| Cell::Int(value.into())),
            (Self::ToTime(order), Cell::Text(text)) => parse_time(trim(text), order),
            (Self::ToSingle, Cell::Float(value)) => as_single(value),
            (Self::ToSingle, Cell::Int(value)) => as_single(value as f64),
            (Self::ToSingles, Cell::Text(text)) => {
                singles = vector::with_elements(text, spell_as_single);
                Some(Cell::Text(&singles))
            }
            _ => None,
        };
        visit(converted.unwrap_or(cell))
    }

    /// Replaces `hashes` with those of the column's converted cells.
    pub fn hash(self, hasher: &Hasher, column: &Column, hashes: &mut Vec<u64>) {
        if self == Self::None {
            return hasher.column(column, hashes);
        }
        hashes.clear();
        hashes.extend((0..column.rows).map(|row| self.apply(column.cell(row), |cell| hasher.cell(cell))));
    }
}

fn holds_singles(variant: &Variant) -> bool {
    variant.logical.item() == Some(LogicalType::Float { bits: 32 })
}

/// A list of JSON declares no type for its items.
fn may_hold_doubles(variant: &Variant) -> bool {
    variant.logical.is_list() && variant.logical.item().is_none_or(|item| item == LogicalType::FLOAT64)
}

fn spell_as_single(text: &[u8]) -> Option<String> {
    let (value, _) = number::parse(text)?.into_float();
    Some(as_single(value)?.spell(&LogicalType::FLOAT64)?.into_owned())
}

fn parse_number(text: &[u8], mark: Option<DecimalMark>) -> Option<Number> {
    mark.and_then(|mark| number::parse_marked(text, mark)).or_else(|| number::parse(text))
}

fn parse_time(text: &[u8], order: DateOrder) -> Option<Cell<'static>> {
    let written = time::parse(text)?;
    let seconds = i128::from(written.seconds(order)?);
    Some(Cell::Time(seconds * i128::from(NANOS_PER_SECOND) + i128::from(written.nanos())))
}

fn as_single(value: f64) -> Option<Cell<'static>> {
    let single = value as f32;
    if f64::from(single) == value { Some(Cell::float(number::widen_float(single))) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubles_that_were_cast_from_singles_equal_them_in_a_vector() {
        let doubles = Cell::Text(b"[0.10000000149011612,2,null,0.1000000001]");
        Coercion::ToSingles.apply(doubles, |cell| assert_eq!(cell, Cell::Text(b"[0.1,2,null,0.1000000001]")));
    }
}
