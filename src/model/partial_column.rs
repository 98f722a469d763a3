//! A column that only some parts of a folder have.

use serde::{Deserialize, Serialize};

/// It reads as null in the other parts, so no statistic can tell that it is missing there.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct PartialColumn {
    /// That of a column, or of an object whose fields are columns.
    pub name: String,
    /// How many parts lack it.
    pub lacking_parts: u64,
    pub first_lacking_part: String,
}
