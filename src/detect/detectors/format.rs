//! `format_changed`: the same kind of value, written in another way.

use crate::detect::context::{Column, Context};
use crate::detect::signals::TextFormat;
use crate::model::{Change, ChangeKind, ClockSeparator, Evidence, Pair};
use crate::text::{grouped, printable, quoted};

pub(super) fn of_dates(_: &Context<'_>, column: &Column<'_>) -> Option<Change> {
    let pair = &column.pair;
    let (old, new) = respelled_dates(pair).or_else(|| respelled_clocks(pair))?;
    let predicate = format!("changed the spelling of its dates from {old} to {new}");
    let change = Change::of_column(ChangeKind::FormatChanged, pair.name(), printable(&predicate));
    Some(change.with(Evidence::DateSpelling { old, new }))
}

fn respelled_dates(pair: &Pair<'_>) -> Option<(String, String)> {
    let (old, new) = (pair.old.date_spelling?, pair.new.date_spelling?);
    // An order that was only assumed is no evidence of a change.
    let order_is_assumed = pair.old.date_order_assumed || pair.new.date_order_assumed;
    if old == new || (order_is_assumed && old.with_day_first() == new.with_day_first()) {
        return None;
    }
    Some((old.to_string(), new.to_string()))
}

fn respelled_clocks(pair: &Pair<'_>) -> Option<(String, String)> {
    let (old, new) = (pair.old.clock_separator?, pair.new.clock_separator?);
    // Whatever read both separators reads either.
    if old == new || old == ClockSeparator::Mixed {
        return None;
    }
    let date = pair.new.date_spelling?;
    Some((old.after(date), new.after(date)))
}

/// A format that has numbers of its own cannot write a unit beside them, so its lack says nothing there.
pub(super) fn of_numbers(context: &Context<'_>, column: &Column<'_>) -> Option<Change> {
    let pair = &column.pair;
    let (old, new) = (&pair.old.notation.unit, &pair.new.notation.unit);
    let both_could_have_one =
        (old.is_some() && new.is_some()) || context.old.detail.format == context.new.detail.format;
    if old == new || !both_could_have_one || !pair.same_family() || pair.old.values().min(pair.new.values()) == 0 {
        return None;
    }
    let spell = |unit: &Option<String>| unit.as_deref().map_or("none".into(), quoted);
    let predicate = format!("changed the sign or unit of its numbers from {} to {}", spell(old), spell(new));
    let evidence = Evidence::TextFormat { old: old.clone().unwrap_or_default(), new: new.clone().unwrap_or_default() };
    Some(Change::of_column(ChangeKind::FormatChanged, pair.name(), predicate).with(evidence))
}

pub(super) fn of_text(_: &Context<'_>, column: &Column<'_>) -> Option<Change> {
    let (predicate, evidence) = match column.signals.text_format.as_ref()? {
        TextFormat::Shape { old, new } => (
            format!("changed shape from {} to {}", quoted(old), quoted(new)),
            Evidence::TextFormat { old: old.clone(), new: new.clone() },
        ),
        TextFormat::FixedLength { old, new } => (
            format!("changed its fixed length from {old} to {new}"),
            Evidence::TextFormat { old: old.to_string(), new: new.to_string() },
        ),
        TextFormat::Constant { old_distinct, value } => (
            format!("held {} distinct values, and now holds only {}", grouped(*old_distinct), quoted(value)),
            Evidence::None,
        ),
        TextFormat::CutShort { old, new } => {
            (format!("seems cut short: it ran to {old} bytes, and now stops at {new}"), Evidence::None)
        }
    };
    Some(Change::of_column(ChangeKind::FormatChanged, column.pair.name(), predicate).with(evidence))
}
