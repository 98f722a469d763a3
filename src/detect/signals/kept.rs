//! What kind of move a column made in the kept rows.

use super::rounding::last_place;
use crate::model::thresholds::{
    AGREEING_SHARE, MAX_MISJOINED_ASSOCIATION, MIN_DISTINCT_FOR_RENAME, MIN_MATCHED_ROWS, MIN_VALUES_FOR_EXACT_FACTOR,
    MOVED_SHARE,
};
use crate::model::value::Family;
use crate::model::{AlignedColumn, Pair, is_identifier, is_named_like_an_id};

/// The estimate of a factor comes from rounded values, so it is off by about this share.
const FACTOR_ERROR: f64 = 1e-3;

#[derive(Debug, Clone, Copy, Default)]
pub(in crate::detect) struct KeptSignals {
    /// It has one value in each version, and another in the new: a release's date, name or number.
    pub is_stamp: bool,
    /// Its times moved on to after all the old ones, as those of a last edit or reading do.
    pub is_clock: bool,
    /// It holds numbers that vary, and that name nothing.
    pub is_measure: bool,
    /// Many of its kept rows differ.
    pub has_moved: bool,
    /// They moved from where they were, and were not drawn anew.
    pub has_drifted: bool,
    /// The factor that takes nearly every kept value to its new one.
    pub factor: Option<f64>,
}

impl KeptSignals {
    pub fn measure(pair: &Pair<'_>, aligned: Option<&AlignedColumn>) -> Self {
        let mut signals = Self { is_stamp: is_stamp(pair), ..Self::default() };
        let Some(AlignedColumn { tally, kept: Some(kept), .. }) = aligned else { return signals };
        if signals.is_stamp || kept.rows == 0 || !pair.same_family() {
            return signals;
        }
        let is_name = is_identifier(pair.old) || is_named_like_an_id(pair.name());
        signals.is_measure = pair.new.family() == Family::Number && !is_name && pair.new.distinct > Some(1);
        if tally.mismatches > 0 {
            signals.has_moved = kept.changed_share() >= MOVED_SHARE;
            signals.has_drifted = signals.has_moved && kept.association >= MAX_MISJOINED_ASSOCIATION;
            match pair.new.family() {
                Family::Time => signals.is_clock = is_clock(pair, &kept.moves),
                Family::Number => signals.factor = common_factor(&kept.moves),
                _ => {}
            }
        }
        signals
    }
}

fn is_stamp(pair: &Pair<'_>) -> bool {
    let has_one_value = pair.old.distinct == Some(1) && pair.new.distinct == Some(1);
    let is_another_value = pair.old.range != pair.new.range || pair.old.mode != pair.new.mode;
    has_one_value && is_another_value && pair.same_family() && pair.old.values().min(pair.new.values()) > 1
}

fn is_clock(pair: &Pair<'_>, moves: &[(f64, f64)]) -> bool {
    let Some((_, latest)) = pair.old.range else { return false };
    let changed: Vec<_> = moves.iter().filter(|(old, new)| old != new).collect();
    let Some((first_old, first_new)) = changed.first() else { return false };
    // Many times that all moved alike were shifted, not taken again.
    let all_moved_alike = changed.iter().all(|(old, new)| new - old == first_new - first_old);
    let later = changed.iter().filter(|(_, new)| *new >= latest).count();
    later as f64 >= AGREEING_SHARE * changed.len() as f64
        && !(all_moved_alike && pair.old.distinct >= Some(MIN_DISTINCT_FOR_RENAME))
}

/// The median ratio, if nearly every move has it within the rounding of its new value, and most need it.
fn common_factor(moves: &[(f64, f64)]) -> Option<f64> {
    let mut moves: Vec<(f64, f64)> = moves.iter().copied().filter(|(old, new)| *old != 0.0 || *new != 0.0).collect();
    moves.sort_by(|a, b| a.0.abs().total_cmp(&b.0.abs()));
    let distinct = moves.chunk_by(|a, b| a.0 == b.0).count();
    if (moves.len() as u64) < MIN_MATCHED_ROWS || distinct < MIN_VALUES_FOR_EXACT_FACTOR {
        return None;
    }
    // Rounding has the least say in the ratios of the larger values.
    let mut ratios: Vec<f64> = moves[moves.len() / 2..].iter().map(|(old, new)| new / old).collect();
    ratios.sort_by(f64::total_cmp);
    let factor = ratios[ratios.len() / 2];
    let share_fitting = |factor: f64| {
        let fits = |(old, new): &&(f64, f64)| {
            (new - factor * old).abs() <= 10f64.powi(last_place(*new).min(0)) + FACTOR_ERROR * new.abs()
        };
        moves.iter().filter(fits).count() as f64 / moves.len() as f64
    };
    let is_needed = share_fitting(1.0) < 0.5;
    if factor.is_normal() && is_needed && share_fitting(factor) >= AGREEING_SHARE { Some(factor) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_factor_is_found_through_rounding_and_a_few_revisions() {
        let moves =
            |how: fn(f64) -> f64| (20..120).map(|old| (f64::from(old), how(f64::from(old)))).collect::<Vec<_>>();
        let found = common_factor(&moves(|old| if old % 20.0 == 0.0 { 7.0 } else { (old * 0.84).round() })).unwrap();
        assert!((found - 0.84).abs() < 0.005, "{found}");
        assert_eq!(common_factor(&moves(|old| old + 15.0)), None);
        assert_eq!(common_factor(&moves(|old| old + 1.0)), None);
        assert_eq!(common_factor(&moves(|_| 0.0)), None);
    }
}
