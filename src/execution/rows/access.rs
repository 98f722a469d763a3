//! What aligning needs of two versions' rows, whether they are read here or stay in a cluster.

use super::draw::Survey;
use super::sample::{AlignedSample, SampleLimits};
use super::{RowDiff, RowOptions};
use crate::error::Result;
use crate::model::Pairing;
use crate::source::Dataset;

pub(in crate::execution) trait RowAccess {
    fn sample_limits(&self) -> SampleLimits;

    /// About `most_rows` of each version. The key that `options` names comes first among the columns.
    fn survey(
        &self,
        datasets: [&Dataset; 2],
        pairing: &Pairing<'_>,
        options: &RowOptions,
        most_rows: u64,
    ) -> Result<Survey>;

    /// The key on which the rows of both sides are hashed already.
    fn hashed_key(&self) -> Option<Vec<String>>;

    /// Cancels the rows that both sides have. Both datasets have been profiled.
    fn match_rows(
        &mut self,
        datasets: [&Dataset; 2],
        pairing: &Pairing<'_>,
        options: &RowOptions,
    ) -> Result<Box<dyn Matched>>;
}

/// Which rows have an identical partner. No value has been looked at yet.
pub(in crate::execution) trait Matched {
    /// Of the old rows.
    fn identical_share(&self) -> f64;

    /// The rows that repeat a key, or without one a whole row.
    fn repeats(&self) -> [u64; 2];

    /// `most_rows` is how many a sample may hold.
    fn compare(self: Box<Self>, datasets: [&Dataset; 2], options: &RowOptions, most_rows: u64) -> Result<RowDiff>;

    /// The same, with a sample of about `most_rows` old rows and as many added ones.
    fn compare_and_sample(
        self: Box<Self>,
        datasets: [&Dataset; 2],
        options: &RowOptions,
        most_rows: u64,
        segments: Segments,
    ) -> Result<(RowDiff, AlignedSample)>;
}

/// Whether to look for where the differing rows concentrate, which only a report of the rows tells.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::execution) enum Segments {
    Sought,
    Skipped,
}
