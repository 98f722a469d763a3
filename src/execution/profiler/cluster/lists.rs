//! The inside of lists is seen in a sample of the rows, which is profiled here.

use crate::error::Result;
use crate::execution::rows::{SampleLimits, SampleRate};
use crate::model::{ColumnProfile, Profile, ReadNote};
use crate::source::{ClusterTable, Dataset};

/// Gives the columns of lists in the table's `profile` the lengths of their lists, and the numbers in their vectors.
pub(in crate::execution) fn look_into_lists(
    profile: &mut Profile,
    dataset: &Dataset,
    table: &ClusterTable,
    profile_here: impl FnOnce(&mut Dataset) -> Result<Profile>,
) -> Result<()> {
    let may_hold_lists = |column: &ColumnProfile| column.logical.is_json() && column.values() > 0;
    let places: Vec<usize> =
        (0..profile.columns.len()).filter(|place| may_hold_lists(&profile.columns[*place])).collect();
    if places.is_empty() {
        return Ok(());
    }
    let most_rows = SampleLimits::CLUSTER.rows_of(places.iter().map(|place| &profile.columns[*place]));
    let rate = SampleRate::to_get(most_rows, profile.rows);
    // Copies of a row are drawn together, and could be any number.
    let mut sample = dataset.first_rows(&table.sampled(rate.share()).with_columns(&places), most_rows * 2)?;
    for (place, seen) in places.into_iter().zip(profile_here(&mut sample)?.columns) {
        let column = &mut profile.columns[place];
        // A rare field that one sample has and the other lacks would pass for a removed one.
        column.list.observed = seen.list.observed.filter(|_| rate.is_complete() || column.list.declared.is_some());
        column.list.elements = seen.list.elements;
        if let Some(elements) = &mut column.list.elements {
            (elements.fingerprint, elements.cluster_fingerprint) = (column.fingerprint, column.cluster_fingerprint);
        }
    }
    if !rate.is_complete() {
        profile.detail.notes.add(&ReadNote::ListsSampled(most_rows));
    }
    Ok(())
}
