//! `values_misjoined`: a column has its old values, on other rows.

use crate::detect::context::{Column, Context};
use crate::model::thresholds::{
    MAX_MISJOINED_ASSOCIATION, MAX_REUSED_BY_CHANCE, MIN_REUSED_SHARE, MIN_ROWS_TO_TEST_A_KEY,
};
use crate::model::{Change, ChangeKind, Evidence, UpdateKind, is_dense, is_named_like_an_id};
use crate::text::{grouped, percent};

pub(super) fn misjoined(context: &Context<'_>, column: &Column<'_>) -> Option<Change> {
    let kept = column.revised()?;
    let pair = &column.pair;
    let mapped: u64 = kept.mapped_labels.iter().filter(|label| label.rows > 1).map(|label| label.rows).sum();
    let is_recoded = mapped * 2 > kept.changed;
    let has_old_values = kept.reused_share >= MIN_REUSED_SHARE || pair.same_values() == Some(true);
    if !column.kept_signals.has_moved || kept.rows < MIN_ROWS_TO_TEST_A_KEY as u64 || !has_old_values || is_recoded {
        return None;
    }
    let is_shuffled = kept.association < MAX_MISJOINED_ASSOCIATION;
    let is_misjoined = if is_dense(pair.old) && pair.old.is_unique() {
        // Ranks and row numbers are handed out anew in each version.
        is_named_like_an_id(pair.name()) && is_shuffled
    } else if kept.reused_by_chance <= MAX_REUSED_BY_CHANCE {
        true
    } else {
        // A few labels come back in any fresh reading too, so only their moving alone tells.
        is_shuffled && context.kind != UpdateKind::Snapshot && most_others_stayed(context)
    };
    if !is_misjoined {
        return None;
    }
    let (rows, kept_rows) = (column.aligned?.tally.mismatches, context.alignment?.counts.kept);
    let share = rows as f64 / kept_rows as f64;
    let predicate = format!(
        "has its old values on other rows: {} of the kept rows ({}) hold another's",
        grouped(rows),
        percent(share)
    );
    Some(Change::of_column(ChangeKind::ValuesMisjoined, pair.name(), predicate).with(Evidence::Revised { rows, share }))
}

fn most_others_stayed(context: &Context<'_>) -> bool {
    let key = context.alignment.map_or(&[][..], |alignment| &alignment.key);
    let varying =
        context.columns.iter().filter(|column| column.aligned.is_some() && column.pair.old.distinct > Some(1));
    let (moved, stayed): (Vec<_>, Vec<_>) = varying.partition(|column| column.kept_signals.has_moved);
    // An inferred key has shown that its rows belong together. A named one may be a row counter.
    let is_proven = context.alignment.is_some_and(|alignment| alignment.key_inferred);
    let stayed = if is_proven { stayed.len() } else { stayed.len().saturating_sub(key.len()) };
    stayed > 0 && stayed + 1 >= moved.len()
}
