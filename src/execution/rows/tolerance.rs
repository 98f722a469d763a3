//! Differences that count as none. A difference of exactly the bound, as written, is within it.

use bigdecimal::BigDecimal;

use crate::error::{Error, Result};
use crate::model::Slack;
use crate::model::value::time::NANOS_PER_SECOND;
use crate::model::value::{Cell, number, vector};
use crate::text::{quoted, suggestion};

/// A bound on the difference between an old and a new value.
#[derive(Debug, Clone)]
pub struct Tolerance {
    pub(super) target: Target,
    pub(super) amount: Amount,
    pub(super) is_relative: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Target {
    Numbers,
    Type(Class),
    Column(String),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Class {
    Integer,
    Decimal,
    Float,
    Timestamp,
}

impl Target {
    fn parse(text: &str) -> Result<Self> {
        let Some(class) = text.strip_prefix("type:") else { return Ok(Self::Column(text.into())) };
        match class {
            "integer" => Ok(Self::Type(Class::Integer)),
            "decimal" => Ok(Self::Type(Class::Decimal)),
            "float" => Ok(Self::Type(Class::Float)),
            "timestamp" => Ok(Self::Type(Class::Timestamp)),
            _ => Err(Error::usage(format_args!("unknown type {}", quoted(class)))
                .advise(suggestion(class, &["integer", "decimal", "float", "timestamp"]))),
        }
    }
}

impl Tolerance {
    /// The column that it names, if it is for one alone.
    pub(crate) fn column(&self) -> Option<&String> {
        match &self.target {
            Target::Column(name) => Some(name),
            Target::Numbers | Target::Type(_) => None,
        }
    }

    /// From `N`, `COLUMN=N` or `type:integer|decimal|float|timestamp=N`. Times are in seconds.
    pub fn absolute(text: &str) -> Result<Self> {
        Self::parse(text, false)
    }

    /// The same forms, with `N` a share of the old value: `0.01` is one percent.
    pub fn relative(text: &str) -> Result<Self> {
        Self::parse(text, true)
    }

    fn parse(text: &str, is_relative: bool) -> Result<Self> {
        let (target, number) = match text.rsplit_once('=') {
            Some((target, number)) => (Target::parse(target)?, number),
            None => (Target::Numbers, text),
        };
        if is_relative && target == Target::Type(Class::Timestamp) {
            return Err(no_relative_time());
        }
        let amount = Amount::parse(number).ok_or_else(|| {
            Error::usage(format_args!("{} is not a number of 0 or more", quoted(number)))
                .advise("write 0.01, amount=0.01 or type:float=1e-9")
        })?;
        Ok(Self { target, amount, is_relative })
    }
}

pub(super) fn no_relative_time() -> Error {
    Error::usage("a time has no relative tolerance").advise("give --abs-tolerance in seconds")
}

/// A number of 0 or more, both fast and exact.
#[derive(Debug, Clone, Default)]
pub(super) struct Amount {
    pub nearest: f64,
    exact: BigDecimal,
}

impl Amount {
    pub fn parse(text: &str) -> Option<Self> {
        let nearest = text.trim().parse().ok().filter(|value: &f64| value.is_finite() && *value >= 0.0)?;
        // An exponent far below a double's would make exact arithmetic endless.
        Some(if nearest == 0.0 { Self::default() } else { Self { nearest, exact: text.trim().parse().ok()? } })
    }

    pub fn exact(&self) -> &BigDecimal {
        &self.exact
    }

    pub fn times(self, factor: u32) -> Self {
        Self { nearest: self.nearest * f64::from(factor), exact: self.exact * BigDecimal::from(factor) }
    }
}

/// The tolerances of one column. Within either is equal.
#[derive(Debug, Clone, Default)]
pub(super) struct Bounds {
    pub absolute: Amount,
    pub relative: Amount,
}

impl Bounds {
    pub fn slack(&self) -> Slack {
        Slack { absolute: self.absolute.nearest, relative: self.relative.nearest }
    }

    pub fn are_zero(&self) -> bool {
        self.slack() == Slack::default()
    }

    pub fn allow(&self, old: Cell<'_>, new: Cell<'_>) -> bool {
        match (old, new) {
            (Cell::Text(old), Cell::Text(new)) => self.allow_vectors(old, new),
            _ => self.allow_scalars(old, new),
        }
    }

    fn allow_vectors(&self, old: &[u8], new: &[u8]) -> bool {
        let allow_elements = |(old, new): (&[u8], &[u8])| match (number::parse(old), number::parse(new)) {
            (Some(old), Some(new)) => self.allow_scalars(Cell::number(&old), Cell::number(&new)),
            _ => false,
        };
        let pairs = vector::elements(old).zip(vector::elements(new));
        vector::have_one_shape(old, new) && pairs.filter(|(old, new)| old != new).all(allow_elements)
    }

    fn allow_scalars(&self, old: Cell<'_>, new: Cell<'_>) -> bool {
        let Some(difference) = difference(old, new).filter(|difference| difference.is_finite()) else { return false };
        let size = old.nearest().map_or(0.0, f64::abs);
        let bound = self.absolute.nearest.max(self.relative.nearest * size);
        // Doubles decide, unless their rounding could.
        if (difference - bound).abs() > (size + difference + bound) * 8.0 * f64::EPSILON {
            return difference < bound;
        }
        old.to_decimal().zip(new.to_decimal()).is_some_and(|(old, new)| {
            let difference = (&new - &old).abs();
            difference <= self.absolute.exact || difference <= &self.relative.exact * old.abs()
        })
    }
}

/// How far apart two numbers are, or two times in seconds.
pub(super) fn difference(old: Cell<'_>, new: Cell<'_>) -> Option<f64> {
    match (old, new) {
        (Cell::Int(old), Cell::Int(new)) => Some(old.abs_diff(new) as f64),
        (Cell::Time(old), Cell::Time(new)) => Some(old.abs_diff(new) as f64 / NANOS_PER_SECOND as f64),
        _ => Some((new.nearest()? - old.nearest()?).abs()),
    }
}

/// The same, free of the noise of binary arithmetic, for showing.
pub(super) fn exact_difference(old: Cell<'_>, new: Cell<'_>) -> Option<f64> {
    (new.to_decimal()? - old.to_decimal()?).abs().to_string().parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bounds(absolute: &str, relative: &str) -> Bounds {
        Bounds { absolute: Amount::parse(absolute).unwrap(), relative: Amount::parse(relative).unwrap() }
    }

    #[test]
    fn a_difference_of_exactly_the_bound_is_within_it() {
        assert!(bounds("0.1", "0").allow(Cell::Float(1.1), Cell::Int(1)));
        assert!(bounds("0", "0.1").allow(Cell::Float(0.7), Cell::Float(0.77)));
        assert!(!bounds("0.1", "0").allow(Cell::Float(1.100_000_000_000_000_3), Cell::Int(1)));
        assert!(bounds("0.3", "0").allow(Cell::Time(0), Cell::Time(300_000_000)));
        assert!(!bounds("0.3", "0").allow(Cell::Time(0), Cell::Time(300_000_001)));
    }

    #[test]
    fn long_numbers_keep_their_last_digit() {
        assert!(!bounds("1", "0").allow(Cell::Int(1 << 60), Cell::Int((1 << 60) + 2)));
        let [old, new] =
            ["100000000000000000000.25", "100000000000000000000.75"].map(|digits| Cell::Exact(1e20, digits));
        assert_eq!([bounds("0.5", "0").allow(old, new), bounds("0.49", "0").allow(old, new)], [true, false]);
    }

    #[test]
    fn nothing_is_near_null_or_infinity() {
        assert!(!bounds("1e300", "1").allow(Cell::Null, Cell::Int(0)));
        assert!(!bounds("1e300", "1").allow(Cell::Float(f64::INFINITY), Cell::Int(0)));
    }
}
