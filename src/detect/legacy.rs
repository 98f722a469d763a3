//! Allowances for profiles written by DataSemver 0.8.2, which saw the same files differently:
//! integers with gaps as floats, zero-padded codes as integers, `Y` and `N` as booleans, `NA` as
//! null, and decimals, zoned times and Parquet dates as strings.

use std::collections::BTreeMap;

use super::types::Retyping;
use crate::model::value::number::DecimalMark;
use crate::model::value::{Family, Typing, number, parse_bool, time, trim};
use crate::model::{ColumnProfile, Counts, MOST_CATEGORIES, Pair, is_null_lookalike};

/// How far its single-precision floats and its parser can be from ours, relative to the values.
const ROUNDING: f64 = 1e-5;

pub(super) fn retyping(pair: &Pair<'_>) -> Retyping {
    let (old, new) = (pair.old, pair.new);
    let (theirs, other) = if old.typing == Typing::Legacy { (old, new) } else { (new, old) };
    if other.typing != Typing::Legacy && could_have_been_read_as(other, theirs) {
        return Retyping::None;
    }
    match (old.logical.family(), new.logical.family()) {
        (Family::Number, Family::Number) | (Family::Bool, Family::Number) => Retyping::Compatible,
        _ => Retyping::Incompatible,
    }
}

/// Whether 0.8.2 could have given `theirs` its type on reading the data behind `ours`.
fn could_have_been_read_as(ours: &ColumnProfile, theirs: &ColumnProfile) -> bool {
    let shapes_fit = |fits: fn(&str) -> bool| {
        ours.text.as_ref().is_none_or(|text| {
            let misfits: u64 = text.shapes.top.iter().filter(|(shape, _)| !fits(shape)).map(|(_, count)| count).sum();
            misfits + text.shapes.other <= text.null_lookalikes
        })
    };
    let is_whole = ours.numbers.as_ref().and_then(|numbers| numbers.grid.as_ref()).is_none_or(|grid| grid.whole);
    match (ours.logical.family(), theirs.logical.family()) {
        (Family::Number, Family::Number) if theirs.logical.is_integer() => is_whole,
        (Family::Number, Family::Number) => {
            !ours.logical.is_integer()
                || theirs.nulls > Some(0)
                || ours.range.is_some_and(|range| range.1 >= 2f64.powi(63))
        }
        (Family::Text, Family::Number) => {
            shapes_fit(|shape| matches!(shape.trim_start_matches(['-', '+']), "9" | "9.9"))
        }
        (Family::Text, Family::Time) => shapes_fit(|shape| shape.matches('9').count() >= 2),
        (Family::Text, Family::Bool) => ours.categories.as_ref().map_or(ours.distinct <= Some(2), |counts| {
            counts.top.iter().all(|(label, _)| truth(label).is_some() || is_null_lookalike(label.as_bytes()))
        }),
        (family, Family::Text) if family != Family::Text => {
            // Its commonest value is the only sample that it kept of what it called text.
            let sample = trim(theirs.mode.as_deref().unwrap_or_default().as_bytes());
            let is_number = || {
                [DecimalMark::Point, DecimalMark::Comma]
                    .into_iter()
                    .any(|mark| number::parse_marked(sample, mark).is_some())
            };
            let fits = match family {
                Family::Bool => parse_bool(sample).is_some(),
                Family::Number => is_number(),
                _ => time::parse(sample).is_some(),
            };
            fits || sample.is_empty() || is_null_lookalike(sample)
        }
        (ours, theirs) => ours == theirs,
    }
}

fn truth(label: &str) -> Option<&'static str> {
    match label.to_ascii_lowercase().as_str() {
        "true" | "t" | "yes" | "y" => Some("True"),
        "false" | "f" | "no" | "n" => Some("False"),
        _ => None,
    }
}

/// Both sides' categories as both tools would count them.
pub(super) fn common_categories(pair: &Pair<'_>) -> Option<[Counts; 2]> {
    let families = [pair.old.logical.family(), pair.new.logical.family()];
    let common = |counts: &Counts| {
        let mut merged = BTreeMap::<String, u64>::new();
        for (label, count) in &counts.top {
            let label = String::from_utf8_lossy(trim(label.as_bytes()));
            if !label.is_empty() && !is_null_lookalike(label.as_bytes()) {
                *merged
                    .entry(truth(&label).filter(|_| families.contains(&Family::Bool)).unwrap_or(&label).into())
                    .or_default() += count;
            }
        }
        let total = merged.values().sum::<u64>() + counts.other;
        Counts::new(merged.into_iter().collect(), MOST_CATEGORIES, total)
    };
    // It printed lists and other objects in Python's way.
    let is_plain = |column: &ColumnProfile| !matches!(column.logical, crate::model::value::LogicalType::Other(_));
    (is_plain(pair.old) && is_plain(pair.new))
        .then_some([common(pair.old.categories.as_ref()?), common(pair.new.categories.as_ref()?)])
}

/// Whether the figures that it did keep prove that some value differs.
pub(super) fn values_differ(pair: &Pair<'_>) -> bool {
    if let Some([old, new]) = common_categories(pair).filter(|sides| sides.iter().all(Counts::is_complete)) {
        return old != new;
    }
    let numbers = [pair.old, pair.new]
        .map(|column| column.numbers.as_ref().filter(|_| column.logical.family() == Family::Number));
    let [Some(old), Some(new)] = numbers else { return false };
    let size = old.quantiles.iter().fold(0.0, |size, value| value.abs().max(size));
    old.quantiles
        .iter()
        .chain(&old.mean)
        .zip(new.quantiles.iter().chain(&new.mean))
        .any(|(old, new)| (old - new).abs() > size * ROUNDING)
}
