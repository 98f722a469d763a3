//! The same values in another unit, or the same times in another zone.

use super::chance::Chance;
use crate::model::value::Family;
use crate::model::{Cdf, Change, ChangeKind, ColumnProfile, Grid, Pair};

/// A factor this close to 1 is noise.
const SMALLEST_CHANGE: f64 = 1e-4;
/// The values must have moved by this many times what rounding could explain.
const CLEAR_OF_ROUNDING: f64 = 10.0;
/// Single precision's rounding, which a conversion may have passed through.
const ARITHMETIC: f64 = 3e-7;
const QUARTER_HOUR: f64 = 900.0;
const HOUR: f64 = 3600.0;
const WIDEST_OFFSET: f64 = 26.0 * HOUR;

fn grid(column: &ColumnProfile) -> Option<&Grid> {
    column.numbers.as_ref()?.grid.as_ref()
}

/// The old and new value at each rank that both grids hold, counting the new from the top if `reversed`.
fn rank_by_rank(old: &Grid, new: &Grid, reversed: bool) -> Vec<(f64, f64)> {
    let last = old.count() - 1;
    let ends = |grid: &Grid| {
        grid.below.iter().zip(&grid.ties).flat_map(|(below, ties)| [*below, below + ties - 1]).collect::<Vec<_>>()
    };
    let mirrored = |rank: u64| if reversed { last - rank } else { rank };
    let ranks = ends(old).into_iter().chain(ends(new).into_iter().map(mirrored));
    ranks.filter_map(|rank| old.at_rank(rank).zip(new.at_rank(mirrored(rank)))).collect()
}

/// A factor that maps every value to its successor, rounding allowed for.
pub(super) fn factor(pair: &Pair<'_>) -> Option<Change> {
    let (old, new) = (grid(pair.old)?, grid(pair.new)?);
    if old.count() != new.count() {
        return None;
    }
    let factor = [false, true].into_iter().find_map(|reversed| {
        let values = rank_by_rank(old, new, reversed);
        // Few values fit some factor by luck, unless they fit it to the last digit.
        let exactly =
            (old.values.len() >= 3).then(|| fit(&values, reversed, |value| value.abs() * ARITHMETIC)).flatten();
        exactly.or_else(|| {
            (old.values.len().min(new.values.len()) >= 8).then(|| fit(&values, reversed, rounding_of(new))).flatten()
        })
    })?;
    // Values that are symmetric about zero, or few, can mirror themselves by luck.
    (factor != -1.0 || old.values.len() >= 20 || old.values[0] >= 0.0 || new.values[0] >= 0.0)
        .then(|| rescaled(pair, factor, ""))
}

/// Where rows came or went too, ranks no longer match, so only the usual factors are tried.
pub(super) fn usual_factor(pair: &Pair<'_>, old: &Cdf, new: &Cdf, chance: Chance) -> Option<Change> {
    let powers = (1..=9).map(|power| 10f64.powi(power));
    let fits = |factor: &f64| {
        let distance = old.scaled(*factor).distance(new);
        distance < 0.1 && (distance < 0.03 || !chance.rules_out_distance(distance, old.count, new.count))
    };
    let factor = powers
        .chain([60.0, 3600.0])
        .flat_map(|factor| [factor, 1.0 / factor])
        .filter(|_| old.knots.len() >= 8)
        .find(fits)?;
    Some(rescaled(pair, factor, "about "))
}

fn rescaled(pair: &Pair<'_>, factor: f64, hedge: &str) -> Change {
    let divisor = (1.0 / factor).round();
    let predicate = if factor == -1.0 {
        "changed sign".into()
    } else if divisor > 1.0 && (divisor * factor - 1.0).abs() < 1e-6 {
        format!("was divided by {hedge}{divisor}")
    } else {
        format!("was multiplied by {hedge}{factor}")
    };
    Change::of_column(ChangeKind::ValuesRescaled, pair.name(), predicate).with_detail("factor", factor)
}

