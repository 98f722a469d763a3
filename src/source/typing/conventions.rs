//! How a source as a whole writes numbers and dates.
//!
//! `1,234` and `01/02/2024` can each be read in two ways. Where one column settles the question, the others follow it.

use super::cells::Cells;
use super::date_trial::DateClues;
use super::survey::Survey;
use crate::model::Layout;
use crate::model::value::number::DecimalMark;
use crate::model::value::time::{DateOrder, Pattern};

/// The decimal mark of the columns that allow only one, if they agree.
pub(super) fn proven_mark(survey: &Survey) -> Option<DecimalMark> {
    let mut marks = survey.columns.values().filter_map(|column| column.cells.proven_mark());
    let first = marks.next()?;
    if marks.all(|mark| mark == first) { Some(first) } else { None }
}

/// The order of the columns whose dates allow only one, if they agree.
pub(super) fn proven_order(survey: &Survey) -> Option<DateOrder> {
    let mut clues = DateClues::empty();
    for column in survey.columns.values().filter(|column| column.cells.dates.trial.passed()) {
        for dates in &column.cells.dates.by_pattern {
            if matches!(dates.pattern, Pattern::YearLast { .. }) {
                clues |= dates.clues;
            }
        }
    }
    clues.proven_order()
}

/// Where commas separate fields, a rare one in a number is a list or a slip, unless some column
/// has decimal commas throughout. Returns whether the later rows could change that view.
pub(super) fn refuse_stray_commas(survey: &mut Survey) -> bool {
    let is_notation = |cells: &Cells| {
        cells.proven_mark() == Some(DecimalMark::Comma)
            && cells.comma.has_fraction
            && !cells.comma.has_stray_commas(DecimalMark::Comma)
    };
    let commas_are_decimal = survey.columns.values().any(|column| is_notation(&column.cells));
    let mut has_commas = false;
    for cells in survey.columns.values_mut().map(|column| &mut column.cells) {
        // Points that group digits, with no decimal comma in sight, are an address or a version.
        let only_points = cells.proven_mark() == Some(DecimalMark::Comma) && !cells.comma.has_fraction;
        has_commas |= only_points || cells.point.has_commas() || cells.comma.has_commas();
        if only_points && !commas_are_decimal {
            cells.comma.trial = cells.point.trial.clone();
        }
        for (numbers, mark) in [(&mut cells.point, DecimalMark::Point), (&mut cells.comma, DecimalMark::Comma)] {
            if !commas_are_decimal && numbers.has_stray_commas(mark) {
                numbers.refuse_commas();
            }
        }
    }
    has_commas
}

/// Adds to a text file's layout how its numbers are written.
pub(super) fn with_notation(mut layout: Layout, survey: &Survey) -> Layout {
    for column in survey.columns.values() {
        let Some(mark) = column.cells.proven_mark() else { continue };
        let numbers = column.cells.numbers(mark);
        if numbers.has_fraction && layout.decimal_mark.is_none() {
            layout.decimal_mark = Some(mark);
        }
        layout.grouped_digits = Some(layout.grouped_digits == Some(true) || numbers.has_groups);
    }
    layout
}
