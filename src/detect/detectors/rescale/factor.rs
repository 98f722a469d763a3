//! The one factor that takes every old value to its new one, rounding allowed for.

use crate::detect::signals::Digits;
use crate::model::Grid;
use crate::model::thresholds::{CLEAR_OF_ROUNDING, MAX_FACTOR_SPREAD, MIN_FACTOR_CHANGE, MIN_MOVED_SHARE};
use crate::text::grouped;

/// Single precision's rounding, which a conversion may have passed through.
const ARITHMETIC_ERROR: f64 = 3e-7;
/// A double has no more significant digits.
const MOST_DIGITS: usize = 17;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Sign {
    Positive,
    Negative,
}

impl Sign {
    pub const BOTH: [Self; 2] = [Self::Positive, Self::Negative];
}

/// How exactly the new values were written.
#[derive(Debug, Clone, Copy)]
pub(super) enum Precision {
    Exact,
    /// Rounded or cut, to a number of decimals or of significant digits. Whichever is coarser for a value holds.
    Rounded {
        last_place: i32,
        significant_digits: i32,
    },
}

impl Precision {
    pub fn of(grid: &Grid) -> Self {
        let written: Vec<_> =
            grid.values.iter().filter(|value| **value != 0.0).map(|value| Digits::of(*value)).collect();
        Self::Rounded {
            last_place: written.iter().map(|digits| digits.exponent - digits.count + 1).min().unwrap_or(0),
            significant_digits: written.iter().map(|digits| digits.count).max().unwrap_or(1),
        }
    }

    /// How far the true value can be from one that was written as `value`.
    fn error_at(self, value: f64) -> f64 {
        let arithmetic = value.abs() * ARITHMETIC_ERROR;
        let Self::Rounded { mut last_place, significant_digits } = self else { return arithmetic };
        if value != 0.0 {
            last_place = last_place.max(Digits::of(value).exponent - significant_digits + 1);
        }
        10f64.powi(last_place).max(arithmetic)
    }
}

/// By the first of `precisions` under which there is one.
pub(super) fn fit(moves: &[(f64, f64)], sign: Sign, precisions: &[Precision]) -> Option<f64> {
    precisions.iter().find_map(|precision| fit_within(moves, sign, *precision))
}

/// Each move allows an interval of factors, and the answer is the roundest number in all of them.
fn fit_within(moves: &[(f64, f64)], sign: Sign, precision: Precision) -> Option<f64> {
    let (mut least, mut most) = if sign == Sign::Negative { (f64::MIN, 0.0) } else { (0.0, f64::MAX) };
    let mut clearly_moved = 0;
    for &(old, new) in moves {
        let error = precision.error_at(new);
        if old != 0.0 {
            let (a, b) = ((new - error) / old, (new + error) / old);
            least = a.min(b).max(least);
            most = a.max(b).min(most);
        } else if new.abs() > error {
            return None;
        }
        if (new - old).abs() > CLEAR_OF_ROUNDING * error {
            clearly_moved += 1;
        }
    }
    let factor = roundest_between(least, most)?;
    let is_pinned_down = most - least < MAX_FACTOR_SPREAD * least.midpoint(most).abs();
    let enough_moved = f64::from(clearly_moved) >= MIN_MOVED_SHARE * moves.len() as f64;
    if is_pinned_down && enough_moved && (factor - 1.0).abs() > MIN_FACTOR_CHANGE { Some(factor) } else { None }
}

fn roundest_between(least: f64, most: f64) -> Option<f64> {
    let middle = least.midpoint(most);
    let mut roundings = (0..MOST_DIGITS).filter_map(|decimals| format!("{middle:.decimals$e}").parse().ok());
    roundings.find(|rounded| (least..=most).contains(rounded))
}

/// Completes "Column 'name' …". `hedge` goes before the number.
pub(super) fn describe(factor: f64, hedge: &str) -> String {
    let divisor = (1.0 / factor).round();
    if factor == -1.0 {
        "changed sign".into()
    } else if divisor > 1.0 && (divisor * factor - 1.0).abs() < 1e-6 {
        format!("was divided by {hedge}{}", spell(divisor))
    } else {
        format!("was multiplied by {hedge}{}", spell(factor))
    }
}

fn spell(factor: f64) -> String {
    if factor.fract() == 0.0 && (1e4..1e18).contains(&factor) { grouped(factor as u64) } else { factor.to_string() }
}
