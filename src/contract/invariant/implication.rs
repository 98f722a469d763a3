//! Whether one invariant is at least as tight as another. In doubt it is not.

use std::cmp::Ordering;

use super::Invariant;
use super::condition::{AS_WRITTEN, FIRST_OTHER, VALUE};
use crate::contract::literal::{Literal, order};
use crate::model::scope::{Condition, Constant, Operand, Operator, Test};
use crate::model::value::{Cell, Family};

/// Nested `and` and `or` give very many ways to try. After this many, the answer stays in doubt.
const MOST_STEPS: usize = 1_000_000;

impl Operator {
    /// Whether meeting this bound means meeting a `weaker` one. `bounds` is the order of the two.
    pub(in crate::contract) fn implies(self, weaker: Self, bounds: Ordering) -> bool {
        use Operator::{AtLeast, AtMost, Equal, Greater, Less, Unequal};
        match (self, weaker) {
            (Equal, _) | (AtLeast, Greater | AtLeast) | (AtMost, Less | AtMost) => weaker.holds(bounds),
            (Greater, Greater | AtLeast | Unequal) => bounds.is_ge(),
            (Less, Less | AtMost | Unequal) => bounds.is_le(),
            (AtLeast, Unequal) => bounds.is_gt(),
            (AtMost, Unequal) => bounds.is_lt(),
            _ => self == weaker && bounds.is_eq(),
        }
    }
}

impl Invariant {
    /// Whether every row that meets this meets `weaker` too. `family` is that of the value.
    pub fn implies(&self, weaker: &Self, family: Option<Family>) -> bool {
        // A row without a value may be put to `weaker` alone. Only a test of the value is sure to pass it there.
        let reads_value = |test: &Test| test.columns().any(|column| matches!(column, VALUE | AS_WRITTEN));
        if weaker.tests_nulls() && !self.tests_nulls() && !self.condition.tests().into_iter().all(reads_value) {
            return false;
        }
        self == weaker
            || Proof { strong: self, weak: weaker, family, steps: 0 }.implies(&self.condition, &weaker.condition)
    }
}

struct Proof<'a> {
    strong: &'a Invariant,
    weak: &'a Invariant,
    family: Option<Family>,
    steps: usize,
}

impl Proof<'_> {
    fn implies(&mut self, strong: &Condition, weak: &Condition) -> bool {
        self.steps += 1;
        match (strong, weak) {
            _ if self.steps > MOST_STEPS => false,
            (_, Condition::Unknown) => true,
            (_, Condition::All(parts)) => parts.iter().all(|part| self.implies(strong, part)),
            (Condition::Any(parts), _) => parts.iter().all(|part| self.implies(part, weak)),
            (Condition::All(parts), _) if parts.iter().any(|part| self.implies(part, weak)) => true,
            (_, Condition::Any(parts)) => parts.iter().any(|part| self.implies(strong, part)),
            (Condition::Test(strong), Condition::Test(weak)) => self.test_implies(strong, weak),
            _ => false,
        }
    }

    fn test_implies(&self, strong: &Test, weak: &Test) -> bool {
        let (subject, weak_subject) = (subject_of(strong), subject_of(weak));
        if !self.is_same(subject, weak_subject) {
            return false;
        }
        let family = match subject {
            Operand::Column(VALUE) => self.family,
            Operand::Call(function, _) => Some(function.gives()),
            _ => None,
        };
        match (strong, weak) {
            (Test::IsNull { negated, .. }, Test::IsNull { negated: other, .. }) => negated == other,
            (Test::Matches { pattern, negated, .. }, Test::Matches { pattern: other, negated: also, .. }) => {
                pattern == other && negated == also
            }
            (Test::Compare { operator, right, .. }, Test::Compare { operator: weaker, right: other, .. })
                if right.column().is_some() =>
            {
                self.is_same(right, other) && operator.implies(*weaker, Ordering::Equal)
            }
            (Test::In { list, negated: false, .. }, _) => {
                list.constants.iter().all(|item| bound_implies(Operator::Equal, &item.literal, weak, family))
            }
            (Test::In { list, negated: true, .. }, _) => {
                let is_excluded =
                    |item: &Constant| read_as(&item.literal, family).is_some_and(|cell| list.contains(cell));
                match weak {
                    Test::In { list, negated: true, .. } => list.constants.iter().all(is_excluded),
                    Test::Compare { operator: Operator::Unequal, right: Operand::Constant(item), .. } => {
                        is_excluded(item)
                    }
                    _ => false,
                }
            }
            (Test::Compare { operator, right: Operand::Constant(bound), .. }, _) => {
                bound_implies(*operator, &bound.literal, weak, family)
            }
            _ => false,
        }
    }

    /// Each invariant has its own places for the other columns.
    fn is_same(&self, strong: &Operand, weak: &Operand) -> bool {
        match (strong, weak) {
            (Operand::Column(own @ FIRST_OTHER..), Operand::Column(other @ FIRST_OTHER..)) => {
                self.strong.other_columns[own - FIRST_OTHER] == self.weak.other_columns[other - FIRST_OTHER]
            }
            (Operand::Call(function, argument), Operand::Call(other, its_argument)) => {
                function == other && self.is_same(argument, its_argument)
            }
            _ => strong == weak,
        }
    }
}

fn subject_of(test: &Test) -> &Operand {
    let (Test::Compare { left: operand, .. }
    | Test::In { operand, .. }
    | Test::Matches { operand, .. }
    | Test::IsNull { operand, .. }) = test;
    operand
}

fn read_as(literal: &Literal, family: Option<Family>) -> Option<Cell<'_>> {
    literal.as_cell(family.unwrap_or(literal.likely_family()))
}

/// Whether a subject that stands to `bound` as `operator` says must meet `weak`.
fn bound_implies(operator: Operator, bound: &Literal, weak: &Test, family: Option<Family>) -> bool {
    let family = family.unwrap_or(bound.likely_family());
    let Some(bound) = bound.as_cell(family) else { return false };
    let implies = |weaker: Operator, other: &Constant| {
        let bounds = other.literal.as_cell(family).and_then(|other| order(bound, other));
        bounds.is_some_and(|bounds| operator.implies(weaker, bounds))
    };
    match weak {
        Test::Compare { operator: weaker, right: Operand::Constant(other), .. } => implies(*weaker, other),
        Test::In { list, negated, .. } if operator == Operator::Equal => list.contains(bound) != *negated,
        Test::In { list, negated: true, .. } => list.constants.iter().all(|item| implies(Operator::Unequal, item)),
        _ => false,
    }
}
