//! The cell to name when a column changes its type because of it.

use super::value::Family;

/// A cell that keeps a column from the type that most of its cells have.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Stray {
    pub family: Family,
    /// Counted from 1, without the header.
    pub row: u64,
    pub text: String,
}
