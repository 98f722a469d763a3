//! What a profile proves about the share of a column's values below any point: its cumulative
//! distribution function, known exactly at some knots and bounded between them.

use super::value::Family;
use super::{ColumnProfile, Grid, QUANTILE_LEVELS};

/// Single precision's rounding. Ties that moved by less than this have not moved.
const FLOAT_NOISE: f64 = 2e-7;
const TIME_NOISE_SECONDS: f64 = 1e-3;
/// Noise that is large beside a column's range would hide every shift.
const MAX_NOISE_SHARE_OF_RANGE: f64 = 1e-4;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Knot {
    pub value: f64,
    /// At most this share is less than the value.
    pub below: f64,
    /// At least this share is less or equal.
    pub through: f64,
}

/// The least and the greatest that a share can be.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct ShareBounds {
    pub least: f64,
    pub most: f64,
}

/// A difference between two values that counts as none.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Slack {
    pub absolute: f64,
    /// A share of the value.
    pub relative: f64,
}

#[derive(Debug, Clone)]
pub(crate) struct Cdf {
    /// In rising order, and never empty.
    pub knots: Vec<Knot>,
    pub count: u64,
    /// The shares at the knots are exact, and not only bounds.
    exact: bool,
    /// What passing through another format can do to a value.
    noise: Slack,
    /// What the user counts as no difference.
    pub tolerance: Slack,
}

impl Cdf {
    /// `None` for a column with no finite number or time.
    pub fn of(column: &ColumnProfile) -> Option<Self> {
        let numbers = column.numbers.as_ref()?;
        let count = column.grid().map_or(column.values(), Grid::count);
        if count == 0 {
            return None;
        }
        let (knots, is_whole) = match column.grid() {
            Some(grid) => (knots_of_grid(grid), grid.whole),
            None => (knots_of_quantiles(&numbers.quantiles, count), column.logical.is_integer()),
        };
        let mut noise = Slack::default();
        if column.family() == Family::Time {
            noise.absolute = TIME_NOISE_SECONDS;
        } else if !is_whole {
            noise.relative = FLOAT_NOISE;
        }
        Some(Self { knots, count, exact: column.grid().is_some(), noise, tolerance: Slack::default() })
    }

    pub fn least(&self) -> f64 {
        self.knots[0].value
    }

    pub fn most(&self) -> f64 {
        self.knots[self.knots.len() - 1].value
    }

    /// With every value multiplied by a positive factor.
    pub fn scaled(&self, factor: f64) -> Self {
        let knots = self.knots.iter().map(|knot| Knot { value: knot.value * factor, ..*knot });
        Self { knots: knots.collect(), ..*self }
    }

    /// Of the share that is at or below `value`.
    pub fn bounds(&self, value: f64) -> ShareBounds {
        self.bounds_within(value, 0.0)
    }

    /// The same, where a knot within `slack` of the value counts as being on it.
    fn bounds_within(&self, value: f64, slack: f64) -> ShareBounds {
        let (before, after) = self.knots_around(value + slack);
        let least = before.map_or(0.0, |knot| knot.through);
        let is_on_a_knot = before.is_some_and(|knot| knot.value >= value - slack);
        let most = if self.exact && is_on_a_knot { least } else { after.map_or(1.0, |knot| knot.below) };
        ShareBounds { least, most }
    }

    /// The last knot at or below `value`, and the first above it.
    fn knots_around(&self, value: f64) -> (Option<&Knot>, Option<&Knot>) {
        let passed = self.knots.partition_point(|knot| knot.value <= value);
        (self.knots[..passed].last(), self.knots.get(passed))
    }

