//! `values_rescaled`: the same values in another unit, or the same times in another zone.
//!
//! The proof is a list of moves, each an old value and the new one that took its place. With as many
//! values as before, the profiles give them rank by rank. Otherwise only kept rows can.

mod factor;
mod zone;

use crate::detect::context::{Column, Context};
use crate::detect::signals::{Movement, Trend, to_digits};
use crate::detect::significance::Significance;
use crate::model::thresholds::{
    AGREEING_SHARE, KS_STEP, LEAP_SPREAD, MIN_ABRUPT_FACTOR, MIN_AGREED_UNIT_FACTOR, MIN_AGREEING_SERIES,
    MIN_MATCHED_ROWS, MIN_UNIT_FACTOR, MIN_VALUES_FOR_EXACT_FACTOR, MIN_VALUES_FOR_ROUNDED_FACTOR,
    MIN_VALUES_FOR_SIGN_CHANGE, NEGLIGIBLE_KS,
};
use crate::model::value::Family;
use crate::model::{Change, ChangeKind, Evidence, Grid, Pair};
use factor::{Precision, Sign};
use zone::ZoneMove;

#[derive(Debug, PartialEq)]
enum Rescaling {
    Factor(f64),
    /// It fits the distributions, or most of the rows.
    RoughFactor(f64),
    Zone(ZoneMove),
}

pub(super) fn rescaled(context: &Context<'_>, column: &Column<'_>) -> Option<Change> {
    let pair = &column.pair;
    if column.signals.is_identifier {
        if pair.new.family() != Family::Number {
            return None;
        }
        return Some(describe(pair, &factor_by_rank(pair).or_else(|| factor_by_kept_rows(column))?));
    }
    if column.kept_signals.is_clock {
        return None;
    }
    let movement = column.signals.movement.as_ref()?;
    let rescaling = if pair.new.family() == Family::Time {
        zone_by_rank(context, pair).or_else(|| zone_by_kept_rows(column))
    } else {
        factor_by_rank(pair)
            .or_else(|| factor_by_kept_rows(column))
            .or_else(|| leap_of_kept_rows(context, column))
            .or_else(|| usual_factor(movement, context.significance).filter(|_| kept_rows_allow_a_factor(column)))
    };
    Some(describe(pair, &rescaling?))
}

/// The old and new value at each rank that both grids hold. A negative factor reverses the ranks.
fn moves_by_rank(old: &Grid, new: &Grid, sign: Sign) -> Vec<(f64, f64)> {
    let last = old.count() - 1;
    let other_rank = |rank: u64| if sign == Sign::Negative { last - rank } else { rank };
    let mut moves = Vec::new();
    for rank in old.ends_of_ties().chain(new.ends_of_ties().map(other_rank)) {
        if let (Some(from), Some(to)) = (old.at_rank(rank), new.at_rank(other_rank(rank))) {
            moves.push((from, to));
        }
    }
    moves
}

fn factor_by_rank(pair: &Pair<'_>) -> Option<Rescaling> {
    let (old, new) = (pair.old.grid()?, pair.new.grid()?);
    if old.count() != new.count() || old.values.len() < MIN_VALUES_FOR_EXACT_FACTOR {
        return None;
    }
    // Few values fit some factor by luck, unless they fit it to the last digit.
    let mut precisions = vec![Precision::Exact];
    if old.values.len().min(new.values.len()) >= MIN_VALUES_FOR_ROUNDED_FACTOR {
        precisions.push(Precision::of(new));
    }
    let factor =
        Sign::BOTH.into_iter().find_map(|sign| factor::fit(&moves_by_rank(old, new, sign), sign, &precisions))?;
    let straddles_zero = old.values[0] < 0.0 && new.values[0] < 0.0;
    if factor == -1.0 && straddles_zero && old.values.len() < MIN_VALUES_FOR_SIGN_CHANGE {
        return None;
    }
    Some(Rescaling::Factor(factor))
}

/// Readings taken an hour later look the same, so most other columns must have stayed as they were.
fn zone_by_rank(context: &Context<'_>, pair: &Pair<'_>) -> Option<Rescaling> {
    let (old, new) = (pair.old.grid()?, pair.new.grid()?);
    if old.count() != new.count() || old.values.len() < 2 {
        return None;
    }
    let zone_move = zone::fit(&moves_by_rank(old, new, Sign::Positive), old.values.len())?;
    let others: Vec<_> = context.pairing.pairs.iter().filter(|other| other.new.family() != Family::Time).collect();
    let unchanged = others.iter().filter(|other| other.same_values() == Some(true)).count();
    if unchanged * 2 >= others.len() { Some(Rescaling::Zone(zone_move)) } else { None }
}

fn zone_by_kept_rows(column: &Column<'_>) -> Option<Rescaling> {
    let moves = &column.revised()?.moves;
    let distinct = column.pair.new.distinct? as usize;
    if (moves.len() as u64) < MIN_MATCHED_ROWS || distinct < MIN_VALUES_FOR_EXACT_FACTOR {
        return None;
    }
    zone::fit(moves, moves.len()).map(Rescaling::Zone)
}

fn factor_by_kept_rows(column: &Column<'_>) -> Option<Rescaling> {
    let moves = &column.revised()?.moves;
    let estimate = column.kept_signals.factor?;
    let sign = if estimate < 0.0 { Sign::Negative } else { Sign::Positive };
    let precisions = [Precision::Exact, Precision::of(column.pair.new.grid()?)];
    // Where some rows were also revised, no factor fits all, and the estimate must do.
    Some(
        factor::fit(moves, sign, &precisions).map_or(Rescaling::RoughFactor(to_digits(estimate, 4)), Rescaling::Factor),
    )
}

