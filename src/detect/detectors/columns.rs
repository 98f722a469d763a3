//! `column_removed`, `column_added`, `column_renamed` and `columns_reordered`. The pairing has decided which is which.

use crate::detect::{Context, affected};
use crate::model::{Change, ChangeKind, ColumnProfile, Evidence, Format, Pair, Profile, plain_name};
use crate::text::{printable, some_quoted};

pub(super) fn changed(context: &Context<'_>) -> Vec<Change> {
    // An empty JSON array does not say which columns it would have.
    let states_no_columns = |profile: &Profile| profile.rows == 0 && profile.columns.is_empty();
    if states_no_columns(context.old) || states_no_columns(context.new) {
        return Vec::new();
    }
    let pairing = context.pairing;
    let mut changes = Vec::new();
    changes.extend(pairing.removed.iter().map(|old| removed(old.column)));
    changes.extend(pairing.added.iter().map(|new| added(new.column)));
    changes.extend(pairing.pairs.iter().filter(|pair| pair.is_renamed()).map(renamed));
    if let Some(change) = reordered(context) {
        changes.push(change);
    }
    changes
}

fn removed(column: &ColumnProfile) -> Change {
    Change::of_column(ChangeKind::ColumnRemoved, &column.name, "was removed")
        .with(Evidence::ColumnRemoved { logical: column.logical.clone() })
}

fn added(column: &ColumnProfile) -> Change {
    let predicate = if column.values() == 0 {
        "was added, with no values".into()
    } else {
        format!("was added ({})", column.logical)
    };
    Change::of_column(ChangeKind::ColumnAdded, &column.name, printable(&predicate))
        .with(Evidence::ColumnAdded { logical: column.logical.clone(), null_share: column.null_ratio() })
}

fn renamed(pair: &Pair<'_>) -> Change {
    let (old, new) = (&pair.old.name, &pair.new.name);
    let without_spaces = |name: &str| name.split_whitespace().collect::<String>();
    let remark = if old.to_lowercase() == new.to_lowercase() {
        "; only the case of its name changed"
    } else if without_spaces(old) == without_spaces(new) {
        "; only the spacing of its name changed"
    } else if plain_name(old) == plain_name(new) {
        "; only the case or spacing of its name changed"
    } else if pair.same_values() == Some(true) {
        "; its values are the same"
    } else {
        ""
    };
    Change::of_rename(old, new, remark)
}

/// Columns that come and go move no others: only the order of those in both versions counts.
fn reordered(context: &Context<'_>) -> Option<Change> {
    // JSON may leave a null out, which moves its column to where it first appears.
    let has_a_place =
        |column: &ColumnProfile, profile: &Profile| profile.detail.format != Format::Json || column.nulls == Some(0);
    let mut pairs = context.pairing.pairs.clone();
    pairs.retain(|pair| has_a_place(pair.old, context.old) && has_a_place(pair.new, context.new));
    let mut old_places: Vec<usize> = pairs.iter().map(|pair| pair.old_view.column).collect();
    old_places.sort_unstable();

    let mut moved = Vec::new();
    for (pair, place) in pairs.iter().zip(old_places) {
        if pair.old_view.column != place {
            moved.push(pair.name().to_owned());
        }
    }
    if moved.is_empty() {
        return None;
    }
    let description = format!("Columns were reordered; in new places are {}", some_quoted(&moved));
    let shows_in = affected::named(context, &moved);
    Some(
        Change::of_dataset(ChangeKind::ColumnsReordered, description)
            .with(Evidence::Columns(moved))
            .showing_in(shows_in),
    )
}
