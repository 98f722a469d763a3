//! `uniqueness_lost`, as the profiles show it of an identifier, and as the rows show it of the key.

use crate::detect::context::{Column, Context};
use crate::model::{Change, ChangeKind, Evidence};
use crate::text::{counted, some_quoted};

pub(super) fn of_identifier(_: &Context<'_>, column: &Column<'_>) -> Option<Change> {
    Some(in_column(column.pair.name(), column.signals.repeats?))
}

pub(super) fn of_key(context: &Context<'_>) -> Vec<Change> {
    let Some(rows) = context.rows else { return Vec::new() };
    // The comparison may be of a window, and the alignment never is.
    let aligned = context.alignment.filter(|_| !rows.key.is_empty());
    let [old_repeats, repeats] = aligned.map_or(rows.repeats, |alignment| alignment.repeats);
    if old_repeats > 0 || repeats == 0 || rows.old_rows == 0 {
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
