//! The questions that git and DVC answer each in its own way, so that the rest is shared.

use super::batch::Data;
use crate::error::Result;
use crate::model::Side;

/// What holds the data. Paths start at the top of the repository.
pub(super) trait VersionControl {
    fn holds(&self, side: Side, path: &str) -> Result<bool>;

    /// Whether a change to this path would be seen.
    fn watches(&self, path: &str) -> Result<bool>;

    /// The same for a dataset of the settings. It is asked of each, so it must be quick.
    fn sight_of(&self, path: &str) -> Result<Sight>;

    /// Whether a name with wildcards can be read.
    fn reads_patterns(&self) -> bool;

    /// The dataset at `path`. `sheet` is `#Sheet`, or empty. What the user should know goes to `notes`.
    fn data(&self, side: Side, path: &str, sheet: &str, notes: &mut Vec<String>) -> Result<Data>;
}

/// The best first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sight {
    Watched,
    /// Another command compares it, as these words say.
    Elsewhere(&'static str),
    Unseen,
}
