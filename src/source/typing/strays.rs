//! Finds the cell that made a column text, so that a change of type can be explained by pointing at it.

use std::cmp::Reverse;

use super::cells::Cells;
use super::date_trial::DateTrial;
use super::survey::Survey;
use super::trial::Example;
use crate::model::Stray;
use crate::model::value::Family;

/// For each family that most cells fit, the first cell that does not.
pub(super) fn strays(cells: &Cells, survey: &Survey) -> Vec<Stray> {
    let numbers = if cells.comma.trial.fits > cells.point.trial.fits { &cells.comma } else { &cells.point };
    let candidates = [
        (Family::Bool, &cells.bools, cells.bools.first_misfit.as_ref()),
        (Family::Number, &numbers.trial, numbers.trial.first_misfit.as_ref()),
        (Family::Time, &cells.dates.trial, first_unusual_date(&cells.dates)),
    ];
    let mut strays = Vec::new();
    for (family, trial, first_misfit) in candidates {
        if trial.fits >= trial.misfits
            && let Some(misfit) = first_misfit
        {
            strays.push(Stray { family, row: survey.row_number(misfit.position), text: misfit.text.clone() });
        }
    }
    strays
}

/// The first cell that is no date, or is not spelled as most are.
fn first_unusual_date(dates: &DateTrial) -> Option<&Example> {
    let commonest = dates.by_pattern.iter().max_by_key(|dates| (dates.count, Reverse(dates.first.position)));
    let usual = commonest.map(|dates| dates.pattern);
    let respelled = dates.by_pattern.iter().filter(|dates| Some(dates.pattern) != usual).map(|dates| &dates.first);
    respelled.chain(&dates.trial.first_misfit).min()
}
