//! What a profile proves about the share of a column's values below any point.

use super::value::Family;
use super::{ColumnProfile, QUANTILE_LEVELS};

/// Single precision's rounding. Ties that moved by less than this have not moved.
const FLOAT_NOISE: f64 = 2e-7;
const TIME_NOISE_SECONDS: f64 = 1e-3;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Knot {
    pub value: f64,
    /// At most this share is less than the value.
    pub below: f64,
    /// At least this share is less or equal.
    pub through: f64,
}

#[derive(Debug, Clone)]
pub(crate) struct Cdf {
    /// Never empty.
    pub knots: Vec<Knot>,
    pub count: u64,
    /// The shares at the knots are exact, and not only bounds.
    exact: bool,
    relative_noise: f64,
    absolute_noise: f64,
    /// The absolute and the relative difference that the user counts as none.
    pub tolerance: (f64, f64),
}

impl Cdf {
    pub fn of(column: &ColumnProfile) -> Option<Self> {
        let numbers = column.numbers.as_ref()?;
        let count = numbers.grid.as_ref().map_or(column.values(), |grid| grid.count());
        let share = |count_so_far: u64| count_so_far as f64 / count as f64;
        let knots = match &numbers.grid {
            Some(grid) => (0..grid.values.len())
                .map(|index| Knot {
                    value: grid.values[index],
                    below: share(grid.below[index]),
                    through: share(grid.below[index] + grid.ties[index]),
                })
                .collect(),
            // An interpolated quantile is within one rank of its level.
            None => (numbers.quantiles.iter().zip(QUANTILE_LEVELS))
                .map(|(value, level)| Knot {
                    value: *value,
                    below: if level == 0.0 { 0.0 } else { (level + share(1)).min(1.0) },
                    through: if level == 1.0 { 1.0 } else { (level - share(1)).max(0.0) },
                })
                .collect(),
        };
        let (relative_noise, absolute_noise) = match column.logical.family() {
            Family::Time => (0.0, TIME_NOISE_SECONDS),
            _ if numbers.grid.as_ref().map_or(column.logical.is_integer(), |grid| grid.whole) => (0.0, 0.0),
            _ => (FLOAT_NOISE, 0.0),
        };
        (count > 0).then_some(Self {
            knots,
            count,
            exact: numbers.grid.is_some(),
            relative_noise,
            absolute_noise,
            tolerance: (0.0, 0.0),
        })
    }

    pub fn least(&self) -> f64 {
        self.knots[0].value
    }

    pub fn most(&self) -> f64 {
        self.knots[self.knots.len() - 1].value
    }

    pub fn scaled(&self, factor: f64) -> Self {
        Self { knots: self.knots.iter().map(|knot| Knot { value: knot.value * factor, ..*knot }).collect(), ..*self }
    }

    /// The least and the greatest share that can be at or below `value`.
    pub fn bounds(&self, value: f64) -> (f64, f64) {
        self.bounds_within(value, 0.0)
    }

    fn bounds_within(&self, value: f64, noise: f64) -> (f64, f64) {
        let passed = self.knots.partition_point(|knot| knot.value <= value + noise);
        let before = passed.checked_sub(1).map(|index| self.knots[index]);
        let least = before.map_or(0.0, |knot| knot.through);
        let on_a_knot = self.exact && before.is_some_and(|knot| knot.value >= value - noise);
        (least, if on_a_knot { least } else { self.knots.get(passed).map_or(1.0, |knot| knot.below) })
    }

    /// A best guess at the share at or below `value`, for drawing.
    pub fn estimate(&self, value: f64) -> f64 {
        let passed = self.knots.partition_point(|knot| knot.value <= value);
        match (passed.checked_sub(1).map(|index| self.knots[index]), self.knots.get(passed)) {
            (None, _) => 0.0,
            (_, None) => 1.0,
            (Some(low), Some(high)) => {
                low.through + (high.below - low.through) * (value - low.value) / (high.value - low.value)
            }
        }
    }

    /// The Kolmogorov–Smirnov distance, never overstated: exact for up to 160 distinct values, and
    /// otherwise low by at most one step of each grid.
    pub fn distance(&self, other: &Self) -> f64 {
        let (relative, absolute) =
            (self.relative_noise.max(other.relative_noise), self.absolute_noise.max(other.absolute_noise));
        let tolerated = |value: f64| self.tolerance.0.max(self.tolerance.1 * value.abs());
        let lead = |a: &Self, b: &Self| {
            // Noise that is large beside the spread would hide every shift.
            let noise = |value: f64| {
                (value.abs() * relative + absolute).min(if a.most() > a.least() {
                    (a.most() - a.least()) * 1e-4
                } else {
                    f64::MAX
                })
            };
            a.knots
                .iter()
                .map(|knot| knot.through - b.bounds_within(knot.value, noise(knot.value) + tolerated(knot.value)).1)
                .fold(0.0, f64::max)
        };
        lead(self, other).max(lead(other, self))
    }
}