/// Values that were read again and also changed their unit: nearly all moved by a large factor, each by its own.
fn leap_of_kept_rows(context: &Context<'_>, column: &Column<'_>) -> Option<Rescaling> {
    let ratios = sorted_ratios(column)?;
    let median = ratios[ratios.len() / 2];
    let size = size_of(median);
    // The greater the factor, the more the rows may differ about it.
    let agreeing = ratios.iter().filter(|ratio| (*ratio / median).ln().abs() <= LEAP_SPREAD * size.ln()).count();
    if size < MIN_AGREED_UNIT_FACTOR || (agreeing as f64) < AGREEING_SHARE * ratios.len() as f64 {
        return None;
    }
    // A small factor may be growth, if the other measures grew too.
    let others =
        context.columns.iter().filter(|other| other.kept_signals.is_measure && other.pair.name() != column.pair.name());
    let mut other_medians = others.filter_map(sorted_ratios).map(|ratios| ratios[ratios.len() / 2]);
    if size < MIN_UNIT_FACTOR
        && other_medians.any(|other| size_of(other) >= MIN_ABRUPT_FACTOR && (other > 1.0) == (median > 1.0))
    {
        return None;
    }
    let size = to_digits(size, 2);
    Some(Rescaling::RoughFactor(if median > 1.0 { size } else { 1.0 / size }))
}

fn size_of(factor: f64) -> f64 {
    factor.max(1.0 / factor)
}

/// Of the new kept values to the old ones, without their signs. `None` if they are few, or mostly of zeros.
fn sorted_ratios(column: &Column<'_>) -> Option<Vec<f64>> {
    let moves = &column.revised()?.moves;
    let mut ratios: Vec<f64> =
        moves.iter().map(|(old, new)| (new / old).abs()).filter(|ratio| ratio.is_normal()).collect();
    ratios.sort_by(f64::total_cmp);
    if (ratios.len() as u64) < MIN_AGREEING_SERIES || ratios.len() * 2 < moves.len() { None } else { Some(ratios) }
}

/// Distributions can fit a factor by luck, and kept rows that stayed refute it.
fn kept_rows_allow_a_factor(column: &Column<'_>) -> bool {
    let kept = column.aligned.and_then(|aligned| aligned.kept.as_ref());
    kept.is_none_or(|kept| kept.rows < MIN_MATCHED_ROWS || column.kept_signals.has_moved)
}

/// With no moves to go by, a shift is tried against the usual factors: powers of ten, minutes and hours.
fn usual_factor(movement: &Movement, significance: Significance) -> Option<Rescaling> {
    let Movement { old, new, trend, .. } = movement;
    if *trend != Trend::Shifted || old.knots.len() < MIN_VALUES_FOR_ROUNDED_FACTOR {
        return None;
    }
    let powers_of_ten = (1..=9).map(|power| 10f64.powi(power));
    for factor in powers_of_ten.chain([60.0, 3600.0]).flat_map(|factor| [factor, 1.0 / factor]) {
        let distance = old.scaled(factor).distance(new);
        let is_chance =
            distance < NEGLIGIBLE_KS || !significance.distance_is_significant(distance, old.count, new.count);
        if distance < KS_STEP && is_chance {
            return Some(Rescaling::RoughFactor(factor));
        }
    }
    None
}

fn describe(pair: &Pair<'_>, rescaling: &Rescaling) -> Change {
    let (predicate, evidence) = match *rescaling {
        Rescaling::Factor(factor) => (factor::describe(factor, ""), Evidence::Factor(factor)),
        Rescaling::RoughFactor(factor) => (factor::describe(factor, "about "), Evidence::Factor(factor)),
        Rescaling::Zone(moved) => (moved.to_string(), Evidence::ZoneOffset { seconds: moved.seconds as i64 }),
    };
    Change::of_column(ChangeKind::ValuesRescaled, pair.name(), predicate).with(evidence)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{column, pair};

    fn factor(old: &[f64], new: &[f64]) -> Option<Rescaling> {
        factor_by_rank(&pair(&column("x", old), &column("x", new)))
    }

    #[test]
    fn three_values_prove_an_exact_factor_in_any_order() {
        assert_eq!(factor(&[1.5, 2.0, 7.25], &[725.0, 150.0, 200.0]), Some(Rescaling::Factor(100.0)));
        assert_eq!(factor(&[1.0, 2.0, 7.0], &[-1.0, -2.0, -7.0]), Some(Rescaling::Factor(-1.0)));
        assert_eq!(factor(&[1.5, 2.0], &[150.0, 200.0]), None);
        assert_eq!(factor(&[1.5, 2.0, 7.25], &[150.0, 200.0, 726.0]), None);
    }

    #[test]
    fn miles_become_rounded_kilometres_and_celsius_is_no_factor_of_fahrenheit() {
        let miles = [10.0, 26.2, 50.0, 100.0, 250.0, 500.0, 1000.0, 2500.0];
        let kilometres = [16.1, 42.2, 80.5, 160.9, 402.3, 804.7, 1609.3, 4023.4];
        let Some(Rescaling::Factor(found)) = factor(&miles, &kilometres) else { panic!("no factor") };
        assert!((found - 1.609_344).abs() < 1e-4, "{found}");
        assert_eq!(factor(&miles, &miles.map(|celsius| celsius * 1.8 + 32.0)), None);
    }

    #[test]
    fn a_few_values_around_zero_mirror_themselves_by_luck() {
        assert_eq!(factor(&[-2.0, 1.0, 3.0], &[2.0, -1.0, -3.0]), None);
    }
}
