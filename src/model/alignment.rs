//! What aligning two versions showed: the evidence on which an update is judged.
//!
//! It holds counts and summaries, never rows. The counts of rows are exact. On large data the
//! summaries come from a uniform sample, and count the rows of that sample.

use super::{AddedValues, History, KeptColumn, KeptValues, PeriodSpan, RowCounts};

#[derive(Debug, Clone, Default)]
pub(crate) struct Alignment {
    /// By the columns' new names. Empty if whole rows or whole periods were aligned.
    pub key: Vec<String>,
    pub key_inferred: bool,
    pub counts: RowCounts,
    /// The rows that repeat a key, or without one a whole row, by side.
    pub repeats: [u64; 2],
    /// The added rows that are copies of other rows of the new version.
    pub added_copies: u64,
    /// Each added row comes an even number of times, and they are too many for that to be luck.
    pub is_batch_doubled: bool,
    /// The share of the kept rows whose old and new content was compared or proven equal. It is
    /// under 1 only from a stored profile.
    pub verified_share: f64,
    pub periods: Option<Periods>,
    /// Only for rows that will be browsed.
    pub history: Option<History>,
    /// The columns of both versions whose values were compared.
    pub columns: Vec<AlignedColumn>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct AlignedColumn {
    pub name: String,
    /// Counted over every kept row.
    pub tally: KeptColumn,
    /// `None` where the old rows are not at hand.
    pub kept: Option<KeptValues>,
    /// `None` where no rows were added, or they could not be looked at.
    pub added: Option<AddedValues>,
}

/// Where in time the added and the removed rows lie.
#[derive(Debug, Clone, Default)]
pub(crate) struct Periods {
    pub column: String,
    /// Set if most added rows lie at or after the last old period.
    pub added: Option<PeriodSpan>,
    /// Some added rows lie in the past all the same: a backfill, or a new series.
    pub has_backfill: bool,
    /// Set if nearly all removed rows lie at or before the first kept period.
    pub dropped: Option<PeriodSpan>,
    /// The longest run of old periods that have no row left, between two that have.
    pub gap: Option<Gap>,
    /// All the periods between the first and the last kept one that have no row left.
    pub lost: Option<PeriodSpan>,
    /// The number of distinct periods in the old version.
    pub old_periods: u64,
    /// Periods between the first and the last old one that had no row, and have one now.
    pub filled_periods: u64,
    /// The labels that ran through the old periods and have no row left, the largest first.
    pub lost_series: Vec<LostSeries>,
}

#[derive(Debug, Clone)]
pub(crate) struct Gap {
    pub span: PeriodSpan,
    pub rows: u64,
    /// `rows` is scaled up from a sample.
    pub is_estimated: bool,
    /// The chance of so long a run if the removed rows had been picked at random.
    pub p_value: f64,
}

#[derive(Debug, Clone)]
pub(crate) struct LostSeries {
    pub column: String,
    pub label: String,
    /// Of the old rows.
    pub share: f64,
    /// The chance of losing them all if the removed rows had been picked at random.
    pub p_value: f64,
}

impl Alignment {
    pub fn old_rows(&self) -> u64 {
        self.counts.kept + self.counts.removed
    }

    /// Whether the rows that were added or removed lie in known periods of a table that runs on in time.
    pub fn runs_in_time(&self) -> bool {
        self.periods.as_ref().is_some_and(|periods| periods.added.is_some() || self.key.contains(&periods.column))
    }

    /// The removed rows, but for copies of rows that stay.
    pub fn lost_rows(&self) -> u64 {
        self.counts.removed - self.counts.removed_copies
    }
}
