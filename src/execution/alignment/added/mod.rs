//! Sums up the added rows of each column, beside what the old version's own history makes normal.
//!
//! `batch` decides which added rows can be judged, and against which old ones. `rates` counts nulls,
//! placeholders and unknown labels, and `step` looks for a jump in the size of the numbers.

mod batch;
mod rates;
mod step;

pub(super) use batch::AddedBatch;

use super::role::Role;
use crate::model::AddedValues;
use crate::model::value::Family;

pub(super) fn summarise(batch: &AddedBatch<'_>, column: usize) -> AddedValues {
    let values = rates::ColumnRates::new(batch, column);
    let mut added =
        AddedValues { nulls: values.nulls(), in_series: batch.series().is_some(), ..AddedValues::default() };
    let role = batch.roles[column];
    let family = batch.sample.new.columns[column].family();
    if role == Role::Period {
        return added;
    }
    if family == Family::Text {
        added.respelled = values.respelled();
        added.labels_of = values.labels_of_another_column();
    }
    if !batch.is_comparable {
        return added;
    }
    added.mode = values.mode();
    added.label_rise = values.label_rise();
    if family == Family::Text {
        added.unknown_labels = values.unknown_labels();
        added.odd_shapes = values.odd_shapes();
    }
    if family == Family::Number && role != Role::Id && (role == Role::Measure || !batch.key.contains(&column)) {
        added.step = step::find(batch, column);
        added.jump_over_earlier = step::jump_over_earlier(batch, column).unwrap_or(0.0);
        added.far_out = values.far_out();
    }
    added
}
