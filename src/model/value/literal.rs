//! Values that a contract or a filter spells out, and their order against those of the data.

use std::cmp::Ordering;

use super::number::Number;
use super::time::{DateOrder, NANOS_PER_SECOND};
use super::{Cell, Family, number, parse_bool, time};

/// It has no type of its own: it is read as whatever it is compared with.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Literal {
    pub text: String,
    number: Option<Number>,
    time: Option<i128>,
}

impl Literal {
    pub fn new(text: &str) -> Self {
        let flag = || parse_bool(text.as_bytes()).map(|flag| Number::Int(flag.into()));
        Self { text: text.into(), number: number::parse(text.as_bytes()).or_else(flag), time: instant(text.as_bytes()) }
    }

    pub fn is_typed(&self) -> bool {
        self.number.is_some() || self.time.is_some()
    }

    pub fn as_cell(&self, family: Family) -> Option<Cell<'_>> {
        match family {
            Family::Bool | Family::Number => self.number.as_ref().map(Cell::number),
            Family::Time => self.time.map(Cell::Time),
            Family::Text | Family::Null => Some(Cell::Text(self.text.as_bytes())),
        }
    }

    pub fn likely_family(&self) -> Family {
        match (&self.number, self.time) {
            (Some(_), _) => Family::Number,
            (_, Some(_)) => Family::Time,
            _ => Family::Text,
        }
    }
}

/// Nanoseconds since 1970. A time without a zone is taken as UTC.
pub(crate) fn instant(text: &[u8]) -> Option<i128> {
    let written = time::parse(text)?;
    let seconds = written.seconds(DateOrder::MonthFirst).or_else(|| written.seconds(DateOrder::DayFirst))?;
    Some(i128::from(seconds) * i128::from(NANOS_PER_SECOND) + i128::from(written.nanos()))
}

pub(crate) fn family_of(cell: Cell<'_>) -> Family {
    match cell {
        Cell::Null => Family::Null,
        Cell::Int(_) | Cell::Float(_) | Cell::Exact(..) => Family::Number,
        Cell::Time(_) => Family::Time,
        Cell::Text(_) => Family::Text,
    }
}

/// `None` for values of different families.
pub(crate) fn order(left: Cell<'_>, right: Cell<'_>) -> Option<Ordering> {
    match (left, right) {
        (Cell::Int(left), Cell::Int(right)) => Some(left.cmp(&right)),
        (Cell::Float(left), Cell::Float(right)) => left.partial_cmp(&right),
        (Cell::Time(left), Cell::Time(right)) => Some(left.cmp(&right)),
        (Cell::Text(left), Cell::Text(right)) => Some(left.cmp(right)),
        _ => match left.nearest()?.partial_cmp(&right.nearest()?)? {
            Ordering::Equal => Some(left.to_decimal()?.cmp(&right.to_decimal()?)),
            order => Some(order),
        },
    }
}
