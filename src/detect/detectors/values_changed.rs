//! `values_changed`: changed data never keeps its version, even if no statistic moved.
//!
//! It is reported whenever fingerprints differ. The verdict drops it where another finding says more.

use crate::detect::context::{Column, Context};
use crate::detect::identical::{same_columns, same_rows};
use crate::detect::signals::legacy;
use crate::model::{Change, ChangeKind, ColumnProfile};

pub(super) fn in_column(context: &Context<'_>, column: &Column<'_>) -> Option<Change> {
    let pair = &column.pair;
    let rows_show_it = column.kept.is_some_and(|kept| kept.mismatches + kept.tolerated > 0);
    // Where rows came or went, every fingerprint differs for that alone.
    if column.is_skipped || context.all_rows_were_compared() || rows_show_it || context.old.rows != context.new.rows {
        return None;
    }
    let differs = match pair.same_values() {
        Some(same) => !same,
        None => pair.is_legacy() && legacy::values_differ(pair),
    };
    if !differs {
        return None;
    }
    let predicate = match (only_value(pair.old), only_value(pair.new)) {
        (Some(old), Some(new)) if old != new => format!("changed from {old} to {new}"),
        _ => "has some changed values".into(),
    };
    Some(Change::of_column(ChangeKind::ValuesChanged, pair.name(), predicate))
}

fn only_value(column: &ColumnProfile) -> Option<String> {
    let (least, most) = column.range?;
    if least == most { Some(column.spell(least)) } else { None }
}

pub(super) fn between_columns(context: &Context<'_>) -> Vec<Change> {
    // A skipped column is part of the rows' fingerprint all the same.
    if context.all_rows_were_compared() || context.skips_columns {
        return Vec::new();
    }
    if same_columns(context) != Some(true) || same_rows(context) != Some(false) {
        return Vec::new();
    }
    let description = "Each column holds the same values, but they are paired differently in the rows";
    vec![Change::of_dataset(ChangeKind::ValuesChanged, description.into())]
}
