//! The added rows, and the old rows that are their yardstick.

use crate::execution::alignment::role::Role;
use crate::execution::alignment::timeline::{Series, Timeline};
use crate::execution::rows::AlignedSample;
use crate::model::thresholds::{MIN_ODD_ROWS, RECENT_STRETCHES};

/// A fault may begin within the batch, so that is cut too. So is a history that is short beside it.
pub(super) const BATCH_SLICES: usize = 8;
/// A sample of old rows may hold less than one batch's worth. Its stretches are never shorter than this.
const SHORTEST_SAMPLED_STRETCH: usize = 20;

pub(in crate::execution::alignment) struct AddedBatch<'a> {
    pub sample: &'a AlignedSample,
    pub key: &'a [usize],
    pub roles: &'a [Role],
    /// Set if the added rows follow the old ones in time.
    pub timeline: Option<&'a Timeline>,
    /// False for a panel's backfill or its new series, of which the recent past says nothing.
    pub is_comparable: bool,
    /// The added rows that are judged, and all the old rows. With a timeline, both are in the order of their periods.
    pub rows: Vec<usize>,
    pub history: Vec<usize>,
}

impl<'a> AddedBatch<'a> {
    pub fn new(sample: &'a AlignedSample, key: &'a [usize], roles: &'a [Role], timeline: Option<&'a Timeline>) -> Self {
        let mut batch = Self {
            sample,
            key,
            roles,
            timeline: None,
            is_comparable: true,
            rows: sample.added.clone(),
            history: (0..sample.old.rows).collect(),
        };
        let Some(timeline) = timeline else { return batch };
        let mut later = timeline.later.clone();
        if let Some(series) = &timeline.series {
            later.retain(|row| series.is_old(*row));
        }
        let is_enough = later.len() >= MIN_ODD_ROWS as usize || later.len() * 2 >= sample.added.len();
        if is_enough && !later.is_empty() && (timeline.is_in_key || timeline.runs_on(sample)) {
            later.sort_by_key(|row| timeline.new[*row]);
            batch.history.sort_by_key(|row| timeline.old[*row]);
            batch.rows = later;
            batch.timeline = Some(timeline);
        } else {
            batch.is_comparable = timeline.series.as_ref().is_none_or(|series| series.old_count == 1);
        }
        batch
    }

    pub fn series(&self) -> Option<&'a Series> {
        self.timeline?.series.as_ref()
    }

    /// How many rows of the old sample stand for as much data as this many added rows do.
    pub fn in_old_rows(&self, added_rows: usize) -> usize {
        let scaled = added_rows as f64 * self.sample.old_rate.share() / self.sample.added_rate.share();
        (scaled.round() as usize).max(added_rows.min(SHORTEST_SAMPLED_STRETCH)).max(1)
    }

    /// The latest stretches of the history, each about as long as the batch. Without a timeline they are random sets of rows.
    pub fn recent_stretches(&self) -> Vec<&[usize]> {
        let length = self.in_old_rows(self.rows.len()).min(self.history.len().div_ceil(3)).max(1);
        let mut stretches: Vec<_> = self.history.rchunks_exact(length).take(RECENT_STRETCHES).collect();
        // Figures that come late are missing from the very last rows, however long the batch is.
        if self.timeline.is_some() && !self.history.is_empty() {
            stretches.push(&self.history[self.history.len() - length.div_ceil(4)..]);
        }
        stretches
    }
}
