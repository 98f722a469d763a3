//! Whether a value is commoner among some differing rows than size and chance explain.

use crate::execution::rows::RowKind;
use crate::model::binomial_surprise;
use crate::model::thresholds::{MIN_SEGMENT_EXCESS, MIN_SEGMENT_ROWS, MIN_SEGMENT_SHARE, SEGMENT_FALSE_ALARM};

/// How many of some rows have a value.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Tally {
    pub hits: u64,
    pub rows: u64,
}

impl Tally {
    pub fn of(rows: impl Iterator<Item = bool>) -> Self {
        rows.fold(Self::default(), |tally, is_hit| Self { hits: tally.hits + u64::from(is_hit), rows: tally.rows + 1 })
    }

    pub fn share(self) -> f64 {
        self.hits as f64 / self.rows.max(1) as f64
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Concentration {
    pub kind: RowKind,
    /// The rows of that kind, or a sample of them.
    pub differing: Tally,
    /// A sample of the rows that are in both versions.
    pub kept: Tally,
    /// How many rows each of the two stands for.
    pub differing_rows: f64,
    pub kept_rows: f64,
}

impl Concentration {
    /// The value's share of the rows that could have been of this kind: the kept rows for changed ones, the old
    /// version for removed ones, and the new version for added ones.
    pub fn share_of_all(&self) -> f64 {
        let differing_hits = self.differing.share() * self.differing_rows;
        let kept_hits = self.kept.share() * self.kept_rows;
        match self.kind {
            // The changed rows are among the kept ones, though a sample may miss them.
            RowKind::Changed => kept_hits.max(differing_hits) / self.kept_rows.max(1.0),
            RowKind::Removed | RowKind::Added => {
                (kept_hits + differing_hits) / (self.kept_rows + self.differing_rows).max(1.0)
            }
        }
    }

    /// Whether it is worth telling, if the thresholds are lowered by `slack`.
    pub fn is_large(&self, slack: f64) -> bool {
        let share = self.differing.share();
        self.differing.hits >= MIN_SEGMENT_ROWS
            && share > MIN_SEGMENT_SHARE - slack
            && share - self.share_of_all() >= MIN_SEGMENT_EXCESS - slack
    }

    /// The false-alarm budget is split evenly among the `searches` for a commonest value, and within one among the
    /// values by their shares. So a column of many values is no likelier to give an alarm than one of two.
    pub fn is_beyond_chance(&self, searches: usize) -> bool {
        let level = SEGMENT_FALSE_ALARM / searches as f64 * self.pooled_share();
        self.kept.rows > 0 && self.surprise() >= -level.ln()
    }

    /// If both tallies were drawn from one pool, each would bound the chance of the split. The tighter bound counts.
    pub fn surprise(&self) -> f64 {
        let surprise = |tally: Tally| binomial_surprise(self.pooled_share(), tally.hits, tally.rows);
        surprise(self.differing).max(surprise(self.kept))
    }

    fn pooled_share(&self) -> f64 {
        Tally { hits: self.differing.hits + self.kept.hits, rows: self.differing.rows + self.kept.rows }.share()
    }
}
