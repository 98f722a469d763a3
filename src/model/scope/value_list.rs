//! The values of an `in` list, sorted so that a long list costs little more than a short one.

use std::cmp::Ordering;

use super::operand::Constant;
use crate::model::value::literal::{Literal, family_of, order};
use crate::model::value::{Cell, Family};

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ValueList {
    /// As they were written.
    pub constants: Vec<Constant>,
    numbers: Vec<Literal>,
    times: Vec<Literal>,
    texts: Vec<Literal>,
}

impl ValueList {
    pub fn new(constants: Vec<Constant>) -> Self {
        let sorted = |family| {
            let literals = constants.iter().map(|constant| &constant.literal);
            let mut readable: Vec<Literal> =
                literals.filter(|literal| literal.as_cell(family).is_some()).cloned().collect();
            readable.sort_by(|a, b| compare(a, b.as_cell(family).unwrap_or(Cell::Null)));
            readable
        };
        Self { numbers: sorted(Family::Number), times: sorted(Family::Time), texts: sorted(Family::Text), constants }
    }

    pub fn contains(&self, cell: Cell<'_>) -> bool {
        let sorted = match family_of(cell) {
            Family::Number | Family::Bool => &self.numbers,
            Family::Time => &self.times,
            Family::Text | Family::Null => &self.texts,
        };
        sorted.binary_search_by(|literal| compare(literal, cell)).is_ok()
    }
}

fn compare(literal: &Literal, cell: Cell<'_>) -> Ordering {
    literal.as_cell(family_of(cell)).and_then(|own| order(own, cell)).unwrap_or(Ordering::Equal)
}
