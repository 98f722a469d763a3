//! Whether a test is true of one row. This is what a filter means, whichever source the row is from.

use std::borrow::Cow;

use super::condition::{Condition, Operator, Test};
use super::operand::{Function, Operand};
use crate::model::value::literal::{family_of, order};
use crate::model::value::{Cell, LogicalType};

/// Gives the cell and the type of each column that a filter names, by its place among them.
pub(crate) trait Row {
    fn cell(&self, column: usize) -> Cell<'_>;
    fn logical(&self, column: usize) -> &LogicalType;
}

/// What an operand stands for in a row.
enum Value<'a> {
    Stored(Cell<'a>, &'a LogicalType),
    Text(String),
}

impl Condition {
    pub fn holds(&self, row: &impl Row) -> bool {
        self.is_true(&|test| test.holds(row))
    }
}

impl Test {
    pub fn holds(&self, row: &impl Row) -> bool {
        let (Self::Compare { left: operand, .. }
        | Self::In { operand, .. }
        | Self::Matches { operand, .. }
        | Self::IsNull { operand, .. }) = self;
        let value = evaluate(operand, row);
        let cell = value.cell();
        match self {
            Self::IsNull { negated, .. } => (cell == Cell::Null) != *negated,
            _ if cell == Cell::Null => false,
            Self::In { list, negated, .. } => list.contains(cell) != *negated,
            Self::Matches { pattern, negated, .. } => pattern.is_match(&value.spelled()) != *negated,
            Self::Compare { operator, right: Operand::Constant(constant), .. } => {
                match constant.literal.as_cell(family_of(cell)) {
                    Some(constant) => compare(cell, *operator, constant),
                    // Such as 'A1', among codes that all happen to be digits.
                    None => *operator == Operator::Unequal,
                }
            }
            Self::Compare { operator, right, .. } => compare(cell, *operator, evaluate(right, row).cell()),
        }
    }
}

fn compare(left: Cell<'_>, operator: Operator, right: Cell<'_>) -> bool {
    order(left, right).is_some_and(|order| operator.holds(order))
}

fn evaluate<'a>(operand: &'a Operand, row: &'a impl Row) -> Value<'a> {
    match operand {
        Operand::Column(column) => Value::Stored(row.cell(*column), row.logical(*column)),
        Operand::Constant(constant) => {
            let literal = &constant.literal;
            let number = literal.as_cell(literal.likely_family()).filter(|_| !constant.is_quoted);
            number.map_or_else(|| Value::Text(literal.text.clone()), Value::number)
        }
        Operand::Call(function, argument) => call(*function, &evaluate(argument, row)),
    }
}

fn call<'a>(function: Function, argument: &Value<'_>) -> Value<'a> {
    let text = || String::from_utf8_lossy(&argument.spelled()).into_owned();
    let date_part = |nanos: i128, part: fn(jiff::civil::DateTime) -> i64| {
        let time = jiff::Timestamp::from_nanosecond(nanos).ok();
        time.map_or(Cell::Null, |time| Cell::Int(part(jiff::tz::Offset::UTC.to_datetime(time))))
    };
    Value::number(match (function, argument.cell()) {
        (_, Cell::Null) => Cell::Null,
        (Function::Lower, _) => return Value::Text(text().to_lowercase()),
        (Function::Upper, _) => return Value::Text(text().to_uppercase()),
        (Function::Length, _) => Cell::Int(text().chars().count() as i64),
        (Function::Abs, Cell::Int(value)) => Cell::Int(value.saturating_abs()),
        (Function::Abs, cell) => cell.nearest().map_or(Cell::Null, |value| Cell::float(value.abs())),
        (Function::Year, Cell::Time(nanos)) => date_part(nanos, |time| time.year().into()),
        (Function::Month, Cell::Time(nanos)) => date_part(nanos, |time| time.month().into()),
        (Function::Day, Cell::Time(nanos)) => date_part(nanos, |time| time.day().into()),
        (Function::Year | Function::Month | Function::Day, _) => Cell::Null,
    })
}

impl<'a> Value<'a> {
    fn number(cell: Cell<'a>) -> Self {
        Self::Stored(cell, &LogicalType::Numeric)
    }

    fn cell(&self) -> Cell<'_> {
        match self {
            Self::Stored(cell, _) => *cell,
            Self::Text(text) => Cell::Text(text.as_bytes()),
        }
    }

    /// As in a clean CSV, so that a pattern matches the same values in every format.
    fn spelled(&self) -> Cow<'_, [u8]> {
        match self {
            Self::Stored(Cell::Text(text), _) => Cow::Borrowed(text),
            Self::Stored(cell, logical) => Cow::Owned(cell.spell(logical).unwrap_or_default().as_bytes().to_vec()),
            Self::Text(text) => Cow::Borrowed(text.as_bytes()),
        }
    }
}
