//! The seam between deciding what to compare and doing the work.

use super::rows::{RowDiff, RowOptions};
use crate::error::Result;
use crate::model::{AddedValues, Alignment, Note, Pairing, Profile, RowAgreements, Side};
use crate::source::Dataset;

/// Does the work of one comparison, wherever that is best done. Every executor gives the same
/// answers, so the detectors need not know which one ran.
///
/// A dataset is profiled before anything else is asked of it, and each `pairing` comes from the profiles.
pub(crate) trait Executor {
    /// Summarises one version. `side` lets it prepare for [`Self::align`] in the same pass.
    fn profile(&mut self, dataset: &mut Dataset, side: Side) -> Result<Profile>;

    /// Holds the columns that their names do not pair against each other, row by row.
    fn compare_unpaired_columns(
        &mut self,
        datasets: [&Dataset; 2],
        pairing: &Pairing<'_>,
        options: &RowOptions,
    ) -> Result<RowAgreements>;

    /// Finds out which rows were kept, added and removed, and compares them as the user asked.
    fn align(&mut self, datasets: [&Dataset; 2], pairing: &Pairing<'_>, options: &RowOptions) -> Result<Aligned>;

    /// For an old version that is only a profile. It sums up the about `added_rows` new rows whose period comes
    /// after `last_old_period`, beside the earlier ones. `period` is a place among the pairs. There is a result
    /// for each pair, or none at all if either part has no rows.
    fn survey_added(
        &mut self,
        dataset: &Dataset,
        pairing: &Pairing<'_>,
        period: usize,
        last_old_period: i64,
        added_rows: u64,
    ) -> Result<Vec<AddedValues>>;
}

#[derive(Default)]
pub(crate) struct Aligned {
    /// `None` for two samples.
    pub alignment: Option<Alignment>,
    /// `None` unless the user asked for rows.
    pub rows: Option<RowDiff>,
    /// Those that were aligned unasked, if they will be browsed.
    pub inferred_rows: Option<RowDiff>,
    /// The rows that repeat a key which the user named, by side. All rows count, whatever the window.
    pub key_repeats: [u64; 2],
    /// What could not be checked for want of rows.
    pub note: Option<Note>,
}
