//! An invariant as a report shows it: with its subject written out, and every `not` moved down to the tests.

use std::fmt;

use super::Invariant;
use super::condition::{AS_WRITTEN, FIRST_OTHER, NOW, VALUE};
use crate::model::scope::{Condition, Constant, Function, Operand, Operator, Test};
use crate::text::{quoted, some_of};

const MOST_LISTED: usize = 20;

impl fmt::Display for Invariant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.condition_in_words(&self.condition))
    }
}

impl Invariant {
    fn condition_in_words(&self, condition: &Condition) -> String {
        let (parts, joint) = match condition {
            Condition::All(parts) => (parts, " and "),
            Condition::Any(parts) => (parts, " or "),
            Condition::Test(test) => return self.test_in_words(test),
            Condition::Unknown => return "null".into(),
        };
        let part_in_words = |part: &Condition| match part {
            Condition::All(_) | Condition::Any(_) => format!("({})", self.condition_in_words(part)),
            Condition::Test(_) | Condition::Unknown => self.condition_in_words(part),
        };
        parts.iter().map(part_in_words).collect::<Vec<_>>().join(joint)
    }

    fn test_in_words(&self, test: &Test) -> String {
        let not = |negated: &bool| if *negated { "not " } else { "" };
        let (subject, predicate) = match test {
            Test::Compare { left, operator, right } => (left, format!("{operator} {}", self.operand_in_words(right))),
            Test::In { operand, list, negated } => {
                let items = some_of(list.constants.iter().map(constant_in_words), MOST_LISTED);
                (operand, format!("{}in ({items})", not(negated)))
            }
            Test::Matches { operand, pattern, negated } => {
                let verb = match (pattern.is_regex, pattern.ignores_case) {
                    (true, _) => "matches",
                    (false, true) => "ilike",
                    (false, false) => "like",
                };
                let escape = pattern.escape.map(|escape| format!(" escape '{escape}'")).unwrap_or_default();
                (operand, format!("{}{verb} {}{escape}", not(negated), quoted(&pattern.text)))
            }
            Test::IsNull { operand, negated } => (operand, format!("is {}null", not(negated))),
        };
        format!("{} {predicate}", self.operand_in_words(subject))
    }

    pub(super) fn operand_in_words(&self, operand: &Operand) -> String {
        match operand {
            Operand::Column(VALUE | AS_WRITTEN) => "value".into(),
            Operand::Column(NOW) => "now".into(),
            Operand::Column(other) => self.other_columns[other - FIRST_OTHER].clone(),
            Operand::Constant(constant) => constant_in_words(constant),
            Operand::Call(Function::Length, argument) if **argument == Operand::Column(AS_WRITTEN) => "length".into(),
            Operand::Call(function, argument) => format!("{}({})", function.name(), self.operand_in_words(argument)),
        }
    }
}

fn constant_in_words(Constant { literal, .. }: &Constant) -> String {
    if literal.is_typed() { literal.text.clone() } else { quoted(&literal.text) }
}

impl fmt::Display for Operator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Equal => "=",
            Self::Unequal => "!=",
            Self::AtLeast => ">=",
            Self::Greater => ">",
        })
    }
}
