//! The questions that git and DVC answer each in its own way, so that the rest is shared.

use super::batch::Data;
use crate::error::Result;
use crate::model::Side;

/// What holds the data. Paths start at the top of the repository.
pub(super) trait VersionControl {
    fn holds(&self, side: Side, path: &str) -> Result<bool>;

    /// Whether a change to this path would be seen.
    fn watches(&self, path: &str) -> Result<bool>;

    /// The dataset at `path`. `sheet` is `#Sheet`, or empty. What the user should know goes to `notes`.
    fn data(&self, side: Side, path: &str, sheet: &str, notes: &mut Vec<String>) -> Result<Data>;
}
