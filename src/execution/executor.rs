//! The seam between deciding what to compare and doing the work.

use super::rows::RowDiff;
use crate::error::Result;
use crate::model::{Pairing, Profile, Side};
use crate::source::Dataset;

/// Does the work of one comparison, wherever that is best done. Every executor gives the same
/// answers, so the detectors need not know which one ran.
pub(crate) trait Executor {
    /// Summarises one version. `side` lets it prepare for [`Self::align`] in the same pass.
    fn profile(&mut self, dataset: &mut Dataset, side: Side) -> Result<Profile>;

    /// Matches the rows of both versions. Each has been profiled, and `pairing` comes from those profiles.
    fn align(&mut self, datasets: [&Dataset; 2], pairing: &Pairing<'_>) -> Result<RowDiff>;
}
