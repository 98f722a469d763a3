//! A column's old and new distribution on one scale, ready to draw.

use indexmap::IndexMap;

use super::columns::ColumnDiff;
use crate::model::value::Family;
use crate::model::{Cdf, ColumnProfile};
use crate::text::printable;

/// The ends of the axis leave out this share, so that a few far values do not flatten the rest.
const TAIL: f64 = 0.01;
/// The tails are left out only if that magnifies the rest by more than this.
const LEAST_GAIN: f64 = 1.5;
const SECONDS_IN_DAY: f64 = 86_400.0;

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

/// The share that fills a chart. It is above 0, so that others can be divided by it.
pub(super) fn greatest_share<'a>(shares: impl IntoIterator<Item = &'a f64>) -> f64 {
    shares.into_iter().copied().fold(f64::MIN_POSITIVE, f64::max)
}

/// `None` unless every side with values has labels.
fn bars(sides: [Option<&ColumnProfile>; 2]) -> Option<Chart> {
    let unseen = sides.map(|side| side.map(|_| 0.0));
    let mut labels: IndexMap<String, [Option<f64>; 2]> = IndexMap::new();
    for (side, column) in sides.into_iter().enumerate() {
        let Some(column) = column else { continue };
        let counts = column.labels()?;
        for (label, count) in &counts.top {
            let shares = labels.entry(printable(label).into_owned()).or_insert(unseen);
            shares[side] = Some(*count as f64 / counts.total() as f64);
        }
    }
    if labels.is_empty() {
        return None;
    }
    let moved = |[old, new]: &[Option<f64>; 2]| (new.unwrap_or(0.0) - old.unwrap_or(0.0)).abs();
    labels.sort_by(|_, a, _, b| moved(b).total_cmp(&moved(a)));
    Some(Chart::Bars(labels.into_iter().collect()))
}

fn histogram(sides: [Option<&ColumnProfile>; 2], most_bins: usize) -> Option<Chart> {
    // The latest side with numbers sets the scale. A side of another family has no place on it.
    let reference = sides.into_iter().flatten().rfind(|column| column.numbers.is_some())?;
    let family = reference.logical.family();
    let sides = sides.map(|side| side.filter(|side| side.logical.family() == family));
    let cdfs = sides.map(|side| Cdf::of(side?));

    let whole = Span::of(&cdfs, 0.0)?;
    let shown = match Span::of(&cdfs, TAIL) {
        Some(inner) if inner.length() * LEAST_GAIN < whole.length() => inner,
        _ => whole,
    };

    // Whole numbers and days get whole bins, or the bars would alternate with gaps.
    let unit = if family == Family::Time { SECONDS_IN_DAY } else { 1.0 };
    let spans_days = family == Family::Time && shown.length() >= unit * most_bins as f64 / 2.0;
    let bins = if spans_days || sides.into_iter().flatten().all(holds_whole_numbers) {
        Bins::in_whole_units(shown, unit, most_bins)
    } else {
        Bins { start: shown.low, width: shown.length() / most_bins as f64, count: most_bins }
    };
    let shares = cdfs.map(|cdf| Some(bins.shares(&cdf?, most_bins)));

    let low_sign = if shown.low > whole.low { "≤" } else { "" };
    let high_sign = if shown.high < whole.high { "≥" } else { "" };
    let low = format!("{low_sign}{}", reference.spell(shown.low));
    let high = format!("{high_sign}{}", reference.spell(shown.high));
    Some(Chart::Histogram { axis: [low, high], shares })
}

fn holds_whole_numbers(column: &ColumnProfile) -> bool {
    let Some(numbers) = &column.numbers else { return false };
    numbers.grid.as_ref().is_some_and(|grid| grid.whole)
}

/// A stretch of the axis, of a finite length above 0.
#[derive(Clone, Copy)]
struct Span {
    low: f64,
    high: f64,
}

impl Span {
    /// What covers both sides, but for the share `tail` at either end.
    fn of(cdfs: &[Option<Cdf>; 2], tail: f64) -> Option<Self> {
        let mut span = Self { low: f64::INFINITY, high: f64::NEG_INFINITY };
        for cdf in cdfs.iter().flatten() {
            let first = cdf.knots.iter().find(|knot| knot.through > tail);
            let last = cdf.knots.iter().rfind(|knot| knot.below < 1.0 - tail);
            span.low = span.low.min(first.map_or(cdf.least(), |knot| knot.value));
            span.high = span.high.max(last.map_or(cdf.most(), |knot| knot.value));
        }
        if span.low < span.high && span.length().is_finite() { Some(span) } else { None }
    }

    fn length(self) -> f64 {
        self.high - self.low
    }
}

struct Bins {
    start: f64,
    width: f64,
    count: usize,
}

impl Bins {
    fn in_whole_units(span: Span, unit: f64, most: usize) -> Self {
        let low = (span.low / unit).floor() * unit;
        let high = (span.high / unit).floor() * unit;
        let length = high - low + unit;
        let width = (length / unit / most as f64).ceil() * unit;
        let count = ((length / width).ceil() as usize).clamp(1, most);
        // The edges lie just below whole values, so that each value falls in the bin that it opens.
        Self { start: low - 1e-3, width, count }
    }

    /// Each bin's share, repeated where a few bins must fill `room` cells.
    fn shares(&self, cdf: &Cdf, room: usize) -> Vec<f64> {
        let mut shares = Vec::new();
        for bin in 0..self.count {
            let share = (self.share_below(cdf, bin + 1) - self.share_below(cdf, bin)).max(0.0);
            shares.extend(std::iter::repeat_n(share, room / self.count));
        }
        shares
    }

    fn share_below(&self, cdf: &Cdf, edge: usize) -> f64 {
        if edge == 0 {
            0.0
        } else if edge == self.count {
            1.0
        } else {
            cdf.estimate(self.start + self.width * edge as f64)
        }
    }
}
