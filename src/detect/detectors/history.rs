//! `window_moved`, `history_lost` and `series_lost`: where in the table the removed rows were.

use crate::detect::Context;
use crate::detect::signals::moved_as_a_window;
use crate::model::thresholds::{LOSS_SIGNIFICANCE, MIN_LOST_ROWS, MIN_LOST_SHARE, MIN_ROWS_PER_SERIES};
use crate::model::{Alignment, Change, ChangeKind, Evidence, Periods, UpdateKind};
use crate::text::{counted, percent, some_quoted};

pub(super) fn window_moved(context: &Context<'_>) -> Vec<Change> {
    let Some(alignment) = context.alignment.filter(|alignment| moved_as_a_window(alignment)) else { return Vec::new() };
    let Some(Periods { column, added: Some(added), dropped: Some(dropped), .. }) = &alignment.periods else {
        return Vec::new();
    };
    let predicate = format!("moved on as a window: {dropped} went, and {added} came");
    vec![Change::of_column(ChangeKind::WindowMoved, column, predicate).with(Evidence::Periods(dropped.clone()))]
}

pub(super) fn lost(context: &Context<'_>) -> Vec<Change> {
    let Some(alignment) = context.alignment else { return Vec::new() };
    if let Some(periods) = &alignment.periods
        && let Some(change) = lost_periods(alignment, periods)
    {
        return vec![change];
    }
    if context.declared == Some(UpdateKind::Append) && alignment.lost_rows() > 0 {
        let description =
            format!("An append keeps every row, and this one lost {}", counted(alignment.lost_rows(), "row"));
        return vec![Change::of_dataset(ChangeKind::HistoryLost, description)];
    }
    Vec::new()
}

fn lost_periods(alignment: &Alignment, periods: &Periods) -> Option<Change> {
    // A time that is only an attribute, such as a date of founding, loses a value whenever its few rows go.
    let fewest_rows = if alignment.runs_in_time() { 0.0 } else { MIN_LOST_SHARE * alignment.old_rows() as f64 };
    let is_one_series = alignment.key == [periods.column.as_str()];
    let gap = periods.gap.as_ref().filter(|gap| {
        let is_long = gap.rows >= MIN_LOST_ROWS || (is_one_series && gap.rows >= MIN_ROWS_PER_SERIES as u64);
        is_long && gap.rows as f64 >= fewest_rows && gap.p_value < LOSS_SIGNIFICANCE
    });
    // Periods that went as others were filled were dated anew.
    let scattered = periods.lost.as_ref().filter(|lost| {
        let is_many =
            lost.periods >= MIN_LOST_ROWS && lost.periods as f64 >= MIN_LOST_SHARE * periods.old_periods as f64;
        is_many && alignment.runs_in_time() && periods.filled_periods * 2 < lost.periods
    });
    let (span, predicate) = match (gap, scattered) {
        (gap, Some(lost)) if gap.is_none_or(|gap| gap.span.periods < lost.periods) => {
            (lost, format!("has no rows left in {} of its past, from {lost}", counted(lost.periods, "period")))
        }
        (Some(gap), _) => {
            let about = if gap.is_estimated { "about " } else { "" };
            (&gap.span, format!("has no rows left for {}, where it had {about}{}", gap.span, counted(gap.rows, "row")))
        }
        (None, _) => return None,
    };
    Some(Change::of_column(ChangeKind::HistoryLost, &periods.column, predicate).with(Evidence::Periods(span.clone())))
}

pub(super) fn series_lost(context: &Context<'_>) -> Vec<Change> {
    let Some(periods) = context.alignment.and_then(|alignment| alignment.periods.as_ref()) else { return Vec::new() };
    let mut lost: Vec<_> = periods.lost_series.iter().filter(|series| series.p_value < LOSS_SIGNIFICANCE).collect();
    let Some(largest) = lost.first().copied().filter(|series| series.share >= MIN_LOST_SHARE) else {
        return Vec::new();
    };
    // A series' name and its code are lost together, so one column tells it.
    lost.retain(|series| series.column == largest.column);
    let labels: Vec<String> = lost.iter().map(|series| series.label.clone()).collect();
    let share: f64 = lost.iter().map(|series| series.share).sum();
    let predicate = format!("lost every row of {}, {} of the old rows", some_quoted(&labels), percent(share));
    vec![Change::of_column(ChangeKind::SeriesLost, &largest.column, predicate).with(Evidence::Series { labels, share })]
}
