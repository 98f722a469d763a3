//! A column's old and new distribution on one scale, ready to draw.

use indexmap::IndexMap;

use super::columns::ColumnDiff;
use crate::model::value::Family;
use crate::model::{Cdf, ColumnProfile, categories, spell};
use crate::text::printable;

/// The ends of the axis leave out this share, so that a few far values do not flatten the rest.
const TAIL: f64 = 0.01;

/// Shares are of each side's values, by side. A side without any is `None`.
pub(crate) enum Chart {
    /// The outer bins take in what lies beyond the axis.
    Histogram { axis: [String; 2], shares: [Option<Vec<f64>>; 2] },
    /// The labels whose share moved most come first.
    Bars(Vec<(String, [Option<f64>; 2])>),
}

impl Chart {
    pub fn of(column: &ColumnDiff, bins: usize) -> Option<Self> {
        let sides = column.sides().map(|side| side.filter(|side| side.values() > 0));
        bars(sides).or_else(|| histogram(sides, bins))
    }
}

fn bars(sides: [Option<&ColumnProfile>; 2]) -> Option<Chart> {
    let absent = sides.map(|side| side.map(|_| 0.0));
    let mut shares: IndexMap<String, [Option<f64>; 2]> = IndexMap::new();
    for (side, column) in sides.into_iter().enumerate() {
        let Some(column) = column else { continue };
        let counts = categories(column)?;
        for (label, count) in &counts.top {
            shares.entry(printable(label).into_owned()).or_insert(absent)[side] =
                Some(*count as f64 / counts.total() as f64);
        }
    }
    let moved = |[old, new]: &[Option<f64>; 2]| (new.unwrap_or(0.0) - old.unwrap_or(0.0)).abs();
    shares.sort_by(|_, a, _, b| moved(b).total_cmp(&moved(a)));
    (!shares.is_empty()).then(|| Chart::Bars(shares.into_iter().collect()))
}

fn histogram(sides: [Option<&ColumnProfile>; 2], bins: usize) -> Option<Chart> {
    let model = sides.into_iter().flatten().rfind(|column| column.numbers.is_some())?;
    let sides = sides.map(|side| side.filter(|side| side.logical.family() == model.logical.family()));
    let cdfs = sides.map(|side| Cdf::of(side?));
    let ends = |tail: f64| {
        let known = cdfs.iter().flatten();
        let low = known
            .clone()
            .map(|cdf| cdf.knots.iter().find(|knot| knot.through > tail).map_or(cdf.least(), |knot| knot.value));
        let high = known
            .map(|cdf| cdf.knots.iter().rfind(|knot| knot.below < 1.0 - tail).map_or(cdf.most(), |knot| knot.value));
        Some((low.reduce(f64::min)?, high.reduce(f64::max)?))
            .filter(|(low, high)| low < high && (high - low).is_finite())
    };
    let (whole, inner) = (ends(0.0)?, ends(TAIL));
    let (low, high) = inner.filter(|(low, high)| (high - low) * 1.5 < whole.1 - whole.0).unwrap_or(whole);

    // Whole numbers and days get whole bins, or the bars would alternate with gaps.
    let is_whole = |column: &&ColumnProfile| {
        column.numbers.as_ref().and_then(|numbers| numbers.grid.as_ref()).is_some_and(|grid| grid.whole)
    };
    let unit = if model.logical.family() == Family::Time { 86_400.0 } else { 1.0 };
    let spans_days = unit > 1.0 && high - low >= unit * bins as f64 / 2.0;
    let (start, width, count) = if spans_days || sides.iter().flatten().all(is_whole) {
        let (low, high) = ((low / unit).floor() * unit, (high / unit).floor() * unit);
        let width = ((high - low + unit) / unit / bins as f64).ceil() * unit;
        (low - 1e-3, width, (((high - low + unit) / width).ceil() as usize).clamp(1, bins))
    } else {
        (low, (high - low) / bins as f64, bins)
    };
    let shares = cdfs.map(|cdf| {
        let cdf = cdf?;
        let through = |edge: usize| match edge {
            0 => 0.0,
            _ if edge == count => 1.0,
            _ => cdf.estimate(start + width * edge as f64),
        };
        Some(
            (0..count)
                .flat_map(|bin| std::iter::repeat_n((through(bin + 1) - through(bin)).max(0.0), bins / count))
                .collect(),
        )
    });
    let end = |value: f64, cut: bool, sign: &str| format!("{}{}", if cut { sign } else { "" }, spell(model, value));
    Some(Chart::Histogram { axis: [end(low, low > whole.0, "≤"), end(high, high < whole.1, "≥")], shares })
}