    /// A best guess at the share at or below `value`, for drawing.
    pub fn estimate(&self, value: f64) -> f64 {
        match self.knots_around(value) {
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
        let noise = Slack {
            absolute: self.noise.absolute.max(other.noise.absolute),
            relative: self.noise.relative.max(other.noise.relative),
        };
        self.lead_over(other, noise, self.tolerance).max(other.lead_over(self, noise, self.tolerance))
    }

    /// The most by which this function is surely above the other.
    fn lead_over(&self, other: &Self, noise: Slack, tolerance: Slack) -> f64 {
        let range = self.most() - self.least();
        let most_noise = if range > 0.0 { range * MAX_NOISE_SHARE_OF_RANGE } else { f64::MAX };
        let mut lead: f64 = 0.0;
        for knot in &self.knots {
            let size = knot.value.abs();
            let rounding = (size * noise.relative + noise.absolute).min(most_noise);
            let tolerated = tolerance.absolute.max(size * tolerance.relative);
            lead = lead.max(knot.through - other.bounds_within(knot.value, rounding + tolerated).most);
        }
        lead
    }
}

fn knots_of_grid(grid: &Grid) -> Vec<Knot> {
    let count = grid.count() as f64;
    let mut knots = Vec::new();
    for (index, value) in grid.values.iter().enumerate() {
        let below = grid.below[index];
        let through = below + grid.ties[index];
        knots.push(Knot { value: *value, below: below as f64 / count, through: through as f64 / count });
    }
    knots
}

/// For a profile written by DataSemver 0.8.2. An interpolated quantile is within one rank of its level.
fn knots_of_quantiles(quantiles: &[f64], count: u64) -> Vec<Knot> {
    let one_rank = 1.0 / count as f64;
    let mut knots = Vec::new();
    for (value, level) in quantiles.iter().zip(QUANTILE_LEVELS) {
        let below = if level == 0.0 { 0.0 } else { (level + one_rank).min(1.0) };
        let through = if level == 1.0 { 1.0 } else { (level - one_rank).max(0.0) };
        knots.push(Knot { value: *value, below, through });
    }
    knots
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{column, seeded};

    fn cdf(values: impl IntoIterator<Item = f64>) -> Cdf {
        Cdf::of(&column("x", values)).unwrap()
    }

    /// The textbook definition, from every value.
    fn true_distance(a: &[f64], b: &[f64]) -> f64 {
        let share = |values: &[f64], at: f64| values.iter().filter(|v| **v <= at).count() as f64 / values.len() as f64;
        a.iter().chain(b).map(|at| (share(a, *at) - share(b, *at)).abs()).fold(0.0, f64::max)
    }

    #[test]
    fn shares_are_exact_at_values_and_between_them() {
        let cdf = cdf([1.0, 2.0, 2.0, 5.0]);
        for (at, share) in [(0.5, 0.0), (1.0, 0.25), (2.0, 0.75), (4.9, 0.75), (5.0, 1.0), (9.0, 1.0)] {
            assert_eq!(cdf.bounds(at), ShareBounds { least: share, most: share }, "at {at}");
        }
    }

    #[test]
    fn the_distance_of_two_small_samples_is_that_worked_out_by_hand() {
        // At 2, the first has half its values and the second none. At 4 they have 1 and 0.4.
        assert_eq!(cdf([1.0, 2.0, 3.0, 4.0]).distance(&cdf([3.0, 4.0, 5.0, 6.0, 7.0])), 0.6);
    }

    #[test]
    fn rounding_to_single_precision_and_tolerated_moves_are_no_distance() {
        let tied = [0.1, 0.1, 0.1, 0.7];
        assert_eq!(cdf(tied).distance(&cdf(tied.map(|value| f64::from(value as f32)))), 0.0);
        let (mut old, moved) = (cdf(tied), cdf(tied.map(|value| value + 0.01)));
        assert_eq!(old.distance(&moved), 0.75);
        old.tolerance.absolute = 0.02;
        assert_eq!(old.distance(&moved), 0.0);
    }

    proptest! {
        #![proptest_config(seeded(30))]

        #[test]
        fn the_distance_is_never_overstated_and_low_by_two_steps_at_most(
            a in prop::collection::vec(0..1000i32, 1..500),
            b in prop::collection::vec(0..1200i32, 1..500),
        ) {
            let [a, b] = [a, b].map(|values| values.into_iter().map(f64::from).collect::<Vec<_>>());
            let shortfall = true_distance(&a, &b) - cdf(a.clone()).distance(&cdf(b.clone()));
            prop_assert!((-1e-12..=2.0 / 160.0).contains(&shortfall), "{shortfall}");
        }
    }
}
