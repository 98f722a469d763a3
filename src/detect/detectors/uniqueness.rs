//! `uniqueness_lost`, as the profiles show it of an identifier, and as the rows show it of the key.

use crate::detect::context::{Column, Context};
use crate::model::thresholds::MIN_SAMPLE;
use crate::model::{Change, ChangeKind, Evidence, is_named_like_an_id};
use crate::text::{counted, some_quoted};

pub(super) fn of_identifier(context: &Context<'_>, column: &Column<'_>) -> Option<Change> {
    let repeats = column.signals.repeats?;
    // In a handful of rows, a reference to another table is unique by luck. The rows' own id still is.
    let has_own_id = || context.pairing.likeliest_key().is_some_and(|key| is_named_like_an_id(key.name()));
    if column.pair.old.values() < MIN_SAMPLE && has_own_id() {
        return None;
    }
    Some(in_column(column.pair.name(), repeats))
}

pub(super) fn of_key(context: &Context<'_>) -> Vec<Change> {
    let Some(rows) = context.rows else { return Vec::new() };
    let [old_repeats, repeats] = rows.repeats;
    if old_repeats > 0 || repeats == 0 || context.old.rows == 0 {
        return Vec::new();
    }
    if let [column] = &rows.key[..] {
        return vec![in_column(column, repeats)];
    }
    let description =
        format!("The key {} was unique, and now repeats in {}", some_quoted(&rows.key), counted(repeats, "row"));
    let change = Change::of_dataset(ChangeKind::UniquenessLost, description).with(Evidence::Repeats { rows: repeats });
    vec![Change { also_about: rows.key.clone(), ..change }]
}

fn in_column(name: &str, repeats: u64) -> Change {
    let predicate = format!("was unique, and now has {}", counted(repeats, "repeated value"));
    Change::of_column(ChangeKind::UniquenessLost, name, predicate).with(Evidence::Repeats { rows: repeats })
}
