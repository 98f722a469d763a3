//! Turns a profile into its stored shape, and writes the file.

use std::path::Path;

use indexmap::IndexMap;

use super::digest::StoredDigest;
use super::stored::{ColumnDetail, DatasetDetail, OTHER, StoredColumn, StoredDataset, StoredProfile, VERSION};
use crate::error::Result;
use crate::model::{ColumnProfile, Counts, Digest, Profile};
use crate::pretty_json::to_json;

impl Profile {
    /// The text of the profile file.
    pub fn to_json(&self) -> String {
        to_json(&StoredProfile {
            profile_version: VERSION,
            created_with: env!("CARGO_PKG_VERSION").into(),
            created_at: crate::text::today(),
            engine: Some(self.engine.clone()),
            data_version: self.data_version.clone(),
            dataset: StoredDataset::new(self, true),
        })
    }

    /// Writes the profile file, whole or not at all.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        crate::atomic_file::write(path.as_ref(), self.to_json().as_bytes())
    }
}

impl StoredDataset {
    /// Without `detailed`, only what a report shows.
    pub fn new(profile: &Profile, detailed: bool) -> Self {
        let detailed = detailed && !profile.is_legacy();
        Self {
            source: profile.source.clone(),
            row_count: profile.rows,
            columns: profile
                .columns
                .iter()
                .map(|column| (column.name.clone(), StoredColumn::new(column, detailed)))
                .collect(),
            detail: if detailed { Some(DatasetDetail::new(profile)) } else { None },
        }
    }
}

impl DatasetDetail {
    fn new(profile: &Profile) -> Self {
        // A digest that was read from a file is coarse already.
        let store = |digest: &Digest| {
            if profile.is_stored { StoredDigest::new(digest) } else { StoredDigest::new(&digest.coarsened()) }
        };
        let digests = profile.detail.digests.as_ref().map(|digests| digests.iter().map(store).collect());
        Self { detail: profile.detail.clone(), digests }
    }
}

impl StoredColumn {
    fn new(column: &ColumnProfile, detailed: bool) -> Self {
        let numbers = column.numbers.as_ref();
        let complete = column.categories.as_ref().filter(|counts| counts.is_complete());
        Self {
            name: column.name.clone(),
            dtype: column.logical.dtype().into(),
            logical_type: Some(column.logical.clone()),
            row_count: column.rows,
            null_ratio: column.null_ratio(),
            // What 0.8.2 puts there when it has read no values.
            cardinality: column.distinct.unwrap_or(column.values()),
            mean: numbers.and_then(|numbers| numbers.mean),
            std: numbers.and_then(|numbers| numbers.std),
            minimum: column.range.map(|(least, _)| least),
            maximum: column.range.map(|(_, greatest)| greatest),
            mode: column.mode.clone(),
            categories: complete.map(sorted_labels),
            quantiles: numbers.map(|numbers| numbers.quantiles.iter().copied().map(Some).collect()),
            category_counts: column.categories.as_ref().map(counts_by_label),
            detail: if detailed { Some(ColumnDetail::new(column)) } else { None },
        }
    }
}

impl ColumnDetail {
    fn new(column: &ColumnProfile) -> Self {
        Self {
            typing: column.typing,
            required: column.required,
            nulls: column.nulls,
            spelled_nulls: column.spelled_nulls,
            empty_texts: column.empty_texts,
            fingerprint: column.fingerprint,
            cluster_fingerprint: column.cluster_fingerprint,
            is_uncounted: column.cluster_fingerprint.is_some() && column.distinct.is_none(),
            grid: column.numbers.as_ref().and_then(|numbers| numbers.grid.clone()),
            text: column.text.clone(),
            declared_items: column.list.declared.clone(),
            observed_items: column.list.observed.clone(),
            elements: column.list.elements.as_ref().map(|elements| Box::new(StoredColumn::new(elements, true))),
            date_spelling: column.date_spelling,
            clock_separator: column.clock_separator,
            notation: column.notation.clone(),
            date_order_assumed: column.date_order_assumed,
            untyped: column.untyped.as_ref().map(|untyped| Box::new(StoredColumn::new(untyped, true))),
        }
    }
}

fn sorted_labels(counts: &Counts) -> Vec<String> {
    let mut labels: Vec<_> = counts.top.iter().map(|(label, _)| label.clone()).collect();
    labels.sort();
    labels
}

fn counts_by_label(counts: &Counts) -> IndexMap<String, u64> {
    let mut stored: IndexMap<_, _> = counts.top.iter().cloned().collect();
    if !counts.is_complete() {
        *stored.entry(OTHER.into()).or_default() += counts.other;
    }
    stored
}
