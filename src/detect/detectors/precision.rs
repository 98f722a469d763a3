//! `precision_lost`: kept numbers were rounded, or kept times cut.

use crate::detect::context::{Column, Context};
use crate::detect::signals::{Digits, last_place};
use crate::model::thresholds::{AGREEING_SHARE, MIN_MATCHED_ROWS, MIN_ROUNDING};
use crate::model::value::Family;
use crate::model::{Change, ChangeKind, Evidence};
use crate::text::counted;

/// The coarsest first.
const TIME_UNITS: [(f64, &str); 4] = [(86_400.0, "day"), (3600.0, "hour"), (60.0, "minute"), (1.0, "second")];

pub(super) fn lost(context: &Context<'_>, column: &Column<'_>) -> Option<Change> {
    let kept = column.revised()?;
    let moves: Vec<(f64, f64)> = kept.moves.iter().copied().filter(|(old, new)| old != new).collect();
    if !column.kept_signals.has_moved || (moves.len() as u64) < MIN_MATCHED_ROWS {
        return None;
    }
    let predicate =
        if column.pair.new.family() == Family::Time { cut_times(&moves)? } else { rounded_numbers(&moves)? };
    let rows = column.aligned?.tally.mismatches;
    let evidence = Evidence::Revised { rows, share: rows as f64 / context.alignment?.counts.kept as f64 };
    Some(Change::of_column(ChangeKind::PrecisionLost, column.pair.name(), predicate).with(evidence))
}

fn nearly_all(moves: &[(f64, f64)], test: impl Fn(f64, f64) -> bool) -> bool {
    moves.iter().filter(|(old, new)| test(*old, *new)).count() as f64 >= AGREEING_SHARE * moves.len() as f64
}

fn cut_times(moves: &[(f64, f64)]) -> Option<String> {
    let is_cut_to = |unit: f64| nearly_all(moves, |old, new| new % unit == 0.0 && (new - old).abs() < unit);
    let (_, name) = TIME_UNITS.iter().find(|(unit, _)| is_cut_to(*unit))?;
    Some(format!("had its times cut to the {name}"))
}

fn rounded_numbers(moves: &[(f64, f64)]) -> Option<String> {
    if nearly_all(moves, |old, new| (new - old).abs() <= MIN_ROUNDING * old.abs()) {
        return None;
    }
    let rounded = moves.iter().map(|(_, new)| *new).filter(|new| *new != 0.0);
    let place = rounded.clone().map(last_place).min()?;
    if nearly_all(moves, |old, new| (new - old).abs() < 10f64.powi(place) && last_place(old) < place) {
        return Some(match place {
            0 => "was rounded to whole numbers".into(),
            1.. => format!("was rounded to multiples of {}", 10f64.powi(place)),
            _ => format!("was rounded to {}", counted(u64::from(place.unsigned_abs()), "decimal")),
        });
    }
    let digits = rounded.map(|new| Digits::of(new).count).max()?;
    let is_rounded = |old: f64, new: f64| {
        let written = Digits::of(old);
        written.count > digits && (new - old).abs() < 10f64.powi(written.exponent - digits + 1)
    };
    if !nearly_all(moves, is_rounded) {
        return None;
    }
    Some(format!("was rounded to {}", counted(u64::from(digits.unsigned_abs()), "significant digit")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_is_named_and_revisions_and_noise_are_none() {
        let told = |moves: &[(f64, f64)]| rounded_numbers(moves).unwrap_or_default();
        assert_eq!(told(&[(1.26, 1.3), (20.04, 20.0)]), "was rounded to 1 decimal");
        assert_eq!(told(&[(1234.0, 1200.0), (0.5678, 0.57)]), "was rounded to 2 significant digits");
        assert_eq!(told(&[(1.26, 1.27), (20.04, 20.11)]), "");
        assert_eq!(told(&[(0.300_000_000_000_000_04, 0.3)]), "");
        assert_eq!(cut_times(&[(90.0, 60.0), (3725.0, 3720.0)]).unwrap(), "had its times cut to the minute");
    }
}