/// Each pair allows the factors within `slack` of its quotient; all must allow one.
fn fit(values: &[(f64, f64)], negative: bool, slack: impl Fn(f64) -> f64) -> Option<f64> {
    let (mut least, mut most) = if negative { (f64::MIN, 0.0) } else { (0.0, f64::MAX) };
    for &(old, new) in values {
        if old == 0.0 {
            (new.abs() <= slack(new)).then_some(())?;
        } else {
            let (a, b) = ((new - slack(new)) / old, (new + slack(new)) / old);
            (least, most) = (a.min(b).max(least), a.max(b).min(most));
        }
    }
    let middle = least.midpoint(most);
    let roundest = (0..17)
        .filter_map(|digits| format!("{middle:.digits$e}").parse().ok())
        .find(|factor| (least..=most).contains(factor))?;
    let moved = values.iter().filter(|(old, new)| (new - old).abs() > CLEAR_OF_ROUNDING * slack(*new)).count();
    let is_pinned = (most - least) < 0.1 * middle.abs();
    (is_pinned && f64::abs(roundest - 1.0) > SMALLEST_CHANGE && moved * 4 >= values.len()).then_some(roundest)
}

/// One unit in the last place that the values were rounded or cut to, whether that is a number of
/// decimals or of significant digits.
fn rounding_of(grid: &Grid) -> impl Fn(f64) -> f64 {
    let digits_and_exponent = |value: f64| {
        let text = format!("{:e}", value.abs());
        let (digits, exponent) = text.split_once('e').unwrap_or_default();
        (digits.bytes().filter(u8::is_ascii_digit).count() as i32, exponent.parse::<i32>().unwrap_or(0))
    };
    let spelled: Vec<_> =
        grid.values.iter().filter(|value| **value != 0.0).map(|value| digits_and_exponent(*value)).collect();
    let significant = spelled.iter().map(|(digits, _)| *digits).max().unwrap_or(1);
    let last_place = spelled.iter().map(|(digits, exponent)| exponent - digits + 1).min().unwrap_or(0);
    move |value| {
        let place =
            if value == 0.0 { last_place } else { last_place.max(digits_and_exponent(value).1 - significant + 1) };
        10f64.powi(place).max(value.abs() * ARITHMETIC)
    }
}

/// Every time moved by one zone's offset, or by the two of a zone with summer time.
pub(super) fn offset(pair: &Pair<'_>) -> Option<Change> {
    let (old, new) = (grid(pair.old)?, grid(pair.new)?);
    if old.count() != new.count() || old.values.len() < 2 {
        return None;
    }
    zone_move(pair, &rank_by_rank(old, new, false), old.values.len())
}

/// The factor or offset that takes each row's old value to its new one.
pub(super) fn of_matched_rows(pair: &Pair<'_>, moves: &[(f64, f64)]) -> Option<Change> {
    let new = grid(pair.new).filter(|new| moves.len() >= 8 && new.values.len() >= 3)?;
    if pair.new.logical.family() == Family::Time {
        return zone_move(pair, moves, moves.len());
    }
    let fits = |negative| {
        fit(moves, negative, |value| value.abs() * ARITHMETIC).or_else(|| fit(moves, negative, rounding_of(new)))
    };
    fits(false).or_else(|| fits(true)).map(|factor| rescaled(pair, factor, ""))
}

fn zone_move(pair: &Pair<'_>, moves: &[(f64, f64)], distinct: usize) -> Option<Change> {
    let mut offsets: Vec<f64> = moves.iter().map(|(old, new)| ((new - old) * 1e3).round() / 1e3).collect();
    offsets.sort_by(f64::total_cmp);
    let (least, usual, most) = (*offsets.first()?, offsets[offsets.len() / 2], *offsets.last()?);
    // The hour that autumn repeats puts a few times out of order.
    let at_either = offsets.iter().filter(|offset| [least, most].contains(offset)).count();
    let one_zone = least == most || (most - least == HOUR && distinct >= 20 && at_either * 10 >= offsets.len() * 9);
    let offset = if usual == 0.0 { least + most } else { usual };
    // A whole day is a date that moved, not a zone.
    let is_zone = offset % QUARTER_HOUR == 0.0 && offset % (24.0 * HOUR) != 0.0 && offset.abs() <= WIDEST_OFFSET;
    let moved = offsets.iter().filter(|offset| **offset != 0.0).count();
    (one_zone && is_zone && moved * 4 >= offsets.len()).then(|| {
        let (hours, direction) = (offset.abs() / HOUR, if offset < 0.0 { "earlier" } else { "later" });
        let season = if least == most { "" } else { " (by an hour more or less in part of the year)" };
        let predicate = format!("moved {hours} h {direction}{season}, as if its time zone had changed");
        Change::of_column(ChangeKind::ValuesRescaled, pair.name(), predicate)
            .with_detail("offset_seconds", offset as i64)
    })
}
