//! Tells the drift of a value that was read again from a fault that only looks like one.

use crate::detect::context::{Column, Context};
use crate::model::thresholds::{
    CLEAR_OF_HISTORY, DRIFT_DISTANCE, LEAP_DISTANCE, MAX_CODES, MAX_REBASING, MIN_ASSOCIATION, PILED_SHARE, RARE_SHARE,
    WHOLE_BATCH_SHARE,
};
use crate::model::{Grid, Pair};

pub(super) fn is_rebasing(factor: f64) -> bool {
    (factor - 1.0).abs() <= MAX_REBASING
}

pub(super) fn is_drift(context: &Context<'_>, column: &Column<'_>) -> bool {
    let pair = &column.pair;
    // Changes may all turn negative on a bad day, but not with the largest becoming the least.
    let turned_negative =
        pair.old.range.zip(pair.new.range).is_some_and(|((least, _), (_, most))| least >= 0.0 && most <= 0.0);
    let changed_sign = turned_negative && column.revised().is_none_or(|kept| kept.association <= -MIN_ASSOCIATION);
    !changed_sign && !has_piled_up(pair) && (context.declared.is_some() || !leapt_from_the_others(context, column))
}

/// Whether many rows went to one value: a default, a cap or a placeholder.
fn has_piled_up(pair: &Pair<'_>) -> bool {
    let took_over = |old: f64, new: f64| new >= WHOLE_BATCH_SHARE && new - old >= CLEAR_OF_HISTORY;
    if let (Some(old), Some(new)) = (&pair.old.categories, &pair.new.categories) {
        return old.shares_beside(new).iter().any(|share| share.label.is_some() && took_over(share.old, share.new));
    }
    let (Some(old), Some(new)) = (pair.old.grid(), pair.new.grid()) else { return false };
    // A few codes or small counts trade large shares as a matter of course.
    let is_varied = pair.old.distinct > Some(MAX_CODES as u64);
    new.values.iter().any(|value| {
        let (before, after) = (share_of(old, *value), share_of(new, *value));
        took_over(before, after) || (is_varied && before < RARE_SHARE && after >= PILED_SHARE)
    })
}

/// A value that is not on the grid is rare.
fn share_of(grid: &Grid, value: f64) -> f64 {
    let place = grid.values.iter().position(|known| *known == value);
    place.map_or(0.0, |place| grid.ties[place] as f64 / grid.count() as f64)
}

/// A measure that left its range, while others that were read again stayed in theirs, may be in another unit.
/// Changes and balances, which have both signs, do that as a matter of course.
fn leapt_from_the_others(context: &Context<'_>, column: &Column<'_>) -> bool {
    let distance = |column: &Column<'_>| column.revised().map_or(0.0, |kept| kept.distance);
    let has_one_sign =
        [column.pair.old, column.pair.new].iter().any(|side| side.range.is_some_and(|(least, _)| least > 0.0));
    if !has_one_sign || distance(column) < LEAP_DISTANCE || !column.kept_signals.is_measure {
        return false;
    }
    let measures = context.columns.iter().filter(|other| other.kept_signals.is_measure);
    let (calm, moved): (Vec<_>, Vec<_>) = measures.partition(|other| distance(other) < DRIFT_DISTANCE);
    // A least and a greatest value, or a length and a width, change their unit together.
    moved.len() == 1 || (moved.len() == 2 && calm.iter().any(|other| other.kept_signals.has_moved))
}
