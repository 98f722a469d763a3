//! `values_changed`: changed data never keeps its version, even if no statistic moved.
//!
//! It is reported whenever kept rows or fingerprints differ. The verdict drops it where another finding says more.

use crate::detect::context::{Column, Context};
use crate::detect::identical::{rows_are_the_same, same_columns};
use crate::detect::signals::legacy;
use crate::detect::update::only_value;
use crate::model::value::Typing;
use crate::model::{Change, ChangeKind, Evidence};
use crate::text::{counted, grouped, percent};

pub(super) fn in_column(context: &Context<'_>, column: &Column<'_>) -> Option<Change> {
    let pair = &column.pair;
    let rows_show_it = column.compared.is_some_and(|compared| compared.mismatches + compared.tolerated > 0);
    if column.is_skipped || context.all_rows_were_compared() || rows_show_it {
        return None;
    }
    let change = |predicate: String| Some(Change::of_column(ChangeKind::ValuesChanged, pair.name(), predicate));
    if column.kept_signals.is_stamp {
        return change(format!("changed from {} to {}", only_value(pair.old), only_value(pair.new)));
    }
    if let (Some(alignment), Some(aligned)) = (context.alignment, column.aligned)
        && aligned.tally.mismatches > 0
    {
        let rows = aligned.tally.mismatches;
        let share = rows as f64 / alignment.counts.kept as f64;
        let predicate = format!("changed in {} ({} of those in both versions)", counted(rows, "row"), percent(share));
        return Some(change(predicate)?.with(Evidence::Revised { rows, share }));
    }
    // Where rows came or went, every fingerprint differs for that alone.
    let rows_were_followed =
        context.alignment.is_some_and(|alignment| !alignment.key.is_empty() || alignment.runs_in_time());
    if context.old.rows != context.new.rows || (rows_were_followed && context.alignment?.counts.removed > 0) {
        return None;
    }
    let differs = match pair.same_values() {
        Some(same) => !same,
        None => pair.is_legacy() && legacy::values_differ(pair),
    };
    if differs { change("has some changed values".into()) } else { None }
}

/// Where the numbers differ too, that is told.
pub(super) fn in_flags(_: &Context<'_>, column: &Column<'_>) -> Option<Change> {
    let pair = &column.pair;
    if column.is_skipped || pair.same_values() != Some(true) || pair.old.notation.flags == pair.new.notation.flags {
        return None;
    }
    Some(Change::of_column(
        ChangeKind::ValuesChanged,
        pair.name(),
        "has the same numbers, with other flags beside them",
    ))
}

/// Among the numbers or dates of JSON and SQLite an empty text counts as null, so no fingerprint shows one come or go.
pub(super) fn in_gaps(context: &Context<'_>, column: &Column<'_>) -> Option<Change> {
    let pair = &column.pair;
    let are_read_alike = pair.old.typing == Typing::Tagged
        && pair.new.typing == Typing::Tagged
        && context.old.edition() == context.new.edition();
    let (old, new) = (pair.old.spelled_nulls, pair.new.spelled_nulls);
    if column.is_skipped || !are_read_alike || pair.same_values() != Some(true) || old == new {
        return None;
    }
    let predicate = format!("had {} written as text, and now has {}", counted(old, "null"), grouped(new));
    Some(Change::of_column(ChangeKind::ValuesChanged, pair.name(), predicate))
}

pub(super) fn between_columns(context: &Context<'_>) -> Vec<Change> {
    let rows_show_it = context.columns.iter().any(|column| column.revised().is_some());
    // A skipped column is part of the rows' fingerprint all the same.
    if context.all_rows_were_compared() || context.skips_columns || rows_show_it {
        return Vec::new();
    }
    if same_columns(context) != Some(true)
        || rows_are_the_same([context.old, context.new], context.pairing) != Some(false)
    {
        return Vec::new();
    }
    let description = "Each column holds the same values, but they are paired differently in the rows";
    vec![Change::of_dataset(ChangeKind::ValuesChanged, description.into())]
}

/// As many rows may come as go, or an update may account for the loss. The data has changed all the same.
pub(super) fn by_turnover(context: &Context<'_>) -> Vec<Change> {
    let Some(alignment) = context.alignment else { return Vec::new() };
    let counts = alignment.counts;
    if counts.removed == 0 {
        return Vec::new();
    }
    let description = if alignment.lost_rows() == 0 && counts.added == 0 {
        format!("{} that repeated others went", counted(counts.removed, "row"))
    } else {
        format!("{} came and {} went", counted(counts.added, "row"), grouped(counts.removed))
    };
    let evidence = Evidence::Turnover { added: counts.added, removed: counts.removed };
    vec![Change::of_dataset(ChangeKind::ValuesChanged, description).with(evidence)]
}
