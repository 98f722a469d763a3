//! Values far outside the old range, and placeholders such as -999.

use crate::detect::significance::Significance;
use crate::model::thresholds::{
    EPSILON, MAX_CODES_WITH_ZERO, MAX_OUTLIER_SHARE, MAX_PAUSE_SECONDS, MAX_SHARE_BESIDE_PLACEHOLDER, OUTLIER_SHARE,
};
use crate::model::value::Family;
use crate::model::{Cdf, Knot, Pair, is_placeholder_number};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::detect) enum Outliers {
    /// At least this share is far out. `farthest` may be infinite.
    FarOut {
        share: f64,
        farthest: f64,
    },
    Placeholder {
        share: f64,
        value: f64,
    },
}

/// `is_growing_period` says that these are times, and that the new ones follow the old.
pub(super) fn find(
    pair: &Pair<'_>,
    [old, new]: [&Cdf; 2],
    is_growing_period: bool,
    significance: Significance,
) -> Option<Outliers> {
    far_out(pair, [old, new], is_growing_period, significance).or_else(|| placeholder(pair, [old, new], significance))
}

/// Values are far out when they pass an old extreme by more than that extreme's distance from the
/// median, and by more than the spread of the middle 80%.
fn far_out(
    pair: &Pair<'_>,
    [old, new]: [&Cdf; 2],
    is_growing_period: bool,
    significance: Significance,
) -> Option<Outliers> {
    let [least, _, _, tenth, _, median, _, ninetieth, _, _, most] = pair.old.numbers.as_ref()?.quantiles[..] else {
        return None;
    };
    let mut spread = ninetieth - tenth;
    if is_growing_period {
        spread = spread.max(MAX_PAUSE_SECONDS);
    } else if most == least {
        return None;
    }
    let floor = least - spread.max(median - least);
    let ceiling = most + spread.max(most - median);
    let count = |share: f64| (share * new.count as f64).round() as u64;
    let below = count(new.bounds(floor.next_down()).least);
    let above = count(1.0 - new.bounds(ceiling).most);
    let infinite = match (pair.old.grid(), pair.new.grid()) {
        (Some(old), Some(new)) if old.infinite == 0 => new.infinite,
        _ => 0,
    };

    let values = new.count + infinite;
    let share = (below + above + infinite) as f64 / values as f64;
    let all_has_moved = share > MAX_OUTLIER_SHARE && infinite == 0;
    let at_one_end = below.max(above).max(infinite);
    if share < OUTLIER_SHARE - EPSILON
        || all_has_moved
        || !significance.extremes_are_significant(at_one_end, old.count, values)
    {
        return None;
    }
    let farthest = if infinite > below.max(above) {
        f64::INFINITY
    } else if below > above {
        new.least()
    } else {
        new.most()
    };
    Some(Outliers::FarOut { share, farthest })
}

/// One end of the new values.
struct End<'a> {
    knot: &'a Knot,
    /// How far it lies outside the old range.
    gap: f64,
    /// The share of values between it and the old range.
    share_between: f64,
}

/// A customary stand-in for a gap that is common now, and lies apart from every old value.
fn placeholder(pair: &Pair<'_>, [old, new]: [&Cdf; 2], significance: Significance) -> Option<Outliers> {
    if pair.new.family() != Family::Number {
        return None;
    }
    let (low, high) = (new.knots.first()?, new.knots.last()?);
    let under_old_range = new.bounds(old.least().next_down()).least;
    let through_old_range = new.bounds(old.most()).most;
    let ends = [
        End { knot: low, gap: old.least() - low.value, share_between: under_old_range - low.through },
        End { knot: high, gap: high.value - old.most(), share_between: high.below - through_old_range },
    ];
    for End { knot, gap, share_between } in ends {
        let share = knot.through - knot.below;
        let count = (share * new.count as f64).round() as u64;
        // A gap of 1 is only the next whole number.
        let stands_apart = gap > 1.0 && share_between < share * MAX_SHARE_BESIDE_PLACEHOLDER;
        if stands_apart
            && (OUTLIER_SHARE - EPSILON..=MAX_OUTLIER_SHARE).contains(&share)
            && is_customary(knot.value, pair)
            && significance.extremes_are_significant(count, old.count, new.count)
        {
            return Some(Outliers::Placeholder { share, value: knot.value });
        }
    }
    None
}

/// -1, 99, -999 and the like, and 0 among measures.
fn is_customary(value: f64, pair: &Pair<'_>) -> bool {
    is_placeholder_number(value) || (value == 0.0 && pair.old.distinct > Some(MAX_CODES_WITH_ZERO))
}
