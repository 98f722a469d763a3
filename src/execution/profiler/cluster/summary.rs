//! Fills a column's profile in from what the cluster counted.

use super::values::Counted;
use crate::execution::profiler::numbers::{Moments, NumberSummary, Scale, wanted_ranks};
use crate::execution::profiler::shape::Shape;
use crate::execution::profiler::summarise::set_numbers;
use crate::execution::profiler::text::{FeatureCounts, is_category, label};
use crate::model::value::hash::Hasher;
use crate::model::value::time::{NANOS_PER_SECOND, SECONDS_PER_DAY};
use crate::model::value::{Cell, Family, SIGN, float_key};
use crate::model::{ColumnProfile, Counts, Fingerprint, Grid, MOST_CATEGORIES, Numbers, is_null_lookalike};
use crate::source::ClusterCell;

/// An estimate of the distinct values that is this near to all of them cannot tell whether any repeats.
const NEARLY_UNIQUE: f64 = 0.97;

/// All but the quantiles of many numbers, which `is_approximate` also gives.
pub(super) fn fill_in(profile: &mut ColumnProfile, counted: &Counted, is_approximate: bool) {
    let totals = &counted.totals;
    let respell = |(cell, count): &(ClusterCell, u64)| (cell.clone().respelled(&profile.logical), *count);
    let commonest: Vec<(ClusterCell, u64)> = counted.commonest.iter().map(respell).collect();
    profile.rows = totals.rows;
    profile.nulls = Some(totals.nulls);
    profile.distinct = if counted.is_complete() {
        Some(commonest.len() as u64)
    } else {
        Some(totals.distinct)
            .filter(|distinct| !is_approximate || (*distinct as f64) < NEARLY_UNIQUE * profile.values() as f64)
    };
    profile.cluster_fingerprint = Some(Fingerprint(totals.hashes.0));
    profile.fingerprint = local_fingerprint(counted, &commonest);

    if profile.family() == Family::Text {
        describe_text(profile, counted, &commonest);
    } else if counted.is_complete() {
        set_numbers(profile, summarise_few(&commonest, profile.values(), totals.infinite));
    } else if is_approximate {
        set_numbers(profile, estimate(profile, counted));
    }
    profile.mode = profile.categories.as_ref().and_then(|counts| counts.top.first()).map(|(label, _)| label.clone());
}

/// `None` unless every value was hashed as it would be here, by the cluster or from the list of them.
fn local_fingerprint(counted: &Counted, commonest: &[(ClusterCell, u64)]) -> Option<Fingerprint> {
    let totals = &counted.totals;
    let hash_of = |cell: Cell<'_>, count: u64| Hasher::FIRST.cell(cell).wrapping_mul(count);
    let of_values = if counted.is_complete() && !totals.is_padded {
        commonest.iter().map(|(cell, count)| hash_of(cell.as_cell(), *count)).fold(0, u64::wrapping_add)
    } else {
        totals.local_hashes.filter(|_| totals.locally_hashed + totals.nulls == totals.rows)?.0
    };
    Some(Fingerprint(of_values.wrapping_add(hash_of(Cell::Null, totals.nulls))))
}

fn describe_text(profile: &mut ColumnProfile, counted: &Counted, commonest: &[(ClusterCell, u64)]) {
    let mut features = FeatureCounts::new();
    features.shapes = counted.shapes.iter().map(|(symbols, count)| (Shape::of_symbols(symbols), *count)).collect();
    features.shortest = counted.totals.shortest.unwrap_or(0);
    features.longest = counted.totals.longest.unwrap_or(0);
    features.empty = counted.of_kind("blank");
    features.null_lookalikes =
        counted.words().filter(|(word, _)| is_null_lookalike(word.as_bytes())).map(|(_, count)| count).sum();
    for (length, count) in &counted.lengths {
        features.count_length(*length, *count);
    }
    profile.empty_texts = features.empty;
    profile.text = features.into_stats(profile.values());

    if profile.distinct.is_some_and(|distinct| is_category(distinct, profile.values())) {
        let mut labels = Vec::new();
        for (cell, count) in commonest {
            if let Cell::Text(text) = cell.as_cell() {
                labels.push((label(text, Hasher::FIRST.wide_text(text)), *count));
            }
        }
        profile.categories = Some(Counts::new(labels, MOST_CATEGORIES, profile.values()));
    }
}

/// Where every value has come back, the local code takes the statistics.
fn summarise_few(all: &[(ClusterCell, u64)], values: u64, infinite: u64) -> Option<Numbers> {
    let times =
        || all.iter().filter_map(|(cell, _)| if let ClusterCell::Time(nanos) = cell { Some(*nanos) } else { None });
    let mut units = [NANOS_PER_SECOND, 1000, 1].into_iter();
    let nanos = units.find(|unit| times().all(|time| time % i128::from(*unit) == 0))?;
    // Nanoseconds do not reach beyond the year 2262.
    let nanos = if times().all(|time| i64::try_from(time / i128::from(nanos)).is_ok()) { nanos } else { 1000 };
    let key = |cell: Cell<'_>| match cell {
        Cell::Time(time) => Some((time / i128::from(nanos)) as u64 ^ SIGN),
        _ => cell.nearest().map(float_key),
    };
    let mut runs: Vec<(u64, u64)> =
        all.iter().filter_map(|(cell, count)| Some((key(cell.as_cell())?, *count))).collect();
    runs.sort_unstable();
    let scale = if times().next().is_some() { Scale::Ticks { nanos } } else { Scale::Floats };
    let mut summary = NumberSummary::new(scale, values, infinite);
    summary.add(&runs);
    summary.finish()
}

/// The value at each wanted rank is read off the line between the cluster's estimates.
fn estimate(profile: &ColumnProfile, counted: &Counted) -> Option<Numbers> {
    let totals = &counted.totals;
    let count = profile.values() - totals.infinite;
    let mut splits: Vec<f64> = totals.splits.as_ref()?.iter().map(|split| split.0).collect();
    (*splits.first_mut()?, *splits.last_mut()?) = (totals.least?.0, totals.greatest?.0);
    let is_whole = totals.is_whole?;
    let unit = if profile.family() == Family::Time { SECONDS_PER_DAY as f64 } else { 1.0 };

    let mut ranked = Grid::default();
    for rank in wanted_ranks(count) {
        let position = rank as f64 / (count - 1).max(1) as f64 * (splits.len() - 1) as f64;
        let (low, high) = (splits[position.floor() as usize], splits[position.ceil() as usize]);
        let value = low + (high - low) * position.fract();
        let value = if is_whole { (value / unit).round() * unit } else { value };
        match (ranked.values.last(), ranked.below.last(), ranked.ties.last_mut()) {
            (Some(last), Some(below), Some(ties)) if value <= *last => *ties = rank + 1 - below,
            _ => ranked.push(value, rank, 1),
        }
    }
    let moments = Moments { count, mean: totals.mean?.0, squared_deviations: totals.variance?.0 * count as f64 };
    NumberSummary::of_ranked(ranked, moments, totals.infinite, is_whole)
}
