//! Sums up how one column changed in the kept rows.

use hashbrown::HashMap;

use super::association::Association;
use super::statistics::{count_values, ks_distance, label_distance};
use crate::execution::rows::{AlignedSample, Datum, SampleColumn};
use crate::model::thresholds::MAPPED_SHARE;
use crate::model::value::{Family, trim};
use crate::model::{KeptValues, MappedLabel, is_placeholder_number, is_placeholder_text, is_placeholder_time};

const MOST_MOVES: usize = 256;

pub(super) fn summarise(sample: &AlignedSample, column: usize) -> KeptValues {
    let (old, new) = (&sample.old.columns[column], &sample.new.columns[column]);
    let mut rows = sample.kept.clone();
    rows.retain(|(old_row, new_row)| !old.values[*old_row].is_null() && !new.values[*new_row].is_null());
    let values: Vec<(Datum, Datum)> =
        rows.iter().map(|(old_row, new_row)| (old.values[*old_row], new.values[*new_row])).collect();
    let before = values.iter().map(|(old, _)| *old);
    let after = values.iter().map(|(_, new)| *new);
    let removed = sample.removed.iter().map(|row| old.values[*row]).filter(|value| !value.is_null());

    let mut kept = KeptValues {
        rows: values.len() as u64,
        changed: values.iter().filter(|(old, new)| old.hash != new.hash).count() as u64,
        ..KeptValues::default()
    };
    let became_placeholder = |(old_row, new_row): &&(usize, usize)| {
        let value = new.values[*new_row];
        old.values[*old_row].hash != value.hash && is_placeholder(new, value)
    };
    kept.to_placeholder = sample.kept.iter().filter(became_placeholder).count() as u64;
    let is_ordered = matches!(new.family(), Family::Number | Family::Time);
    if kept.changed > 0 {
        kept.distance = distance(before.clone(), after.clone(), is_ordered);
    }
    kept.distance_with_removed = if sample.removed.is_empty() {
        kept.distance
    } else {
        distance(before.clone().chain(removed), after, is_ordered)
    };
    if kept.changed == 0 {
        return kept;
    }

    kept.association = Association::of(old, new, &rows).strength();
    let old_counts = count_values(before);
    let new_counts = count_values(new.values.iter().copied());
    let reused: u64 = old_counts.iter().map(|(hash, count)| *count.min(new_counts.get(hash).unwrap_or(&0))).sum();
    // A value that moved to another row is in the sample only if that row was drawn too.
    kept.reused_share = (reused as f64 / kept.rows as f64 / sample.old_rate.share()).min(1.0);
    kept.reused_by_chance = 1.0;
    if sample.old_rate.is_complete() {
        kept.reused_by_chance -= expected_shortfall(&old_counts) / kept.rows as f64;
    }
    let numbers = values.iter().filter(|(old, new)| old.number.is_finite() && new.number.is_finite());
    kept.moves = numbers.take(MOST_MOVES).map(|(old, new)| (old.number, new.number)).collect();
    if old_counts.len() * 2 <= values.len() {
        kept.mapped_labels = mapped_labels([old, new], &values, &old_counts);
    }
    kept
}

fn is_placeholder(column: &SampleColumn, value: Datum) -> bool {
    match column.family() {
        Family::Number => value.number == 0.0 || is_placeholder_number(value.number),
        Family::Time => is_placeholder_time(value.number),
        _ => column.text(value).is_some_and(is_placeholder_text),
    }
}

fn distance(old: impl Iterator<Item = Datum>, new: impl Iterator<Item = Datum>, is_ordered: bool) -> f64 {
    if is_ordered {
        ks_distance(&sorted(old), &sorted(new))
    } else {
        label_distance(&count_values(old), &count_values(new))
    }
}

fn sorted(values: impl Iterator<Item = Datum>) -> Vec<f64> {
    let mut numbers: Vec<f64> = values.map(|value| value.number).filter(|number| !number.is_nan()).collect();
    numbers.sort_unstable_by(f64::total_cmp);
    numbers
}

/// By how many values a second sample would fall short of these counts: for each, the mean positive part of
/// the difference of two Poisson counts.
fn expected_shortfall(counts: &HashMap<u64, u64>) -> f64 {
    let mut counts: Vec<u64> = counts.values().copied().collect();
    counts.sort_unstable();
    counts.iter().map(|count| (*count as f64 / std::f64::consts::PI).sqrt()).sum()
}

fn mapped_labels(
    [old, new]: [&SampleColumn; 2],
    values: &[(Datum, Datum)],
    old_counts: &HashMap<u64, u64>,
) -> Vec<MappedLabel> {
    let mut transitions: HashMap<(u64, u64), (Datum, Datum, u64)> = HashMap::new();
    for &(from, to) in values {
        transitions.entry((from.hash, to.hash)).or_insert((from, to, 0)).2 += 1;
    }
    let mut mapped = Vec::new();
    for &(from, to, rows) in transitions.values() {
        if from.hash == to.hash || (rows as f64) < MAPPED_SHARE * old_counts[&from.hash] as f64 {
            continue;
        }
        let (old_label, new_label) = (old.spell(from), new.spell(to));
        if trim(old_label.as_bytes()) != trim(new_label.as_bytes()) {
            let is_merged =
                transitions.get(&(to.hash, to.hash)).is_some_and(|(_, _, stayed)| stayed * 2 > old_counts[&to.hash]);
            mapped.push(MappedLabel { old: old_label, new: new_label, rows, is_merged });
        }
    }
    mapped.sort_by(|a, b| b.rows.cmp(&a.rows).then_with(|| a.old.cmp(&b.old)));
    mapped
}
