//! Many datasets, or the versions of one, each with its bump.

use super::Standing;

#[derive(Debug, Clone, Default)]
pub struct Listing {
    pub title: String,
    /// What the entries come to.
    pub conclusion: String,
    pub entries: Vec<ListEntry>,
}

#[derive(Debug, Clone, Default)]
pub struct ListEntry {
    /// It gives the verdict its colour.
    pub standing: Standing,
    pub verdict: String,
    pub name: String,
    pub step: String,
    pub summary: String,
    pub details: Vec<(Standing, String)>,
    /// It has two versions to compare.
    pub can_open: bool,
}
