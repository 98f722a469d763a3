//! The second pass, which finds the text of a common value that is known only by its hash.
//!
//! A thread keeps the text of only so many distinct values. A value that first comes after every
//! thread's table is full can still turn out common. That is rare, and only then is a column read again.

use std::sync::Mutex;

use hashbrown::HashSet;

use super::summarise::ColumnSummary;
use super::text::{Categories, label};
use crate::model::View;
use crate::model::value::hash::Hasher;
use crate::model::value::{Values, trim};
use crate::progress::lock;
use crate::source::{Batch, Dataset, Scan};

/// Gives every category its label.
pub(super) fn find_missing_labels(dataset: &Dataset, summaries: &mut [ColumnSummary]) -> Scan<()> {
    let mut searches = Vec::new();
    for summary in summaries {
        let Some(categories) = &mut summary.categories else { continue };
        if categories.values().any(|category| category.label.is_none()) {
            searches.push(LabelSearch { view: summary.view, categories: Mutex::new(categories) });
        }
    }
    if searches.is_empty() {
        return Ok(());
    }

    dataset.progress().begin("Labelling", dataset.name());
    let no_state = || ();
    dataset.scan(no_state, |(), batch| searches.iter().try_for_each(|search| search.look_in(batch)))?;
    Ok(())
}

/// A column with a category that lacks its label.
struct LabelSearch<'a> {
    view: View,
    categories: Mutex<&'a mut Categories>,
}

impl LabelSearch<'_> {
    fn look_in(&self, batch: &mut Batch<'_>) -> Scan<()> {
        let mut missing = self.unlabelled_hashes();
        if missing.is_empty() {
            return Ok(());
        }
        let Values::Text(texts) = batch.read(self.view)?.values else { return Ok(()) };
        for text in texts.iter().map(trim) {
            let hash = Hasher::FIRST.wide_text(text);
            if !missing.remove(&hash) {
                continue;
            }
            if let Some(category) = lock(&self.categories).get_mut(&hash) {
                category.label = Some(label(text, hash));
            }
        }
        Ok(())
    }

    /// A copy, so that the lock is not held while a batch is searched.
    fn unlabelled_hashes(&self) -> HashSet<u128> {
        let categories = lock(&self.categories);
        categories.iter().filter(|(_, category)| category.label.is_none()).map(|(hash, _)| *hash).collect()
    }
}
