//! `row_count_increased` and `row_count_decreased`.

use crate::detect::Context;
use crate::model::{Change, ChangeKind, Evidence, relative_move};
use crate::text::{counted, grouped, percent};

pub(super) fn changed(context: &Context<'_>) -> Vec<Change> {
    let (old, new) = (context.old.rows, context.new.rows);
    if old == new {
        return Vec::new();
    }
    let (kind, verb) =
        if new > old { (ChangeKind::RowCountIncreased, "added") } else { (ChangeKind::RowCountDecreased, "lost") };
    let rows = counted(old.abs_diff(new), "row");
    let share = percent(relative_move(old as f64, new as f64));
    let description = format!("{rows} {verb} ({share}): from {} to {}", grouped(old), grouped(new));
    vec![Change::of_dataset(kind, description).with(Evidence::RowCount { old, new })]
}
