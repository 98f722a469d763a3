//! Which kind of update the rows show.

use super::KeptSignals;
use crate::model::thresholds::{MAX_DROPPED_PER_ADDED, MAX_WINDOW_SHRINKAGE};
use crate::model::{Alignment, UpdateKind};

pub(in crate::detect) fn classify<'a>(
    alignment: Option<&Alignment>,
    columns: impl Iterator<Item = &'a KeptSignals> + Clone,
) -> UpdateKind {
    let Some(alignment) = alignment else { return UpdateKind::Sample };
    let counts = alignment.counts;
    if moved_as_a_window(alignment) {
        UpdateKind::Window
    } else if measures_moved_together(columns) && !alignment.runs_in_time() {
        UpdateKind::Snapshot
    } else if counts.added > 0 && counts.removed == 0 && counts.revised.unwrap_or(0) * 2 <= counts.kept {
        UpdateKind::Append
    } else {
        UpdateKind::Revision
    }
}

/// Whether the oldest periods went as later ones came, and the table is about as large as it was.
pub(in crate::detect) fn moved_as_a_window(alignment: &Alignment) -> bool {
    let (added, removed) = (alignment.counts.added, alignment.counts.removed);
    let shrinkage = removed.saturating_sub(added) as f64 / alignment.old_rows().max(1) as f64;
    let keeps_its_size = shrinkage <= MAX_WINDOW_SHRINKAGE || removed <= MAX_DROPPED_PER_ADDED * added;
    keeps_its_size
        && alignment.periods.as_ref().is_some_and(|periods| periods.added.is_some() && periods.dropped.is_some())
}

/// One measure that moves alone is suspect, unless a stamp or a clock says that it was taken again.
fn measures_moved_together<'a>(columns: impl Iterator<Item = &'a KeptSignals> + Clone) -> bool {
    let measures = columns.clone().filter(|column| column.is_measure);
    if columns.clone().any(KeptSignals::marks_a_new_reading) {
        // An age or a countdown moves by one offset, but no new reading moves by one factor.
        return measures.clone().any(|column| column.has_moved && column.factor.is_none());
    }
    let mut moved = measures.clone().filter(|column| column.has_moved && !column.is_calculated);
    let count = moved.clone().count();
    // Values with no tie to their rows' old ones may as well be a second sample under the same row numbers.
    count >= 2 && count * 2 >= measures.count() && moved.any(|column| column.has_drifted)
}
