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
    let came = match context.alignment {
        Some(alignment) => alignment.counts.added,
        None if context.rows_arrived() => new_rows,
        None => 0,
    };
    let lost = old_rows - new_rows;
    Turnover { came, went: came + lost, new_rows }.explains(lost) && !context.key_repeats()
}
