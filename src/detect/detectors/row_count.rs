//! `row_count_increased` and `row_count_decreased`.

use crate::detect::Context;
use crate::detect::signals::Turnover;
use crate::model::{Change, ChangeKind, Evidence, relative_move};
use crate::text::{counted, grouped, percent};

pub(super) fn changed(context: &Context<'_>) -> Vec<Change> {
    let (old, new) = (context.old.rows, context.new.rows);
    if old == new {
        return Vec::new();
    }
    let (kind, noun) = if new > old {
        (ChangeKind::RowCountIncreased, "more row")
    } else {
        (ChangeKind::RowCountDecreased, "fewer row")
    };
    let rows = counted(old.abs_diff(new), noun);
    let share = percent(relative_move(old as f64, new as f64));
    let description = format!("{rows} ({share}): from {} to {}", grouped(old), grouped(new));
    let change = Change::of_dataset(kind, description).with(Evidence::RowCount { old, new });
    vec![Change { within_chance: new < old && is_within_chance(context), ..change }]
}

fn is_within_chance(context: &Context<'_>) -> bool {
    let (old_rows, new_rows) = (context.old.rows, context.new.rows);
    let turnover = Turnover { old_rows, new_rows, lost: old_rows - new_rows, has_arrivals: context.rows_arrived() };
    turnover.is_within_chance() && !context.key_repeats()
}
