//! Findings on how many values a column has: nulls, distinct values, repeats of an identifier.

use super::chance::{Chance, poisson_tail};
use crate::model::value::{Family, Typing};
use crate::model::{Change, ChangeKind, ColumnProfile, FEWEST_DENSE, Pair, is_dense, is_identifier};
use crate::text::{counted, grouped, percent};

const NULL_STEP: f64 = 0.01;
const DISTINCT_STEP: f64 = 0.1;
/// Shares are quotients, so one that is exactly on a threshold can fall a hair short.
pub(super) const HAIR: f64 = 1e-12;
pub(super) fn nulls(pair: &Pair<'_>) -> Option<Change> {
    let (before, after) = (nulls_as_seen_by(pair.old, pair.new)?, nulls_as_seen_by(pair.new, pair.old)?);
    let (old, new) = (before as f64 / pair.old.rows as f64, after as f64 / pair.new.rows as f64);
    let emptied_or_filled = (before == pair.old.rows) != (after == pair.new.rows);
    if (new - old).abs() < NULL_STEP - HAIR && (before == 0) == (after == 0) && !emptied_or_filled {
        return None;
    }
    let (kind, verb) = if new > old { (ChangeKind::NullsIntroduced, "rose") } else { (ChangeKind::NullsFixed, "fell") };
    let predicate = match (before, after) {
        (0, _) => format!("had no nulls, and now has {} ({})", grouped(after), percent(new)),
        (_, 0) => format!("had {} ({}), and now has none", counted(before, "null"), percent(old)),
        _ => format!(
            "nulls {verb} from {} to {} ({} to {})",
            percent(old),
            percent(new),
            grouped(before),
            grouped(after)
        ),
    };
    let change = Change::of_column(kind, pair.name(), predicate)
        .with_percentage("null_ratio_old", old)
        .with_percentage("null_ratio_new", new);
    Some(change.with_percentage("delta_pct", (new - old).abs()))
}

/// A footer and a 0.8.2 profile count nulls in their own ways. Of the counts that `other`'s way
/// could give for this column, this is the nearest to `other`'s own.
fn nulls_as_seen_by(column: &ColumnProfile, other: &ColumnProfile) -> Option<u64> {
    let nulls = column.nulls?;
    let is_footer = other.typing == Typing::Declared && other.fingerprint.is_none();
    if !is_footer && other.typing != Typing::Legacy {
        return Some(nulls);
    }
    let lookalikes = column.text.as_ref().filter(|_| !is_footer).map_or(0, |text| text.null_lookalikes);
    // It took the empty strings of JSON for values.
    let least = if column.typing == Typing::Tagged && column.logical.family() == Family::Text {
        0
    } else {
        nulls.saturating_sub(column.spelled_nulls)
    };
    Some(((other.null_ratio() * column.rows as f64).round() as u64).clamp(least, nulls + lookalikes))
}

pub(super) fn cardinality(pair: &Pair<'_>) -> Option<Change> {
    let (old, new) = (pair.old.distinct?, pair.new.distinct?);
    let (old_share, new_share) = (old as f64 / pair.old.values() as f64, new as f64 / pair.new.values() as f64);
    let counted_alike = !pair.is_legacy() || pair.old.rows != pair.new.rows || pair.old.nulls == pair.new.nulls;
    ((new_share - old_share).abs() >= DISTINCT_STEP - HAIR && counted_alike).then(|| {
        let predicate = format!(
            "distinct values went from {} ({}) to {} ({})",
            grouped(old),
            percent(old_share),
            grouped(new),
            percent(new_share)
        );
        let change = Change::of_column(ChangeKind::CardinalityChanged, pair.name(), predicate)
            .with_metric("cardinality_old", old as f64);
        change
            .with_metric("cardinality_new", new as f64)
            .with_percentage("change_pct", old.abs_diff(new) as f64 / old.max(1) as f64)
    })
}

pub(super) fn uniqueness(pair: &Pair<'_>, chance: Chance) -> Option<Change> {
    let repeats = pair.new.values().saturating_sub(pair.new.distinct?);
    if repeats == 0 || !is_identifier(pair.old) {
        return None;
    }
    // A sample of references to another table can be free of repeats by luck.
    let by_luck = pair.old.range.filter(|_| !is_dense(pair.old) && pair.old.values() >= FEWEST_DENSE).is_some_and(
        |(least, most)| {
            let expected = |values: u64| (values as f64).powi(2) / (2.0 * (most - least + 1.0));
            !chance.rules_out((-expected(pair.old.values())).exp() * poisson_tail(expected(pair.new.values()), repeats))
        },
    );
    (!by_luck).then(|| lost_uniqueness(pair.name(), repeats))
}

pub(crate) fn lost_uniqueness(column: &str, repeats: u64) -> Change {
    Change::of_column(
        ChangeKind::UniquenessLost,
        column,
        format_args!("was unique, and now has {}", counted(repeats, "repeated value")),
    )
    .with_metric("repeated_rows", repeats as f64)
}
