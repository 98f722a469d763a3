//! Allowances for profiles written by DataSemver 0.8.2, which saw the same files differently:
//! integers with gaps as floats, zero-padded codes as integers, `Y` and `N` as booleans, `NA` as
//! null, and decimals, zoned times and Parquet dates as strings.

use std::collections::BTreeMap;

use crate::model::value::number::{self, DecimalMark};
use crate::model::value::{Family, LogicalType, Typing, parse_bool, time, trim};
use crate::model::{ColumnProfile, Counts, MOST_CATEGORIES, Pair, is_null_lookalike};

/// How far its single-precision floats and its parser can be from ours, relative to the values.
const ROUNDING: f64 = 1e-5;

/// Whether 0.8.2 could have given its side's type to the data behind ours.
pub(super) fn could_be_one_type(pair: &Pair<'_>) -> bool {
    let (theirs, ours) = if pair.old.typing == Typing::Legacy { (pair.old, pair.new) } else { (pair.new, pair.old) };
    if ours.typing == Typing::Legacy {
        return false;
    }
    match (ours.family(), theirs.family()) {
        (Family::Number, Family::Number) if theirs.logical.is_integer() => ours.is_whole(),
        (Family::Number, Family::Number) => {
            let overflows = ours.range.is_some_and(|(_, most)| most >= 2f64.powi(63));
            !ours.logical.is_integer() || theirs.nulls > Some(0) || overflows
        }
        (Family::Text, Family::Number) => {
            all_shapes_fit(ours, |shape| matches!(shape.trim_start_matches(['-', '+']), "9" | "9.9"))
        }
        (Family::Text, Family::Time) => all_shapes_fit(ours, |shape| shape.matches('9').count() >= 2),
        (Family::Text, Family::Bool) => match &ours.categories {
            Some(counts) => {
                counts.top.iter().all(|(label, _)| as_boolean(label).is_some() || is_null_lookalike(label.as_bytes()))
            }
            None => ours.distinct <= Some(2),
        },
        (family, Family::Text) if family != Family::Text => commonest_value_fits(theirs, family),
        (our_family, their_family) => our_family == their_family,
    }
}

/// But for the words that it took for nulls.
fn all_shapes_fit(column: &ColumnProfile, fits: fn(&str) -> bool) -> bool {
    let Some(text) = &column.text else { return true };
    let misfits: u64 = text.shapes.top.iter().filter(|(shape, _)| !fits(shape)).map(|(_, count)| count).sum();
    misfits + text.shapes.other <= text.null_lookalikes
}

/// The commonest value is the only sample that it kept of what it called text.
fn commonest_value_fits(theirs: &ColumnProfile, family: Family) -> bool {
    let sample = trim(theirs.mode.as_deref().unwrap_or_default().as_bytes());
    let fits = match family {
        Family::Bool => parse_bool(sample).is_some(),
        Family::Number => [DecimalMark::Point, DecimalMark::Comma]
            .into_iter()
            .any(|mark| number::parse_marked(sample, mark).is_some()),
        _ => time::parse(sample).is_some(),
    };
    fits || sample.is_empty() || is_null_lookalike(sample)
}

fn as_boolean(label: &str) -> Option<&'static str> {
    match label.to_ascii_lowercase().as_str() {
        "true" | "t" | "yes" | "y" => Some("True"),
        "false" | "f" | "no" | "n" => Some("False"),
        _ => None,
    }
}

/// Both sides' categories as both tools would count them.
pub(super) fn common_categories(pair: &Pair<'_>) -> Option<[Counts; 2]> {
    // It printed lists and other objects in Python's way.
    if matches!(pair.old.logical, LogicalType::Other(_)) || matches!(pair.new.logical, LogicalType::Other(_)) {
        return None;
    }
    let are_booleans = pair.old.family() == Family::Bool || pair.new.family() == Family::Bool;
    let old = recount(pair.old.categories.as_ref()?, are_booleans);
    let new = recount(pair.new.categories.as_ref()?, are_booleans);
    Some([old, new])
}

fn recount(counts: &Counts, are_booleans: bool) -> Counts {
    let mut merged = BTreeMap::<String, u64>::new();
    for (label, count) in &counts.top {
        let label = String::from_utf8_lossy(trim(label.as_bytes()));
        if label.is_empty() || is_null_lookalike(label.as_bytes()) {
            continue;
        }
        let label = match as_boolean(&label) {
            Some(boolean) if are_booleans => boolean,
            _ => &label,
        };
        *merged.entry(label.to_owned()).or_default() += count;
    }
    let total = merged.values().sum::<u64>() + counts.other;
    Counts::new(merged.into_iter().collect(), MOST_CATEGORIES, total)
}

/// Whether the figures that it did keep prove that some value differs.
pub(in crate::detect) fn values_differ(pair: &Pair<'_>) -> bool {
    if let Some([old, new]) = common_categories(pair)
        && old.is_complete()
        && new.is_complete()
    {
        return old != new;
    }
    if pair.old.family() != Family::Number || pair.new.family() != Family::Number {
        return false;
    }
    let (Some(old), Some(new)) = (&pair.old.numbers, &pair.new.numbers) else { return false };
    let size = old.quantiles.iter().fold(0.0, |size, value| value.abs().max(size));
    let old_figures = old.quantiles.iter().chain(&old.mean);
    let new_figures = new.quantiles.iter().chain(&new.mean);
    old_figures.zip(new_figures).any(|(old, new)| (old - new).abs() > size * ROUNDING)
}
