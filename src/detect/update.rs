//! Says what happened to the rows, for the report to lead with.

use std::cmp::Reverse;

use super::Context;
use super::identical::rows_are_the_same;
use crate::model::{ColumnProfile, RowCounts, Stamp, Update, UpdateKind};
use crate::text::quoted;

pub(crate) fn describe_update(context: &Context<'_>) -> Update {
    let mut stamps = Vec::new();
    let mut revised_columns = Vec::new();
    for column in context.columns.iter().filter(|column| !column.is_skipped) {
        let pair = &column.pair;
        if column.kept_signals.is_stamp {
            stamps.push(Stamp { column: pair.name().into(), old: only_value(pair.old), new: only_value(pair.new) });
        } else if let Some(aligned) = column.aligned.filter(|aligned| aligned.tally.mismatches > 0) {
            revised_columns.push((pair.name().to_owned(), aligned.tally.mismatches));
        }
    }
    revised_columns.sort_by_key(|(_, rows)| Reverse(*rows));

    let alignment = context.alignment;
    let periods = alignment.and_then(|alignment| alignment.periods.as_ref());
    let is_period = alignment.is_some_and(|alignment| alignment.runs_in_time());
    // Rows that their fingerprints prove equal were never aligned. Only how they are written has changed.
    let is_respelled =
        alignment.is_none() && rows_are_the_same([context.old, context.new], context.pairing) == Some(true);
    let all_kept = RowCounts { kept: context.new.rows, revised: Some(0), ..RowCounts::default() };
    Update {
        kind: if is_respelled { context.declared.unwrap_or(UpdateKind::Revision) } else { context.kind },
        is_declared: context.declared.is_some(),
        key: alignment.map(|alignment| alignment.key.clone()).unwrap_or_default(),
        key_inferred: alignment.is_some_and(|alignment| alignment.key_inferred),
        key_repeats: alignment.is_some_and(|alignment| alignment.repeats != [0, 0]),
        counts: if is_respelled { Some(all_kept) } else { alignment.map(|alignment| alignment.counts) },
        period_column: periods
            .filter(|periods| is_period || periods.dropped.is_some())
            .map(|periods| periods.column.clone()),
        added_periods: periods.filter(|periods| !periods.has_backfill).and_then(|periods| periods.added.clone()),
        dropped_periods: periods.and_then(|periods| periods.dropped.clone()),
        revised_columns,
        stamps,
    }
}

/// Of a column that has one.
pub(super) fn only_value(column: &ColumnProfile) -> String {
    match column.range {
        Some((value, _)) => column.spell_exactly(value),
        None => quoted(column.mode.as_deref().unwrap_or_default()),
    }
}
