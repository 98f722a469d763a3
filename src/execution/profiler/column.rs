//! What all threads share of a column while it is read: how to treat it, and the engine's sorters
//! that take its values once they are too many to count in a table.

use crate::execution::engine::{Backend, Sorter};
use crate::model::value::LogicalType;
use crate::model::value::hash::column_weight;
use crate::model::{Edition, View};
use crate::source::Dataset;

/// The shared state of one view of a column. Each view is profiled as a column of its own.
pub(super) struct ColumnState<'a> {
    pub view: View,
    /// What the column's cell hashes are multiplied by in a row's hash.
    pub hash_weight: u64,
    /// Whether the column is read both with its stated type and untyped.
    pub has_two_views: bool,
    /// Doubles cannot tell all of its numbers apart, so hashes count the distinct ones.
    pub is_exact: bool,
    /// Its cells are lists, and their items are profiled too.
    pub holds_lists: bool,
    /// Takes the sort keys of numbers and times, or of the elements of vectors.
    pub numbers: Box<dyn Sorter<u64> + 'a>,
    /// Takes the hashes of texts and of exact numbers.
    pub hashes: Box<dyn Sorter<u128> + 'a>,
}

impl<'a> ColumnState<'a> {
    /// One for each view, in the order of the columns. An untyped view follows its stated one.
    pub fn for_dataset(dataset: &Dataset, backend: &'a dyn Backend) -> Vec<Self> {
        let mut states = Vec::new();
        for (column, plan) in dataset.columns().iter().enumerate() {
            states.push(Self::new(dataset, View { column, untyped: false }, backend));
            if plan.untyped.is_some() {
                states.push(Self::new(dataset, View { column, untyped: true }, backend));
            }
        }
        states
    }

    fn new(dataset: &Dataset, view: View, backend: &'a dyn Backend) -> Self {
        let plan = &dataset.columns()[view.column];
        let variant = dataset.variant(view);
        let may_estimate = matches!(variant.logical, LogicalType::Float { .. } | LogicalType::Timestamp { .. });
        Self {
            view,
            hash_weight: column_weight(&plan.name),
            has_two_views: plan.untyped.is_some(),
            is_exact: variant.is_exact(),
            holds_lists: variant.logical.is_list() && dataset.edition() >= Edition::SECOND,
            numbers: backend.numbers(may_estimate),
            hashes: backend.hashes(),
        }
    }

    /// The bytes that summarising the column will need at once.
    pub fn summary_bytes(&self) -> u64 {
        self.numbers.weight() + self.hashes.weight()
    }
}
