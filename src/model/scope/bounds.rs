//! Whether a condition can be true of any of some rows, of which only bounds are known. In doubt, it can.

use super::condition::{Condition, Operator, Test};
use super::operand::{Constant, Operand};
use crate::model::value::Cell;
use crate::model::value::literal::{family_of, order};

/// No value of a column is less than `least`, or greater than `most`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Bounds<'a> {
    pub least: Cell<'a>,
    pub most: Cell<'a>,
}

impl Condition {
    /// `bounds` takes a column's place among those that the filter names.
    pub fn may_hold<'a>(&self, bounds: impl Fn(usize) -> Option<Bounds<'a>>) -> bool {
        self.is_true(&|test| match test {
            Test::Compare { left: Operand::Column(column), operator, right: Operand::Constant(constant) } => {
                bounds(*column).is_none_or(|bounds| bounds.allow(*operator, constant))
            }
            Test::In { operand: Operand::Column(column), list, negated: false } => bounds(*column)
                .is_none_or(|bounds| list.constants.iter().any(|constant| bounds.allow(Operator::Equal, constant))),
            _ => true,
        })
    }

    /// Whether it can be true of a row of which only some columns are known to be null.
    pub fn may_hold_with_nulls(&self, is_null: impl Fn(usize) -> bool) -> bool {
        self.is_true(&|test| match test {
            Test::Compare { left: Operand::Column(column), .. } | Test::In { operand: Operand::Column(column), .. } => {
                !is_null(*column)
            }
            _ => true,
        })
    }
}

impl Bounds<'_> {
    fn allow(&self, operator: Operator, constant: &Constant) -> bool {
        let against = |bound| order(bound, constant.literal.as_cell(family_of(bound))?);
        let (Some(least), Some(most)) = (against(self.least), against(self.most)) else { return true };
        match operator {
            Operator::Less | Operator::AtMost => operator.holds(least),
            Operator::Greater | Operator::AtLeast => operator.holds(most),
            Operator::Equal => least.is_le() && most.is_ge(),
            Operator::Unequal => least.is_ne() || most.is_ne(),
        }
    }
}
