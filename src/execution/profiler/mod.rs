//! Folds a dataset's batches into a profile.

mod collect;
mod labels;
mod numbers;
mod shape;
mod tally;

pub(crate) use collect::{RowWatcher, collect};
