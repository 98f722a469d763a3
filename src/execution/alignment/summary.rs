//! Puts an `Alignment` together from a row comparison and its sample.

use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;

use super::added::{self, AddedBatch};
use super::periods::Calendar;
use super::role::Role;
use super::timeline::Timeline;
use super::{history, kept};
use crate::execution::rows::AlignedSample;
use crate::model::thresholds::MIN_DOUBLED_ROWS;
use crate::model::value::Family;
use crate::model::{AlignedColumn, Alignment, Pair, Periods, RowCounts, RowEvidence};

/// `pairs` and `roles` have one for each column of the sample. `key` has the places of the key's
/// columns, and is empty if there is none.
pub(super) fn summarise(
    rows: RowEvidence,
    repeats: [u64; 2],
    sample: &AlignedSample,
    pairs: &[Pair<'_>],
    key: &[usize],
    roles: &[Role],
    is_charted: bool,
) -> Alignment {
    let (timeline, periods) = choose_timeline(sample, pairs, key, roles).unzip();
    let batch = AddedBatch::new(sample, key, roles, timeline.as_ref());
    let summarise_column = |(column, tally): (usize, crate::model::KeptColumn)| AlignedColumn {
        name: tally.name.clone(),
        tally,
        kept: Some(kept::summarise(sample, column)),
        added: if sample.added.is_empty() || sample.old.rows == 0 {
            None
        } else {
            Some(added::summarise(&batch, column))
        },
    };
    let columns = rows.columns.into_par_iter().take(roles.len()).enumerate().map(summarise_column).collect();
    let [old_repeats, new_repeats] = repeats;
    let copies = Copies::count(sample);
    Alignment {
        key: key.iter().map(|column| pairs[*column].name().to_owned()).collect(),
        key_inferred: false,
        counts: RowCounts {
            kept: rows.kept,
            revised: Some(rows.revised),
            some_differ: rows.revised > 0,
            added: rows.added,
            removed: rows.removed,
            removed_copies: copies
                .map_or(old_repeats.saturating_sub(new_repeats), |copies| copies.removed)
                .min(rows.removed),
        },
        repeats,
        added_copies: copies.map_or(new_repeats.saturating_sub(old_repeats), |copies| copies.added).min(rows.added),
        is_batch_doubled: is_batch_doubled(sample, rows.old_rows, old_repeats),
        verified_share: 1.0,
        periods,
        history: timeline
            .as_ref()
            .filter(|_| is_charted)
            .map(|timeline| history::summarise(sample, timeline, pairs, roles)),
        columns,
    }
}

/// A period is part of the key, or is what the added rows follow in. Any other time may still show a loss.
fn choose_timeline(
    sample: &AlignedSample,
    pairs: &[Pair<'_>],
    key: &[usize],
    roles: &[Role],
) -> Option<(Timeline, Periods)> {
    let mut choices = Vec::new();
    for timeline in Timeline::candidates(sample, key, roles) {
        let profile = pairs[timeline.column].new;
        if timeline.is_in_key || timeline.runs_on(sample) || profile.family() == Family::Time {
            let periods = Calendar::new(sample, &timeline, profile).summarise(key, roles);
            choices.push((timeline, periods));
        }
    }
    // Of equals, `max_by_key` takes the last.
    choices.into_iter().rev().max_by_key(|(timeline, periods)| {
        let gap_rows = periods.gap.as_ref().map_or(0, |gap| gap.rows);
        (timeline.is_in_key, periods.added.is_some(), periods.dropped.is_some(), gap_rows, periods.old_periods)
    })
}

/// This holds even where rows repeat by nature. Added rows are drawn by their content, so copies are drawn together.
fn is_batch_doubled(sample: &AlignedSample, old_rows: u64, old_repeats: u64) -> bool {
    let all: Vec<usize> = (0..sample.new.columns.len()).collect();
    let mut counts = HashMap::<u64, u64>::new();
    for row in &sample.added {
        *counts.entry(sample.new.hash_row(&all, *row)).or_default() += 1;
    }
    let mut old_counts = HashMap::<u64, u64>::new();
    for hash in sample.old.hash_rows(&all) {
        *old_counts.entry(hash).or_default() += 1;
    }
    let are_even = |counts: &HashMap<u64, u64>| counts.values().all(|count| count % 2 == 0);
    // Some tables have every row twice, once for each party. A sample cannot show that, but the count of repeats can.
    let has_every_row_twice = !sample.old_rate.is_complete() && old_repeats * 2 == old_rows;
    counts.len() >= MIN_DOUBLED_ROWS && are_even(&counts) && !are_even(&old_counts) && !has_every_row_twice
}

/// The rows that came or went and are exact copies of others.
#[derive(Clone, Copy)]
struct Copies {
    added: u64,
    removed: u64,
}

impl Copies {
    /// `None` unless the sample holds every row. Then rows that repeat a key are taken for copies.
    fn count(sample: &AlignedSample) -> Option<Self> {
        if !sample.old_rate.is_complete() || !sample.added_rate.is_complete() {
            return None;
        }
        let all: Vec<usize> = (0..sample.old.columns.len()).collect();
        let kept_old: HashSet<u64> = sample.kept.iter().map(|(row, _)| sample.old.hash_row(&all, *row)).collect();
        let mut seen_new: HashSet<u64> = sample.kept.iter().map(|(_, row)| sample.new.hash_row(&all, *row)).collect();
        Some(Self {
            removed: sample.removed.iter().filter(|row| kept_old.contains(&sample.old.hash_row(&all, **row))).count()
                as u64,
            added: sample.added.iter().filter(|row| !seen_new.insert(sample.new.hash_row(&all, **row))).count() as u64,
        })
    }
}
