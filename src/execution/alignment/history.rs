//! Sums an aligned sample up period by period, for a chart.

use std::collections::BTreeMap;

use super::role::Role;
use super::timeline::Timeline;
use crate::execution::rows::{AlignedSample, Sample};
use crate::model::value::Family;
use crate::model::{History, HistoryStretch, Pair};

/// More than any terminal is wide.
const MOST_STRETCHES: usize = 600;
const MOST_MEASURES: usize = 100;

/// `pairs` and `roles` have one for each column of the sample.
pub(super) fn summarise(sample: &AlignedSample, timeline: &Timeline, pairs: &[Pair<'_>], roles: &[Role]) -> History {
    let profile = pairs[timeline.column].new;
    let mut names = BTreeMap::new();
    for (rows, ordinals) in [(&sample.old, &timeline.old), (&sample.new, &timeline.new)] {
        let column = &rows.columns[timeline.column];
        for (ordinal, value) in
            ordinals.iter().zip(&column.values).filter_map(|(ordinal, value)| Some(((*ordinal)?, *value)))
        {
            names.entry(ordinal).or_insert((column, value));
        }
    }
    let is_measure = |column: &usize| {
        sample.new.columns[*column].family() == Family::Number && matches!(roles[*column], Role::Measure | Role::Code)
    };
    let measures: Vec<usize> = (0..roles.len()).filter(is_measure).take(MOST_MEASURES).collect();

    let periods: Vec<_> = names.into_iter().collect();
    let per_stretch = periods.len().div_ceil(MOST_STRETCHES).max(1);
    let mut stretches = Vec::new();
    for chunk in periods.chunks(per_stretch) {
        let [first, last] = [chunk[0], chunk[chunk.len() - 1]].map(|(_, (column, value))| {
            if column.family() == Family::Time { profile.spell(value.number) } else { column.spell(value) }
        });
        let sums = vec![Default::default(); measures.len()];
        stretches.push(HistoryStretch { first, last, periods: chunk.len() as u64, sums, ..HistoryStretch::default() });
    }
    let place =
        |ordinal: Option<i64>| Some(periods.binary_search_by_key(&ordinal?, |(period, _)| *period).ok()? / per_stretch);
    let add_values = |stretch: &mut HistoryStretch, side: usize, rows: &Sample, row: usize, weight: f64| {
        for (sums, column) in stretch.sums.iter_mut().zip(&measures) {
            let value = rows.columns[*column].values[row].number;
            if value.is_finite() {
                sums[side] = (sums[side].0 + value * weight, sums[side].1 + weight);
            }
        }
    };

    let [old_weight, added_weight] = [sample.old_rate, sample.added_rate].map(|rate| 1.0 / rate.share());
    for &(old_row, new_row) in &sample.kept {
        let Some(place) = place(timeline.new[new_row]) else { continue };
        let mut columns = sample.old.columns.iter().zip(&sample.new.columns);
        let differs = columns.any(|(old, new)| old.values[old_row].hash != new.values[new_row].hash);
        let stretch = &mut stretches[place];
        stretch.kept += old_weight;
        stretch.revised += if differs { old_weight } else { 0.0 };
        add_values(stretch, 0, &sample.old, old_row, old_weight);
        add_values(stretch, 1, &sample.new, new_row, old_weight);
    }
    for &row in &sample.removed {
        let Some(place) = place(timeline.old[row]) else { continue };
        stretches[place].removed += old_weight;
        add_values(&mut stretches[place], 0, &sample.old, row, old_weight);
    }
    for &row in &sample.added {
        let Some(place) = place(timeline.new[row]) else { continue };
        stretches[place].added += added_weight;
        add_values(&mut stretches[place], 1, &sample.new, row, added_weight);
    }
    History {
        period_column: profile.name.clone(),
        stretches,
        measures: measures.iter().map(|column| pairs[*column].name().to_owned()).collect(),
        is_estimated: !sample.old_rate.is_complete() || !sample.added_rate.is_complete(),
    }
}
