//! Conditions that every value of a column must meet.

use std::cmp::Ordering;
use std::fmt;

use crate::contract::data_type::characters;
use crate::contract::literal::{Literal, family_of, order};
use crate::error::{Error, Result};
use crate::model::value::{Cell, Family};
use crate::text::quoted;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Invariant {
    pub conditions: Vec<Condition>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Condition {
    Compared(Term, Operator, Term),
    Matches(Pattern),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Term {
    /// The value of the invariant's own column.
    Value,
    Length,
    Column(String),
    Literal(Literal),
    Now,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Operator {
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
}

#[derive(Debug, Clone)]
pub(crate) struct Pattern(regex::bytes::Regex);

/// What the terms of an invariant stand for in one row.
pub(crate) struct Row<'a, F> {
    pub value: Cell<'a>,
    pub now: i128,
    pub column: F,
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

    /// Whether meeting this bound means meeting a `weaker` one. `bounds` is the order of the two.
    pub fn implies(self, weaker: Self, bounds: Ordering) -> bool {
        use Operator::{AtLeast, AtMost, Equal, Greater, Less};
        match (self, weaker) {
            (Equal, _) | (AtLeast, Greater | AtLeast) | (AtMost, Less | AtMost) => weaker.holds(bounds),
            (Greater, Greater | AtLeast) => bounds.is_ge(),
            (Less, Less | AtMost) => bounds.is_le(),
            _ => self == weaker && bounds.is_eq(),
        }
    }

    /// The operator that says the same with its sides exchanged.
    pub(super) fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::AtLeast => Self::AtMost,
            Self::Greater => Self::Less,
            same => same,
        }
    }
}

impl Pattern {
    pub fn new(text: &str) -> Result<Self> {
        regex::bytes::Regex::new(text).map(Self).map_err(|error| {
            let error = error.to_string();
            let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            Error::usage(format_args!("the pattern {} cannot be used: {cause}", quoted(text)))
                .advise("write a regular expression without look-around or back-references")
        })
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_str() == other.0.as_str()
    }
}

impl Invariant {
    /// `text` gives the value as it is written. As in SQL, a null breaks no condition.
    pub fn holds<'a, F: Fn(&str) -> Cell<'a>>(&self, row: &Row<'a, F>, text: &[u8]) -> bool {
        let resolve = |term: &Term| match term {
            Term::Value | Term::Literal(_) => row.value,
            Term::Length => Cell::Int(characters(text) as i64),
            Term::Column(name) => (row.column)(name),
            Term::Now => Cell::Time(row.now),
        };
        self.conditions.iter().all(|condition| match condition {
            Condition::Matches(pattern) => pattern.0.is_match(text),
            Condition::Compared(left, operator, right) => {
                let left = resolve(left);
                let right = match right {
                    Term::Literal(literal) => literal.as_cell(family_of(left)),
                    term => Some(resolve(term)),
                };
                left == Cell::Null
                    || right == Some(Cell::Null)
                    || right.and_then(|right| order(left, right)).is_some_and(|order| operator.holds(order))
            }
        })
    }

    pub fn needs_text(&self) -> bool {
        self.conditions.iter().any(|condition| {
            matches!(
                condition,
                Condition::Matches(_) | Condition::Compared(Term::Length, ..) | Condition::Compared(.., Term::Length)
            )
        })
    }

    pub fn other_columns(&self) -> impl Iterator<Item = &str> {
        let terms = self.conditions.iter().flat_map(|condition| match condition {
            Condition::Compared(left, _, right) => vec![left, right],
            Condition::Matches(_) => Vec::new(),
        });
        terms.filter_map(|term| if let Term::Column(name) = term { Some(name.as_str()) } else { None })
    }

    /// Whether it holds for all values once it holds for the least and the greatest.
    pub fn is_range(&self) -> bool {
        self.conditions.iter().all(|condition| {
            matches!(condition, Condition::Compared(Term::Value, operator, Term::Literal(_) | Term::Now) if *operator != Operator::Unequal)
        })
    }

    /// Whether every value of `family` that meets this meets `weaker` too. In doubt, it says no.
    pub fn implies(&self, weaker: &Self, family: Option<Family>) -> bool {
        weaker.conditions.iter().all(|weak| self.conditions.iter().any(|strong| strong.implies(weak, family)))
    }
}

impl Condition {
    fn implies(&self, weaker: &Self, family: Option<Family>) -> bool {
        let (Self::Compared(term, operator, bound), Self::Compared(weak_term, weak_operator, weak_bound)) =
            (self, weaker)
        else {
            return self == weaker;
        };
        let bounds = match (bound, weak_bound) {
            (Term::Literal(bound), Term::Literal(weak)) => {
                let family = family.filter(|_| *term == Term::Value).unwrap_or(bound.likely_family());
                bound.as_cell(family).zip(weak.as_cell(family)).and_then(|(bound, weak)| order(bound, weak))
            }
            _ if bound == weak_bound => Some(Ordering::Equal),
            _ => None,
        };
        let Some(bounds) = bounds.filter(|_| term == weak_term) else { return false };
        operator.implies(*weak_operator, bounds)
    }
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

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value => f.write_str("value"),
            Self::Length => f.write_str("length"),
            Self::Now => f.write_str("now"),
            Self::Column(name) => f.write_str(name),
            Self::Literal(literal) if literal.is_typed() => f.write_str(&literal.text),
            Self::Literal(literal) => f.write_str(&quoted(&literal.text)),
        }
    }
}

impl fmt::Display for Invariant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let conditions = self.conditions.iter().map(|condition| match condition {
            Condition::Compared(left, operator, right) => format!("{left} {operator} {right}"),
            Condition::Matches(pattern) => format!("value matches {}", quoted(pattern.0.as_str())),
        });
        f.write_str(&conditions.collect::<Vec<_>>().join(" and "))
    }
}
