//! What paired rows show about columns that may have been renamed.

use super::statistics::commonest;
use crate::execution::rows::{Datum, SampleColumn, Survey};
use crate::model::thresholds::{CLOSE_VALUES, EQUAL_VALUES, MIN_TELLING_ROWS};
use crate::model::{Pairing, RowAgreement, RowAgreements};

/// Every candidate meets every other, on at most this many rows and this many cells in all.
const MOST_ROWS: usize = 500;
const MOST_CELLS: usize = 50_000_000;

/// For each old and each new column that their names do not pair.
pub(super) fn agreements(survey: &Survey, pairing: &Pairing<'_>, pairs: &[(usize, usize)]) -> RowAgreements {
    let [old_places, new_places] = pairing.unpaired_by_name();
    let among = |column: &SampleColumn, places: &[usize]| {
        column.view.map(|view| view.column).filter(|place| places.contains(place))
    };
    let rows = MOST_ROWS.min(MOST_CELLS / (old_places.len() * new_places.len()).max(1));
    let pairs = &pairs[..pairs.len().min(rows)];

    let new_columns: Vec<_> =
        survey.new.columns.iter().filter_map(|new| Some((among(new, &new_places)?, new))).collect();
    let mut agreements = RowAgreements::new();
    for old in &survey.old.columns {
        let Some(old_place) = among(old, &old_places) else { continue };
        // Two columns of mostly zeros agree in most rows, so the commonest value tells nothing.
        let usual = commonest(pairs.iter().map(|(row, _)| old.values[*row])).filter(|(_, count)| *count > 1);
        let is_telling = |value: Datum| !value.is_null() && usual.is_none_or(|(usual, _)| usual.hash != value.hash);
        let telling: Vec<_> = pairs.iter().copied().filter(|(row, _)| is_telling(old.values[*row])).collect();
        if telling.len() < MIN_TELLING_ROWS {
            continue;
        }
        for (new_place, new) in &new_columns {
            let share_within = |tolerance: f64| {
                let agrees = |(old_row, new_row): &&(usize, usize)| {
                    is_near(old, old.values[*old_row], new.values[*new_row], tolerance)
                };
                telling.iter().filter(agrees).count() as f64 / telling.len() as f64
            };
            let agreement = RowAgreement { equal: share_within(EQUAL_VALUES), close: share_within(CLOSE_VALUES) };
            agreements.insert((old_place, *new_place), agreement);
        }
    }
    agreements
}

/// Only fractions get a tolerance: they are rounded and revised, where counts, codes and times are exact.
fn is_near(column: &SampleColumn, old: Datum, new: Datum, tolerance: f64) -> bool {
    let has_fractions = column.family() == crate::model::value::Family::Number && !column.logical.is_integer();
    old.hash == new.hash || (has_fractions && (new.number - old.number).abs() <= tolerance * old.number.abs())
}
