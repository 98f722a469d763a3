//! An invariant, and when a row meets it. As with SQL's `CHECK`, only a false condition breaks one.

use crate::contract::literal::Literal;
use crate::model::scope::{Condition, Constant, Function, Operand, Operator, Row, Test, TextPattern};
use crate::model::value::{Cell, LogicalType};

// The places of the columns that a condition reads. Those from `FIRST_OTHER` on are the invariant's other columns.
/// The invariant's own column, in its promised type.
pub(super) const VALUE: usize = 0;
/// The same as it is written, which is what a length or a pattern goes by.
pub(super) const AS_WRITTEN: usize = 1;
pub(super) const NOW: usize = 2;
pub(super) const FIRST_OTHER: usize = 3;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Invariant {
    pub(super) condition: Box<Condition>,
    pub(super) other_columns: Vec<String>,
    /// One that does not ask `is null` says nothing of a row whose value is null.
    tests_nulls: bool,
}

pub(crate) type Typed<'a> = (Cell<'a>, &'a LogicalType);

/// What the columns of an invariant stand for in one row.
pub(crate) struct ValueRow<'a, F> {
    pub value: Typed<'a>,
    pub as_written: Typed<'a>,
    pub now: i128,
    /// Gives another column by its name.
    pub other: F,
}

/// A test of the value itself, or of its length.
pub(crate) fn bound(is_on_length: bool, operator: Operator, literal: Literal) -> Test {
    let length = Operand::Call(Function::Length, Box::new(Operand::Column(AS_WRITTEN)));
    let left = if is_on_length { length } else { Operand::Column(VALUE) };
    Test::Compare { left, operator, right: Operand::Constant(Constant { literal, is_quoted: true }) }
}

pub(crate) fn pattern(pattern: TextPattern) -> Test {
    Test::Matches { operand: Operand::Column(AS_WRITTEN), pattern, negated: false }
}

impl Invariant {
    pub(super) fn new(condition: Condition, other_columns: Vec<String>) -> Self {
        let tests_nulls = condition.tests().iter().any(|test| matches!(test, Test::IsNull { .. }));
        Self { condition: Box::new(condition), other_columns, tests_nulls }
    }

    /// Of tests that [`bound`] and [`pattern`] made.
    pub fn all(tests: Vec<Test>) -> Self {
        Self::new(Condition::All(tests.into_iter().map(Condition::Test).collect()), Vec::new())
    }

    pub fn holds<'a>(&self, row: &ValueRow<'a, impl Fn(&str) -> Typed<'a>>) -> bool {
        let (value, _) = row.value;
        (value == Cell::Null && !self.tests_nulls) || is_not_false(&self.condition, &Placed { invariant: self, row })
    }

    /// What is true of a row that breaks it, provided that it says anything of that row's value.
    pub fn breach(&self) -> Condition {
        self.condition.clone().negated()
    }

    /// For each column that its condition reads, the table's column, and which of them stands for the present time.
    pub fn places(&self, own: usize, other: impl Fn(&str) -> Option<usize>) -> (Vec<Option<usize>>, usize) {
        let mut places = vec![None; FIRST_OTHER];
        (places[VALUE], places[AS_WRITTEN]) = (Some(own), Some(own));
        places.extend(self.other_columns().map(other));
        (places, NOW)
    }

    pub fn tests_nulls(&self) -> bool {
        self.tests_nulls
    }

    pub fn other_columns(&self) -> impl Iterator<Item = &str> {
        self.other_columns.iter().map(String::as_str)
    }

    /// Whether it holds for all values once it holds for the least and the greatest.
    pub fn is_range(&self) -> bool {
        is_range(&self.condition)
    }
}

fn is_range(condition: &Condition) -> bool {
    match condition {
        Condition::All(parts) => parts.iter().all(is_range),
        Condition::Test(Test::Compare {
            left: Operand::Column(VALUE),
            operator,
            right: Operand::Constant(_) | Operand::Column(NOW),
        }) => *operator != Operator::Unequal,
        _ => false,
    }
}

/// Only a null leaves a test unknown. Values that cannot be compared, such as a number and a word, make it false.
fn is_not_false(condition: &Condition, row: &impl Row) -> bool {
    match condition {
        Condition::All(parts) => parts.iter().all(|part| is_not_false(part, row)),
        Condition::Any(parts) => parts.iter().any(|part| is_not_false(part, row)),
        Condition::Unknown => true,
        Condition::Test(test @ Test::IsNull { .. }) => test.holds(row),
        Condition::Test(test) => test.holds(row) || test.columns().any(|column| row.cell(column) == Cell::Null),
    }
}

/// A row, by the places of one invariant.
struct Placed<'r, 'a, F> {
    invariant: &'r Invariant,
    row: &'r ValueRow<'a, F>,
}

impl<'a, F: Fn(&str) -> Typed<'a>> Placed<'_, 'a, F> {
    fn get(&self, column: usize) -> Typed<'a> {
        match column {
            VALUE => self.row.value,
            AS_WRITTEN => self.row.as_written,
            NOW => (Cell::Time(self.row.now), const { &LogicalType::Timestamp { zone: None } }),
            _ => (self.row.other)(&self.invariant.other_columns[column - FIRST_OTHER]),
        }
    }
}

impl<'a, F: Fn(&str) -> Typed<'a>> Row for Placed<'_, 'a, F> {
    fn cell(&self, column: usize) -> Cell<'_> {
        self.get(column).0
    }

    fn logical(&self, column: usize) -> &LogicalType {
        self.get(column).1
    }
}
