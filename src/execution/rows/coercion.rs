//! Makes one side's values comparable with the other's where their types differ. A value that
//! cannot be converted stays as it is, and so differs.

use crate::model::value::hash::Hasher;
use crate::model::value::number::{self, DecimalMark, Number};
use crate::model::value::time::{self, DateOrder, NANOS_PER_SECOND};
use crate::model::value::{Cell, Column, Family, LogicalType, parse_bool, trim};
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
            _ => Self::None,
        }
    }

    pub fn parses_text(self) -> bool {
        !matches!(self, Self::None | Self::ToSingle)
    }

    /// Hands the converted cell to `visit`, since a long number borrows its digits from this call.
    #[inline]
    pub fn apply<T>(self, cell: Cell<'_>, visit: impl FnOnce(Cell<'_>) -> T) -> T {
        let number;
        let converted = match (self, cell) {
            (Self::ToNumber(mark), Cell::Text(text)) => {
                number = parse_number(trim(text), mark);
                number.as_ref().map(Cell::number)
            }
            (Self::ToBool, Cell::Text(text)) => parse_bool(trim(text)).map(|value| Cell::Int(value.into())),
            (Self::ToTime(order), Cell::Text(text)) => parse_time(trim(text), order),
            (Self::ToSingle, Cell::Float(value)) => as_single(value),
            (Self::ToSingle, Cell::Int(value)) => as_single(value as f64),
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
