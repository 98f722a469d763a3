//! A condition on a row, with every `not` moved down to the tests.
//!
//! SQL has three truth values, and `not` is what tells false from unknown. In this form a condition is either true of a
//! row or not, and taking any test as true can only let more rows through. Whoever cannot evaluate a test relies on that.

use std::cmp::Ordering;

use regex::bytes::Regex;

use super::operand::Operand;
use super::value_list::ValueList;
use crate::error::{Error, Result};
use crate::text::quoted;

#[derive(Debug, Clone, PartialEq)]
#[allow(clippy::large_enum_variant, reason = "most conditions are tests, and a box would be followed for each row")]
pub(crate) enum Condition {
    /// True if it is empty.
    All(Vec<Condition>),
    /// False if it is empty.
    Any(Vec<Condition>),
    Test(Test),
    /// A comparison with `null`. Neither it nor its negation is true.
    Unknown,
}

/// But for `IsNull`, none is true of a null, negated or not.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Test {
    /// A constant is on the right.
    Compare {
        left: Operand,
        operator: Operator,
        right: Operand,
    },
    In {
        operand: Operand,
        list: Box<ValueList>,
        negated: bool,
    },
    Matches {
        operand: Operand,
        pattern: TextPattern,
        negated: bool,
    },
    IsNull {
        operand: Operand,
        negated: bool,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operator {
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
}

/// The pattern of a `like`, or in a contract a regular expression.
#[derive(Debug, Clone)]
pub(crate) struct TextPattern {
    /// As it was written, with `%` and `_`.
    pub text: String,
    pub escape: Option<char>,
    pub ignores_case: bool,
    /// Never in a filter.
    pub is_regex: bool,
    regex: Regex,
}

impl Condition {
    /// What is true of the rows of which this is false.
    pub fn negated(self) -> Self {
        match self {
            Self::All(parts) => Self::Any(parts.into_iter().map(Self::negated).collect()),
            Self::Any(parts) => Self::All(parts.into_iter().map(Self::negated).collect()),
            Self::Test(test) => Self::Test(test.negated()),
            Self::Unknown => Self::Unknown,
        }
    }

    /// Whether it is true, given whether each test is.
    pub fn is_true(&self, is_true: &impl Fn(&Test) -> bool) -> bool {
        match self {
            Self::All(parts) => parts.iter().all(|part| part.is_true(is_true)),
            Self::Any(parts) => parts.iter().any(|part| part.is_true(is_true)),
            Self::Test(test) => is_true(test),
            Self::Unknown => false,
        }
    }

    /// `places` has the new place of each column.
    pub(super) fn move_columns(&mut self, places: &[usize]) {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter_mut().for_each(|part| part.move_columns(places)),
            Self::Test(Test::Compare { left, right, .. }) => {
                left.move_column(places);
                right.move_column(places);
            }
            Self::Test(Test::In { operand, .. } | Test::Matches { operand, .. } | Test::IsNull { operand, .. }) => {
                operand.move_column(places);
            }
            Self::Unknown => {}
        }
    }

    pub fn tests(&self) -> Vec<&Test> {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::tests).collect(),
            Self::Test(test) => vec![test],
            Self::Unknown => Vec::new(),
        }
    }
}

impl Test {
    /// The places of the columns that it reads.
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        let (first, second) = match self {
            Self::Compare { left, right, .. } => (left, right.column()),
            Self::In { operand, .. } | Self::Matches { operand, .. } | Self::IsNull { operand, .. } => (operand, None),
        };
        first.column().into_iter().chain(second)
    }

    fn negated(self) -> Self {
        match self {
            Self::Compare { left, operator, right } => Self::Compare { left, operator: operator.negated(), right },
            Self::In { operand, list, negated } => Self::In { operand, list, negated: !negated },
            Self::Matches { operand, pattern, negated } => Self::Matches { operand, pattern, negated: !negated },
            Self::IsNull { operand, negated } => Self::IsNull { operand, negated: !negated },
        }
    }
}

impl Operator {
    pub fn holds(self, order: Ordering) -> bool {
        match self {
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Equal => order.is_eq(),
            Self::Unequal => order.is_ne(),
            Self::AtLeast => order.is_ge(),
            Self::Greater => order.is_gt(),
        }
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Less => Self::AtLeast,
            Self::AtMost => Self::Greater,
            Self::Equal => Self::Unequal,
            Self::Unequal => Self::Equal,
            Self::AtLeast => Self::Less,
            Self::Greater => Self::AtMost,
        }
    }

    /// The operator that says the same with its sides exchanged.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::AtLeast => Self::AtMost,
            Self::Greater => Self::Less,
            Self::Equal | Self::Unequal => self,
        }
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::Unequal)
    }
}

impl TextPattern {
    pub fn like(text: &str, escape: Option<char>, ignores_case: bool) -> Result<Self> {
        let unusable = |cause: &str| Error::usage(format_args!("the pattern {} {cause}", quoted(text)));
        let mut expression = String::from(if ignores_case { "(?si)^" } else { "(?s)^" });
        let mut characters = text.chars();
        while let Some(character) = characters.next() {
            match character {
                _ if Some(character) == escape => {
                    let escaped = characters.next().ok_or_else(|| {
                        unusable("ends with its escape character").advise("double it to stand for itself")
                    })?;
                    expression.push_str(&regex::escape(&escaped.to_string()));
                }
                '%' => expression.push_str(".*"),
                '_' => expression.push('.'),
                _ => expression.push_str(&regex::escape(&character.to_string())),
            }
        }
        expression.push('$');
        let regex = Regex::new(&expression).map_err(|_| unusable("is too long").advise("shorten it"))?;
        Ok(Self { text: text.into(), escape, ignores_case, is_regex: false, regex })
    }

    /// It is found anywhere in a text, unless it is anchored.
    pub fn regex(text: &str) -> Result<Self> {
        let regex = Regex::new(text).map_err(|error| {
            let error = error.to_string();
            let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            Error::usage(format_args!("the pattern {} cannot be used: {cause}", quoted(text)))
                .advise("write a regular expression without look-around or back-references")
        })?;
        Ok(Self { text: text.into(), escape: None, ignores_case: false, is_regex: true, regex })
    }

    pub fn is_match(&self, text: &[u8]) -> bool {
        self.regex.is_match(text)
    }
}

impl PartialEq for TextPattern {
    fn eq(&self, other: &Self) -> bool {
        self.regex.as_str() == other.regex.as_str()
    }
}
