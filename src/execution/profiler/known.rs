//! Spares the sorting of a column whose values have been summarised before. Most updates leave most columns as they were.

use std::sync::Mutex;

use hashbrown::HashMap;

use super::numbers::Scale;
use crate::error::Result;
use crate::model::Numbers;
use crate::progress::lock;

/// All that a summary of numbers depends on.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Content {
    pub scale: Scale,
    pub is_exact: bool,
    pub values: u64,
    pub fingerprint: u64,
}

/// The count of distinct values, and their statistics.
type Summary = (u64, Option<Numbers>);

#[derive(Default)]
pub(crate) struct KnownSummaries(Mutex<HashMap<Content, Summary>>);

impl KnownSummaries {
    pub(super) fn get_or_make(&self, content: Content, make: impl FnOnce() -> Result<Summary>) -> Result<Summary> {
        if let Some(summary) = lock(&self.0).get(&content) {
            return Ok(summary.clone());
        }
        let summary = make()?;
        lock(&self.0).insert(content, summary.clone());
        Ok(summary)
    }
}
