//! The thresholds that the Open Data Contract Standard puts on a count of rows.

use std::fmt;

use crate::model::scope::Operator;

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Allowance {
    pub bounds: Vec<Bound>,
    pub in_percent: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Bound {
    Compared(Operator, f64),
    /// The standard leaves both ends out of "between", so they are outside.
    Outside(f64, f64),
}

impl Allowance {
    pub fn permits(&self, count: u64, rows: u64) -> bool {
        let measured = if self.in_percent { count as f64 * 100.0 / rows.max(1) as f64 } else { count as f64 };
        self.admits(measured)
    }

    pub fn admits(&self, measured: f64) -> bool {
        self.bounds.iter().all(|bound| match *bound {
            Bound::Compared(operator, limit) => measured.partial_cmp(&limit).is_some_and(|order| operator.holds(order)),
            Bound::Outside(low, high) => measured <= low || measured >= high,
        })
    }

    /// `None` allows no row.
    pub fn implies(strong: Option<&Self>, weak: Option<&Self>) -> bool {
        match (strong.filter(|strong| !strong.is_zero()), weak) {
            (None, weak) => weak.is_none_or(|weak| weak.permits(0, 1)),
            (Some(_), None) => false,
            (Some(strong), Some(weak)) => strong.is_within(weak),
        }
    }

    /// Whether `weak` admits every number that this does, a negative one too.
    pub fn is_within(&self, weak: &Self) -> bool {
        let implies = |strong: &Bound, weak: &Bound| match (strong, weak) {
            (Bound::Compared(operator, limit), Bound::Compared(weaker, other)) => {
                operator.implies(*weaker, limit.total_cmp(other))
            }
            _ => strong == weak,
        };
        self.in_percent == weak.in_percent
            && weak.bounds.iter().all(|weak| self.bounds.iter().any(|strong| implies(strong, weak)))
    }

    pub fn is_zero(&self) -> bool {
        matches!(self.bounds[..], [Bound::Compared(Operator::Equal | Operator::AtMost, 0.0)])
    }
}

impl fmt::Display for Allowance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = if self.in_percent { "%" } else { "" };
        let bounds = self.bounds.iter().map(|bound| match bound {
            Bound::Compared(operator, limit) => format!("{operator} {limit}{unit}"),
            Bound::Outside(low, high) => format!("not between {low}{unit} and {high}{unit}"),
        });
        f.write_str(&bounds.collect::<Vec<_>>().join(" and "))
    }
}
