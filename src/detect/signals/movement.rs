//! How the distribution of a column of numbers or times moved.

use super::outliers::{self, Outliers};
use crate::detect::significance::Significance;
use crate::model::thresholds::{EPSILON, HISTORY_SLACK, KS_STEP, MAX_ID_SPEEDUP, SETTLED_QUANTILE};
use crate::model::value::Family;
use crate::model::{CALENDARS, Cdf, EPOCHS, Pair, Slack, is_named_like_an_id};

pub(in crate::detect) struct Movement {
    pub old: Cdf,
    pub new: Cdf,
    /// The Kolmogorov–Smirnov distance.
    pub distance: f64,
    pub trend: Trend,
    pub outliers: Option<Outliers>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::detect) enum Trend {
    Steady,
    /// A time, a year or a counter kept its history and ran on.
    Extended,
    /// By enough to matter, and beyond chance.
    Shifted,
}

impl Movement {
    /// `None` unless both sides have numbers or times, and for a single time on each side, which is a stamp.
    pub fn of(pair: &Pair<'_>, tolerance: Slack, significance: Significance) -> Option<Self> {
        let mut old = Cdf::of(pair.old)?;
        let new = Cdf::of(pair.new)?;
        old.tolerance = tolerance;
        let is_time = pair.new.family() == Family::Time;
        if is_time && old.least() == old.most() && new.least() == new.most() {
            return None;
        }
        // A year or a running number grows with an append just as a date does.
        let counts_on = !is_time && is_clock_or_counter(pair, &old, &new);
        let is_append = (is_time || counts_on || pair.new.logical.is_integer()) && only_grew_at_its_ends(&old, &new);
        let outliers = if counts_on && is_append {
            None
        } else {
            outliers::find(pair, [&old, &new], is_time && is_append, significance)
        };

        let distance = old.distance(&new);
        let trend = if is_append && outliers.is_none() {
            if is_time || counts_on { Trend::Extended } else { Trend::Steady }
        } else if distance >= KS_STEP - EPSILON && significance.distance_is_significant(distance, old.count, new.count)
        {
            Trend::Shifted
        } else {
            Trend::Steady
        };
        Some(Self { old, new, distance, trend, outliers })
    }
}

/// Numbers that tell the time, or ids that are handed out in turn and go on at a like pace.
fn is_clock_or_counter(pair: &Pair<'_>, old: &Cdf, new: &Cdf) -> bool {
    let lies_within = |(least, most): (f64, f64)| least <= new.least() && new.most() <= most;
    if EPOCHS.into_iter().any(lies_within) {
        return true;
    }
    let spacing = |cdf: &Cdf| (cdf.most() - cdf.least() + 1.0) / cdf.count as f64;
    let is_counter =
        is_named_like_an_id(pair.name()) && new.least() == old.least() && spacing(new) <= MAX_ID_SPEEDUP * spacing(old);
    pair.new.logical.is_integer() && (is_counter || CALENDARS.into_iter().any(lies_within))
}

/// Whether every stretch of the old range still has its values, and most of the added ones lie at
/// or past its ends.
fn only_grew_at_its_ends(old: &Cdf, new: &Cdf) -> bool {
    let covers_old_range = new.least() <= old.least() && new.most() >= old.most();
    let is_wider = new.least() < old.least() || new.most() > old.most();
    if new.count <= old.count || !covers_old_range || !is_wider {
        return false;
    }
    let (before, after) = (old.count as f64, new.count as f64);
    // Bounds on the number of values that were added up to a point.
    let least_added = |value: f64| new.bounds(value).least * after - old.bounds(value).most * before;
    let most_added = |value: f64| new.bounds(value).most * after - old.bounds(value).least * before;

    // That number can only fall where old values are gone. The half allows for rounding.
    let earlier = new.bounds(old.least().next_down());
    let mut surely_added = earlier.least * after;
    for knot in &old.knots {
        surely_added = surely_added.max(least_added(knot.value));
        if most_added(knot.value) < surely_added - HISTORY_SLACK * before - 0.5 {
            return false;
        }
    }
    let settled = old.knots.iter().rfind(|knot| knot.through <= SETTLED_QUANTILE).unwrap_or(&old.knots[0]);
    let added_within = least_added(settled.value) - earlier.most * after;
    added_within <= (after - before) / 2.0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{column, pair};

    fn movement(name: &str, old: impl Iterator<Item = i32>, new: impl Iterator<Item = i32>) -> Movement {
        let (old, new) = (column(name, old), column(name, new));
        Movement::of(&pair(&old, &new), Slack::default(), Significance::among(1)).unwrap()
    }

    #[test]
    fn a_shift_is_significant_where_the_bound_says_so() {
        // With 100 values a side, 2 exp(-100 d²) < 0.0025 from d = 0.2586.
        for (step, trend) in [(25, Trend::Steady), (26, Trend::Shifted)] {
            let moved = movement("x", 0..100, step..100 + step);
            assert!((moved.distance - f64::from(step) / 100.0).abs() < 1e-12);
            assert_eq!(moved.trend, trend);
        }
    }

    #[test]
    fn a_significant_shift_under_a_tenth_is_steady() {
        let repeated = |from: i32| (0..20_000).map(move |row| from + row % 100);
        assert_eq!(movement("x", repeated(0), repeated(9)).trend, Trend::Steady);
        assert_eq!(movement("x", repeated(0), repeated(10)).trend, Trend::Shifted);
    }

    #[test]
    fn years_that_run_on_are_extended_unless_some_are_gone() {
        assert_eq!(movement("year", 1900..1950, 1900..2020).trend, Trend::Extended);
        assert_eq!(movement("year", 1900..1950, (1900..1910).chain(1930..2020)).trend, Trend::Shifted);
    }

    #[test]
    fn a_placeholder_and_far_values_have_their_shares() {
        let with = |odd: i32| (0..1000).map(move |row| if row < 50 { odd } else { 10 + row % 100 });
        let old = || (0..1000).map(|row| 10 + row % 100);
        assert_eq!(movement("x", old(), with(-1)).outliers, Some(Outliers::Placeholder { share: 0.05, value: -1.0 }));
        assert_eq!(movement("x", old(), with(5000)).outliers, Some(Outliers::FarOut { share: 0.05, farthest: 5000.0 }));
        assert_eq!(movement("x", old(), with(120)).outliers, None);
    }
}
