//! What puts a row in a segment: a field's value, or the day or month that its time falls in.

use serde::Serialize;

use crate::execution::rows::Value;
use crate::execution::rows::record::{Cells, Encoded};
use crate::model::value::time::{NANOS_PER_SECOND, SECONDS_PER_DAY, civil_date};
use crate::model::value::{Cell, LogicalType};

/// How closely a field's cells are told apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Unit {
    Value,
    Day,
    Month,
}

/// A cell, as far as a [`Unit`] tells it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::execution::rows) enum Label<'a> {
    Value(&'a [u8]),
    Day { since_1970: i64 },
    Month { year: i64, month: i64 },
}

impl Unit {
    /// From the finest.
    pub(super) fn all_for(logical: &LogicalType) -> &'static [Self] {
        match logical {
            LogicalType::Timestamp { .. } => &[Self::Value, Self::Day, Self::Month],
            LogicalType::Date => &[Self::Value, Self::Month],
            _ => &[Self::Value],
        }
    }

    /// `None` for the day or month of what is no time.
    pub(super) fn label(self, cell: Encoded<'_>) -> Option<Label<'_>> {
        if self == Self::Value {
            return Some(Label::Value(cell.0));
        }
        let Cell::Time(nanos) = cell.cell() else { return None };
        let since_1970 = nanos.div_euclid(i128::from(SECONDS_PER_DAY * NANOS_PER_SECOND)) as i64;
        if self == Self::Day {
            return Some(Label::Day { since_1970 });
        }
        let (year, month, _) = civil_date(since_1970);
        Some(Label::Month { year, month })
    }
}

#[derive(Debug, Clone, Copy)]
pub(in crate::execution::rows) struct Condition<'a> {
    /// A place in the layout.
    pub field: usize,
    pub unit: Unit,
    pub label: Label<'a>,
}

impl Condition<'_> {
    pub fn value(&self, logical: &LogicalType) -> Value {
        match self.label {
            Label::Value(cell) => Value::new(Encoded(cell), logical),
            Label::Day { since_1970 } => {
                let (year, month, day) = civil_date(since_1970);
                Value::Time(format!("{year:04}-{month:02}-{day:02}"))
            }
            Label::Month { year, month } => Value::Time(format!("{year:04}-{month:02}")),
        }
    }
}

/// Visits the place of each condition that the record meets. They are in the order of their fields, so that the record
/// is walked once.
pub(super) fn for_each_met(conditions: &[Condition<'_>], record: &[u8], mut visit: impl FnMut(usize)) {
    let mut waiting = conditions.iter().enumerate().peekable();
    for (field, cell) in Cells(record).enumerate() {
        while let Some((place, condition)) = waiting.next_if(|(_, condition)| condition.field == field) {
            if condition.unit.label(cell) == Some(condition.label) {
                visit(place);
            }
        }
        if waiting.peek().is_none() {
            break;
        }
    }
}
