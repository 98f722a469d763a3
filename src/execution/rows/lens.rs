//! Makes one side's values comparable with the other's where their types differ.

use crate::model::value::hash::Hasher;
use crate::model::value::number::DecimalMark;
use crate::model::value::time::{DateOrder, NANOS_PER_SECOND};
use crate::model::value::{Cell, Column, Family, LogicalType, number, parse_bool, time, trim};
use crate::source::Variant;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Lens {
    Plain,
    /// One stray cell makes a column text. The rest of its rows have not changed for that.
    AsNumber(Option<DecimalMark>),
    AsBool,
    AsTime(DateOrder),
    /// A float32 is read as its shortest decimal, so a double that was cast from one is too.
    AsSingle,
}

impl Lens {
    pub fn between(own: &Variant, other: &Variant) -> Self {
        match (own.logical.family(), other.logical.family()) {
            (Family::Text, Family::Number) => Self::AsNumber(other.notation()),
            (Family::Text, Family::Bool) => Self::AsBool,
            (Family::Text, Family::Time) => {
                Self::AsTime(other.spelling.map_or(DateOrder::DayFirst, |spelling| spelling.order))
            }
            _ if own.logical == LogicalType::FLOAT64 && other.logical == (LogicalType::Float { bits: 32 }) => {
                Self::AsSingle
            }
            _ => Self::Plain,
        }
    }

    pub fn parses_text(self) -> bool {
        !matches!(self, Self::Plain | Self::AsSingle)
    }

    #[inline]
    pub fn look<T>(self, cell: Cell<'_>, see: impl FnOnce(Cell<'_>) -> T) -> T {
        let single =
            |value: f64| (f64::from(value as f32) == value).then(|| Cell::float(number::widen_float(value as f32)));
        match (self, cell) {
            (Self::AsNumber(mark), Cell::Text(text)) => {
                let marked = mark.and_then(|mark| number::parse_marked(trim(text), mark));
                see(marked.or_else(|| number::parse(trim(text))).as_ref().map_or(cell, Cell::number))
            }
            (Self::AsBool, Cell::Text(text)) => {
                see(parse_bool(trim(text)).map_or(cell, |value| Cell::Int(value.into())))
            }
            (Self::AsTime(order), Cell::Text(text)) => {
                let instant = |written: time::Written| {
                    Some(
                        i128::from(written.seconds(order)?) * i128::from(NANOS_PER_SECOND)
                            + i128::from(written.nanos()),
                    )
                };
                see(time::parse(trim(text)).and_then(instant).map_or(cell, Cell::Time))
            }
            (Self::AsSingle, Cell::Float(value)) => see(single(value).unwrap_or(cell)),
            (Self::AsSingle, Cell::Int(value)) => see(single(value as f64).unwrap_or(cell)),
            _ => see(cell),
        }
    }

    pub fn hash(self, hasher: &Hasher, column: &Column, hashes: &mut Vec<u64>) {
        if self == Self::Plain {
            return hasher.column(column, hashes);
        }
        hashes.clear();
        hashes.extend((0..column.rows).map(|row| self.look(column.cell(row), |cell| hasher.cell(cell))));
    }
}
