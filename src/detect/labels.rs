//! Findings on categories and on the shape of text.

use std::borrow::Cow;

use super::chance::Chance;
use super::counts::HAIR;
use super::legacy;
use crate::model::{Change, ChangeKind, Pair, align, categories, overlap, shares};
use crate::text::{grouped, percent, printable, quoted, some_quoted};

const PSI_STEP: f64 = 0.1;
/// The share that stands in for none, whose logarithm has no value.
const RAREST: f64 = 1e-4;
/// With `balance` off, only labels that came or went are reported.
pub(super) fn compare_categories(pair: &Pair<'_>, chance: Chance, balance: bool) -> Vec<Change> {
    let sides = if pair.is_legacy() {
        legacy::common_categories(pair).map(|sides| sides.map(Cow::Owned))
    } else {
        categories(pair.old).zip(categories(pair.new)).map(Into::into)
    };
    let Some([old, new]) = sides else { return Vec::new() };
    let aligned = align(&old, &new);
    let mut changes = Vec::new();
    if old.is_complete() && new.is_complete() {
        for (side, kind, verb, metric) in [
            (0, ChangeKind::NewCategoryAdded, "gained", "added_count"),
            (1, ChangeKind::CategoryRemoved, "lost", "removed_count"),
        ] {
            let labels: Vec<&str> =
                aligned.iter().filter(|(_, counts)| counts[side] == 0.0).filter_map(|(label, _)| *label).collect();
            if !labels.is_empty() {
                let predicate = format!(
                    "{verb} the {} {}",
                    if labels.len() == 1 { "value" } else { "values" },
                    some_quoted(&labels)
                );
                changes.push(
                    Change::of_column(kind, pair.name(), predicate)
                        .with_metric(metric, labels.len() as f64)
                        .with_detail("categories", labels),
                );
            }
        }
    }
    let psi: f64 = shares(&aligned, &old, &new)
        .map(|(_, old, new)| (new.max(RAREST) - old.max(RAREST)) * (new.max(RAREST) / old.max(RAREST)).ln())
        .sum();
    if balance && psi >= PSI_STEP - HAIR && chance.rules_out_counts(aligned.iter().map(|(_, counts)| *counts)) {
        // A rise wins a tie, so that two labels always give the same answer.
        let movement =
            |(_, old, new): &(Option<&str>, f64, f64)| (new - old).abs() + if new > old { HAIR } else { 0.0 };
        if let Some((label, before, after)) =
            shares(&aligned, &old, &new).max_by(|a, b| movement(a).total_cmp(&movement(b)))
        {
            let subject = label.map_or("its rarer values".into(), quoted);
            let predicate = format!(
                "shifted in balance: {subject} went from {} to {} (PSI {psi:.2})",
                percent(before),
                percent(after)
            );
            let change = Change::of_column(ChangeKind::CategoryBalanceShift, pair.name(), predicate)
                .with_metric("psi", (psi * 1e6).round() / 1e6);
            changes.push(change.with_detail("largest_move", label.unwrap_or("__other__")));
        }
    }
    changes
}

/// Whether the column's labels are months or quarters, and rows were only appended under new ones.
/// `period_runs_on` says that a time column shows an append.
pub(super) fn names_added_periods(pair: &Pair<'_>, period_runs_on: bool) -> bool {
    let Some((old, new)) = pair.old.categories.as_ref().zip(pair.new.categories.as_ref()) else { return false };
    let aligned = align(old, new);
    let has_a_year = |label: &str| {
        label
            .as_bytes()
            .windows(4)
            .any(|four| matches!(four, [b'1', b'9', b'0'..=b'9', b'0'..=b'9'] | [b'2', b'0', b'0'..=b'9', b'0'..=b'9']))
    };
    let grown = aligned.iter().filter(|(_, [old, new])| *old > 0.0 && new > old).count();
    let has_new = aligned.iter().any(|(_, [old, new])| *old == 0.0 && *new > 0.0);
    let are_periods = aligned.iter().filter_map(|(label, _)| *label).all(has_a_year);
    // The last old period may have been under way.
    aligned.iter().all(|(_, [old, new])| new >= old) && grown <= 1 && (are_periods || (period_runs_on && has_new))
}

fn format_change(pair: &Pair<'_>, what: &str, old: &str, new: &str) -> Change {
    Change::of_column(
        ChangeKind::FormatChanged,
        pair.name(),
        format_args!("changed {what} from {} to {}", printable(old), printable(new)),
    )
    .with_detail("format_old", old)
    .with_detail("format_new", new)
}

pub(super) fn date_spelling(pair: &Pair<'_>) -> Option<Change> {
    let (old, new) = (pair.old.date_spelling?, pair.new.date_spelling?);
    // An order that was only assumed is no evidence of a change.
    let assumed = pair.old.date_order_assumed || pair.new.date_order_assumed;
    (old != new && !(assumed && old.with_day_first() == new.with_day_first()))
        .then(|| format_change(pair, "the spelling of its dates", &old.to_string(), &new.to_string()))
}

pub(super) fn text_shape(pair: &Pair<'_>, chance: Chance) -> Option<Change> {
    let (old, new) = (pair.old.text.as_ref()?, pair.new.text.as_ref()?);
    if let (Some(before), Some(after)) = (&pair.old.categories, &pair.new.categories) {
        // The same labels in another balance are no new format.
        let kept = after
            .top
            .iter()
            .filter(|(label, _)| before.top.iter().any(|(known, _)| known == label))
            .map(|(_, count)| count)
            .sum::<u64>();
        if kept * 2 >= after.total() {
            return None;
        }
    }
    let (before, after) = (&old.shapes.top.first()?.0, &new.shapes.top.first()?.0);
    if before != after && overlap(&old.shapes, &new.shapes) <= 0.5 {
        let beyond_chance =
            chance.rules_out_counts(align(&old.shapes, &new.shapes).into_iter().map(|(_, counts)| counts));
        return beyond_chance.then(|| {
            format_change(pair, "shape", &quoted(before), &quoted(after))
                .with_detail("format_old", before.as_str())
                .with_detail("format_new", after.as_str())
        });
    }
    let is_fixed = [(pair.old, old), (pair.new, new)]
        .iter()
        .all(|(column, text)| text.shortest == text.longest && column.distinct > Some(2));
    let (before, after) = (pair.old.values(), pair.new.values());
    if is_fixed && old.longest != new.longest && chance.rules_out_distance(1.0, before, after) {
        return Some(format_change(pair, "its fixed length", &old.longest.to_string(), &new.longest.to_string()));
    }
    let predicate = match pair.new.categories.as_ref().map(|counts| &counts.top[..]) {
        Some([(only, _)]) if pair.old.categories.is_none() && chance.rules_out_distance(0.5, before, after) => {
            format!("held {} distinct values, and now holds only {}", grouped(pair.old.distinct?), quoted(only))
        }
        _ if new.longest < old.long && chance.rules_out_extremes(before / 10, after, before) => {
            format!("seems cut short: it ran to {} bytes, and now stops at {}", old.longest, new.longest)
        }
        _ => return None,
    };
    Some(Change::of_column(ChangeKind::FormatChanged, pair.name(), predicate))
}
