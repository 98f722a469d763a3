//! What kind of move a column made in the kept rows.

use super::rounding::last_place;
use crate::model::thresholds::{
    AGREEING_SHARE, CLEAR_OF_ROUNDING, FACTOR_ERROR, MAX_CLOCK_SECONDS, MAX_MISJOINED_ASSOCIATION,
    MIN_DISTINCT_FOR_RENAME, MIN_MATCHED_ROWS, MIN_ROUNDING, MIN_VALUES_FOR_EXACT_FACTOR, MOVED_SHARE,
};
use crate::model::value::Family;
use crate::model::{
    AlignedColumn, EPOCHS, Pair, is_identifier, is_named_like_an_id, is_placeholder_number, is_placeholder_text,
};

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
    /// One straight line takes nearly every kept value to its new one, as from Celsius to Fahrenheit.
    pub is_calculated: bool,
    /// The factor that takes nearly every kept value to its new one.
    pub factor: Option<f64>,
}

impl KeptSignals {
    /// Whether it says that the table was read again.
    pub fn marks_a_new_reading(&self) -> bool {
        self.is_stamp || (self.is_clock && self.has_moved)
    }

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
            signals.is_clock = is_clock(pair, &kept.moves);
            signals.is_measure &= !signals.is_clock;
            if pair.new.family() == Family::Number && !signals.is_clock {
                signals.factor = common_factor(&kept.moves);
                signals.is_calculated = signals.factor.is_some() || (signals.has_moved && lie_on_a_line(&kept.moves));
            }
        }
        signals
    }
}

fn is_stamp(pair: &Pair<'_>) -> bool {
    let has_one_value = pair.old.distinct == Some(1) && pair.new.distinct == Some(1);
    let is_another_value = pair.old.range != pair.new.range || pair.old.mode != pair.new.mode;
    let is_placeholder = match pair.new.range {
        Some((value, _)) => value < 0.0 && is_placeholder_number(value),
        None => pair.new.mode.as_deref().is_some_and(is_placeholder_text),
    };
    has_one_value
        && is_another_value
        && !is_placeholder
        && pair.same_family()
        && pair.old.values().min(pair.new.values()) > 1
}

/// How many units of the column make a second. `None` unless it holds times, or seconds or milliseconds since 1970.
fn units_per_second(pair: &Pair<'_>) -> Option<f64> {
    if pair.new.family() == Family::Time {
        return Some(1.0);
    }
    let (_, latest) = pair.new.range?;
    let [seconds, milliseconds] = EPOCHS.map(|(least, most)| (least..=most).contains(&latest));
    match (seconds, milliseconds) {
        (true, _) => Some(1.0),
        (_, true) => Some(1000.0),
        _ => None,
    }
}

fn is_clock(pair: &Pair<'_>, moves: &[(f64, f64)]) -> bool {
    let (Some((_, latest)), Some(second)) = (pair.old.range, units_per_second(pair)) else { return false };
    let changed: Vec<_> = moves.iter().filter(|(old, new)| old != new).collect();
    let Some((first_old, first_new)) = changed.first() else { return false };
    // Many times that all moved alike were shifted, not taken again.
    let was_shifted = pair.old.distinct >= Some(MIN_DISTINCT_FOR_RENAME)
        && changed.iter().all(|(old, new)| new - old == first_new - first_old);
    let later = changed.iter().filter(|(_, new)| *new >= latest).count();
    let recent = changed.iter().filter(|(old, new)| new - old <= MAX_CLOCK_SECONDS * second).count();
    later as f64 >= AGREEING_SHARE * changed.len() as f64 && recent * 2 >= changed.len() && !was_shifted
}

/// Whether `new` is `expected`, as far as it is written.
fn is_written_for(new: f64, expected: f64) -> bool {
    (new - expected).abs() <= 10f64.powi(last_place(new).min(0)) + FACTOR_ERROR * new.abs()
}

/// The line goes through a small and a large value. Readings that drift stray from it by more than their rounding.
fn lie_on_a_line(moves: &[(f64, f64)]) -> bool {
    let mut moves = moves.to_vec();
    moves.sort_by(|a, b| a.0.total_cmp(&b.0));
    if (moves.len() as u64) < MIN_MATCHED_ROWS {
        return false;
    }
    let (low, high) = (moves[moves.len() / 10], moves[moves.len() * 9 / 10]);
    let slope = (high.1 - low.1) / (high.0 - low.0);
    let place = moves.iter().map(|(_, new)| last_place(*new)).min().unwrap_or(0);
    // Whole numbers that drift by one stay that close to any line, so they must be on it.
    let rounding = if place < 0 { 10f64.powi(place).max(MIN_ROUNDING) } else { FACTOR_ERROR };
    let on_the_line = moves.iter().filter(|(old, new)| (low.1 + slope * (old - low.0) - new).abs() <= rounding).count();
    let far_from_old = moves.iter().filter(|(old, new)| (new - old).abs() > CLEAR_OF_ROUNDING * rounding).count();
    on_the_line.min(far_from_old) as f64 >= AGREEING_SHARE * moves.len() as f64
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
        moves.iter().filter(|(old, new)| is_written_for(*new, factor * old)).count() as f64 / moves.len() as f64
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
