//! Which findings on whole columns a routine update accounts for.
//!
//! A figure over a whole column moves whenever rows come and go. That is routine if the kept rows stayed as they
//! were, and the added ones are like those before them. What was not looked at is never routine.

mod column;
mod drift;

use super::context::Context;
use super::signals::moved_as_a_window;
use crate::model::thresholds::{HISTORY_SLACK, MIN_VERIFIED_SHARE};
use crate::model::{Alignment, Change, ChangeKind, Evidence, UpdateKind};
use column::ColumnUpdate;

pub(crate) fn accounts_for(context: &Context<'_>, change: &Change) -> bool {
    let column = change.column().and_then(|name| context.column(name));
    if let Some(stamp) = column.filter(|column| column.kept_signals.is_stamp && column.item_changes.is_empty()) {
        return follows_from_a_stamp(change, stamp.pair.new.text.is_some());
    }
    // How kept rows moved is not measured within vectors.
    if column.is_some_and(|column| column.elements.is_some() && column.revised().is_some()) {
        return false;
    }
    if let Evidence::Factor(factor) = change.evidence {
        return drift::is_rebasing(factor);
    }
    let Some(alignment) = context.alignment.filter(|alignment| alignment.verified_share >= MIN_VERIFIED_SHARE) else {
        // A stored profile cannot show a snapshot, but the user can declare one.
        let is_snapshot = context.declared == Some(UpdateKind::Snapshot);
        return is_snapshot
            && change.kind == ChangeKind::DistributionShift
            && column.is_some_and(|column| drift::is_drift(context, column));
    };
    match column {
        Some(column) => {
            let is_window = is_window(context, alignment);
            column.aligned.is_some() && ColumnUpdate { context, alignment, column, is_window }.accounts_for(change)
        }
        None => accounts_for_rows(context, alignment, change.kind),
    }
}

/// Its type, its nulls, its unit and the spelling of its dates are still promised.
fn follows_from_a_stamp(change: &Change, is_text: bool) -> bool {
    use ChangeKind as Kind;
    match change.kind {
        Kind::FormatChanged => is_text,
        Kind::NewCategoryAdded
        | Kind::CategoryRemoved
        | Kind::CategoryBalanceShift
        | Kind::DistributionShift
        | Kind::MinorStatChange
        | Kind::CardinalityChanged => true,
        _ => false,
    }
}

fn accounts_for_rows(context: &Context<'_>, alignment: &Alignment, kind: ChangeKind) -> bool {
    let counts = alignment.counts;
    let only_copies_went =
        counts.removed_copies > 0 && alignment.lost_rows() as f64 <= HISTORY_SLACK * counts.kept as f64;
    match kind {
        ChangeKind::RowCountDecreased => is_window(context, alignment) || only_copies_went,
        // A snapshot that shrinks is still judged by its count of rows.
        ChangeKind::RowsReplaced => {
            is_window(context, alignment) || only_copies_went || context.declared == Some(UpdateKind::Snapshot)
        }
        _ => false,
    }
}

fn is_window(context: &Context<'_>, alignment: &Alignment) -> bool {
    context.kind == UpdateKind::Window && moved_as_a_window(alignment)
}
