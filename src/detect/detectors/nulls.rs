//! `nulls_introduced` and `nulls_fixed`.

use crate::detect::context::{Column, Context};
use crate::model::thresholds::{EPSILON, NULL_SHARE_STEP};
use crate::model::value::{Family, Typing};
use crate::model::{Change, ChangeKind, ColumnProfile, Evidence};
use crate::text::{counted, grouped, percent};

pub(super) fn changed(_: &Context<'_>, column: &Column<'_>) -> Option<Change> {
    let pair = &column.pair;
    let before = nulls_as_seen_by(pair.old, pair.new)?;
    let after = nulls_as_seen_by(pair.new, pair.old)?;
    let old = before as f64 / pair.old.rows as f64;
    let new = after as f64 / pair.new.rows as f64;

    let share_moved = (new - old).abs() >= NULL_SHARE_STEP - EPSILON;
    let first_came_or_last_went = (before == 0) != (after == 0);
    let emptied_or_filled = (before == pair.old.rows) != (after == pair.new.rows);
    if !(share_moved || first_came_or_last_went || emptied_or_filled) {
        return None;
    }
    let (kind, verb) = if new > old { (ChangeKind::NullsIntroduced, "rose") } else { (ChangeKind::NullsFixed, "fell") };
    let predicate = if before == 0 {
        format!("had no nulls, and now has {} ({})", grouped(after), percent(new))
    } else if after == 0 {
        format!("had {} ({}), and now has none", counted(before, "null"), percent(old))
    } else {
        format!("nulls {verb} from {} to {} ({} to {})", percent(old), percent(new), grouped(before), grouped(after))
    };
    Some(Change::of_column(kind, pair.name(), predicate).with(Evidence::NullShare { old, new }))
}

/// A footer and a 0.8.2 profile count nulls in their own ways. Of the counts that `other`'s way
/// could give for this column, this is the nearest to `other`'s own.
fn nulls_as_seen_by(column: &ColumnProfile, other: &ColumnProfile) -> Option<u64> {
    let nulls = column.nulls?;
    let other_is_footer = other.typing == Typing::Declared && other.fingerprint.is_none();
    if !other_is_footer && other.typing != Typing::Legacy {
        return Some(nulls);
    }
    // 0.8.2 took the empty strings of JSON for values.
    let is_json_text = column.typing == Typing::Tagged && column.family() == Family::Text;
    let least = if is_json_text { 0 } else { nulls.saturating_sub(column.spelled_nulls) };
    let most = match &column.text {
        Some(text) if !other_is_footer => nulls + text.null_lookalikes,
        _ => nulls,
    };
    let at_others_share = (other.null_ratio() * column.rows as f64).round() as u64;
    Some(at_others_share.clamp(least, most))
}
