//! `rows_duplicated`: whole rows or keys repeat where they did not.

use crate::detect::{Context, affected};
use crate::model::thresholds::{MIN_ODD_ROWS, STRAY_SHARE};
use crate::model::{Change, ChangeKind, Evidence};
use crate::text::{grouped, some_quoted};

pub(super) fn loaded_twice(context: &Context<'_>) -> Vec<Change> {
    let Some(alignment) = context.alignment else { return Vec::new() };
    let added = alignment.counts.added;
    let [old_repeats, new_repeats] = alignment.repeats;
    // Where rows have always repeated, the added ones may do so as often, and more since there are more to repeat.
    let usual_share = 2.0 * old_repeats as f64 / alignment.old_rows().max(1) as f64;
    let are_many = |rows: u64| rows >= MIN_ODD_ROWS && rows as f64 >= (usual_share + STRAY_SHARE) * added as f64;
    let repeated_keys = new_repeats.saturating_sub(old_repeats).min(added);

    // Rows are compared in the columns that both versions have, and a new one may tell them apart.
    let (rows, what, shows_in) = if alignment.old_rows() == 0 {
        return Vec::new();
    } else if are_many(alignment.added_copies) && context.pairing.added.is_empty() {
        (alignment.added_copies, "are copies of other rows".to_owned(), affected::all(context))
    } else if alignment.is_batch_doubled && context.pairing.added.is_empty() {
        (added / 2, "are copies of the others".to_owned(), affected::all(context))
    } else if are_many(repeated_keys) && !alignment.key.is_empty() {
        let what = format!("repeat the key {} of another row", some_quoted(&alignment.key));
        (repeated_keys, what, affected::named(context, &alignment.key))
    } else {
        return Vec::new();
    };
    let description = if rows == added {
        format!("All {} added rows {what}", grouped(rows))
    } else {
        format!("{} of the {} added rows {what}", grouped(rows), grouped(added))
    };
    let change = Change::of_dataset(ChangeKind::RowsDuplicated, description).with(Evidence::Repeats { rows });
    vec![change.showing_in(shows_in)]
}
