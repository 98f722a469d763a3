//! Labels and their counts.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::value::time::{self, NANOS_PER_SECOND, SECONDS_PER_DAY};
use super::value::{Family, LogicalType};
use super::{ColumnProfile, Counts};
use crate::text::brief;

const MOST_CODES: usize = 20;
/// A code repeats: there are at least this many rows for each.
const ROWS_PER_CODE: u64 = 4;

/// A label, or none for the rest together, with its old and new count.
type Aligned<'a> = (Option<&'a str>, [f64; 2]);

/// Lists both sides' counts label by label. Where a side kept only its commonest labels, a missing
/// one is taken to have moved as little as that side allows.
pub(crate) fn align<'a>(old: &'a Counts, new: &'a Counts) -> Vec<Aligned<'a>> {
    let sides = [old, new];
    let mut known = BTreeMap::<&str, [Option<f64>; 2]>::new();
    for (side, counts) in sides.iter().enumerate() {
        counts.top.iter().for_each(|(label, count)| known.entry(label).or_default()[side] = Some(*count as f64));
    }
    let totals = sides.map(|counts| counts.total() as f64);
    let mut rest = sides.map(|counts| counts.other as f64);
    let mut aligned = Vec::new();
    for (label, found) in known {
        let counts = [0, 1].map(|side| {
            found[side].unwrap_or_else(|| {
                let unmoved = found[1 - side].unwrap_or(0.0) * totals[side] / totals[1 - side];
                let guess = unmoved.min(sides[side].top.last().map_or(0.0, |rarest| rarest.1 as f64)).min(rest[side]);
                rest[side] -= guess;
                guess
            })
        });
        aligned.push((Some(label), counts));
    }
    aligned.push((None, rest));
    aligned
}

pub(crate) fn shares<'a>(
    aligned: &'a [Aligned<'a>],
    old: &Counts,
    new: &Counts,
) -> impl Iterator<Item = (Option<&'a str>, f64, f64)> + use<'a> {
    let totals = [old, new].map(|counts| counts.total().max(1) as f64);
    aligned.iter().map(move |(label, counts)| (*label, counts[0] / totals[0], counts[1] / totals[1]))
}

/// The share of values that could keep their labels, from 0 to 1.
pub(crate) fn overlap(old: &Counts, new: &Counts) -> f64 {
    shares(&align(old, new), old, new).map(|(_, old, new)| old.min(new)).sum()
}

/// A column's labels and their counts: those of text and booleans, or its few integer codes.
pub(crate) fn categories(column: &ColumnProfile) -> Option<Cow<'_, Counts>> {
    let codes = || {
        let grid =
            column.numbers.as_ref()?.grid.as_ref().filter(|grid| column.logical.is_integer() && grid.is_complete())?;
        let few = grid.values.len() <= MOST_CODES
            && grid.values.len() as u64 * ROWS_PER_CODE <= grid.count()
            && column.distinct == Some(grid.values.len() as u64);
        few.then(|| {
            Counts::new(
                grid.values.iter().map(f64::to_string).zip(grid.ties.iter().copied()).collect(),
                MOST_CODES,
                grid.count(),
            )
        })
    };
    column.categories.as_ref().map(Cow::Borrowed).or_else(|| codes().map(Cow::Owned))
}

/// A value of this column as people write it.
pub(crate) fn spell(column: &ColumnProfile, value: f64) -> String {
    if column.logical.family() != Family::Time {
        return brief(value);
    }
    let spans_days = column.range.is_some_and(|(least, most)| most - least > 3.0 * SECONDS_PER_DAY as f64);
    time::spell(
        i128::from(value as i64) * i128::from(NANOS_PER_SECOND),
        if spans_days { &LogicalType::Date } else { &column.logical },
    )
}
