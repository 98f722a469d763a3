//! `nulls_introduced`, `nulls_fixed` and `column_emptied`.

use crate::detect::context::{Column, Context};
use crate::model::thresholds::{EMPTY_SIGNIFICANCE, EPSILON, MANY_ROWS, MIN_SAMPLE, NULL_DEVIATIONS, NULL_SHARE_STEP};
use crate::model::value::{Family, LogicalType, Typing};
use crate::model::{Change, ChangeKind, ColumnProfile, Evidence, UpdateKind};
use crate::text::{counted, grouped, percent};

#[derive(Clone, Copy)]
enum Counted {
    Nulls,
    /// Nulls and empty texts together.
    Gaps,
}

pub(super) fn changed(context: &Context<'_>, column: &Column<'_>) -> Option<Change> {
    let pair = &column.pair;
    let before = nulls_as_seen_by(pair.old, pair.new)?;
    let after = nulls_as_seen_by(pair.new, pair.old)?;
    // A value that became an empty text is as lost as one that became null.
    let gaps = [before + pair.old.empty_texts, after + pair.new.empty_texts];
    if pair.both_were_read()
        && gaps != [before, after]
        && let Some(change) = count_changed(context, column, gaps, Counted::Gaps)
    {
        return Some(change);
    }
    count_changed(context, column, [before, after], Counted::Nulls)
}

fn count_changed(
    context: &Context<'_>,
    column: &Column<'_>,
    [before, after]: [u64; 2],
    what: Counted,
) -> Option<Change> {
    let pair = &column.pair;
    let old = before as f64 / pair.old.rows as f64;
    let new = after as f64 / pair.new.rows as f64;

    let share_moved = (new - old).abs() >= NULL_SHARE_STEP - EPSILON;
    let first_came_or_last_went = (before == 0) != (after == 0);
    let emptied_or_filled = (before == pair.old.rows) != (after == pair.new.rows);
    if !(share_moved || first_came_or_last_went || emptied_or_filled) {
        return None;
    }
    let kind = if new > old { ChangeKind::NullsIntroduced } else { ChangeKind::NullsFixed };
    let (noun, state) = match what {
        Counted::Nulls => ("null", "null"),
        Counted::Gaps => ("null or empty text", "null or empty"),
    };
    let predicate = if before == 0 {
        format!("had no {noun}s, and now has {} ({})", grouped(after), percent(new))
    } else if after == 0 {
        format!("had {} ({}), and now has none", counted(before, noun), percent(old))
    } else {
        let part = |nulls: u64, side: &ColumnProfile| format!("{} of {}", grouped(nulls), grouped(side.rows));
        let (before, after) = (part(before, pair.old), part(after, pair.new));
        format!("went from {} {state} ({before}) to {} ({after})", percent(old), percent(new))
    };
    let change = Change::of_column(kind, pair.name(), predicate).with(Evidence::NullShare { old, new });
    Some(Change { within_chance: new > old && is_within_chance(context, column, [old, new]), ..change })
}

/// The kept rows that lost their value. `None` where rows were not followed one by one.
fn values_lost(context: &Context<'_>, column: &Column<'_>) -> Option<u64> {
    let alignment = context.alignment?;
    // Among whole rows, one that lost a value shows as one removed and one added.
    let edits_show = !alignment.key.is_empty() || alignment.counts.revised > Some(0) || alignment.counts.removed == 0;
    let aligned = column.aligned.filter(|aligned| aligned.kept.is_some() && edits_show)?;
    Some(aligned.tally.to_null)
}

/// In a snapshot, a column with few values holds remarks, which come and go.
fn holds_remarks(context: &Context<'_>, column: &Column<'_>) -> bool {
    let old = column.pair.old;
    context.kind == UpdateKind::Snapshot && old.values() < MIN_SAMPLE && old.values() * 2 < old.rows
}

/// A value lost from a kept row is a fact. Nulls that came with a few other rows may be chance.
fn is_within_chance(context: &Context<'_>, column: &Column<'_>, [old, new]: [f64; 2]) -> bool {
    let (old_rows, new_rows) = (column.pair.old.rows as f64, column.pair.new.rows as f64);
    let pooled = (old * old_rows + new * new_rows) / (old_rows + new_rows);
    let deviation = (pooled * (1.0 - pooled) * (1.0 / old_rows + 1.0 / new_rows)).sqrt();
    let are_few = (new - old) * new_rows < MIN_SAMPLE as f64 && new - old < NULL_DEVIATIONS * deviation;
    let rows_differ = match values_lost(context, column) {
        Some(lost) => lost == 0,
        None => context.rows_arrived(),
    };
    holds_remarks(context, column) || (are_few && rows_differ)
}

pub(super) fn emptied(context: &Context<'_>, column: &Column<'_>) -> Option<Change> {
    let pair = &column.pair;
    let values = pair.old.rows - nulls_as_seen_by(pair.old, pair.new)?.min(pair.old.rows);
    if values == 0 || nulls_as_seen_by(pair.new, pair.old)? < pair.new.rows || holds_remarks(context, column) {
        return None;
    }
    // The values may only have left with their rows.
    let is_emptied = match values_lost(context, column) {
        Some(lost) if lost > 0 || values < MIN_SAMPLE => lost > 0,
        _ => pair.new.rows >= MANY_ROWS || pair.old.null_ratio().powf(pair.new.rows as f64) < EMPTY_SIGNIFICANCE,
    };
    if !is_emptied {
        return None;
    }
    Some(Change::of_column(
        ChangeKind::ColumnEmptied,
        pair.name(),
        format!("had {}, and now has none", counted(values, "value")),
    ))
}

/// A footer and a 0.8.2 profile count nulls in their own ways. Of the counts that `other`'s way
/// could give for this column, this is the nearest to `other`'s own.
fn nulls_as_seen_by(column: &ColumnProfile, other: &ColumnProfile) -> Option<u64> {
    let nulls = column.nulls?;
    let other_is_footer = other.typing == Typing::Declared && other.any_fingerprint().is_none();
    if !other_is_footer && other.typing != Typing::Legacy {
        return Some(nulls);
    }
    // 0.8.2 took the empty strings of JSON for values, and a footer so takes what a CSV leaves empty.
    let is_json_text = column.typing == Typing::Tagged && column.family() == Family::Text;
    let may_be_empty_texts =
        other_is_footer && column.typing == Typing::Inferred && matches!(other.logical, LogicalType::String { .. });
    let least = if is_json_text || may_be_empty_texts { 0 } else { nulls.saturating_sub(column.spelled_nulls) };
    let most = match &column.text {
        Some(text) if !other_is_footer => nulls + text.null_lookalikes,
        _ => nulls,
    };
    let at_others_share = (other.null_ratio() * column.rows as f64).round() as u64;
    Some(at_others_share.clamp(least, most))
}
