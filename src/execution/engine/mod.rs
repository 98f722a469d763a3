//! What needs every value at once: putting values in order, and matching rows.
//!
//! An [`Engine`] is the user's choice, and starts a [`Backend`]. A backend reads no dataset. The one in
//! `memory` and the one in `duckdb` only hold and sort, and leave every statistic to the profiler, so
//! their answers are the same.
//!
//! The sketch engine is the exception: it does estimate statistics. It keeps floats and times in a
//! histogram of fixed size, so their distinct count and all that is taken from their order (quantiles,
//! mean, deviation) are estimates. Its profiles carry a note that says so.

mod backend;
mod block_store;
mod budget;
mod choice;
mod counting_sort;
mod crowded_partition;
#[cfg(feature = "duckdb")]
mod duckdb;
mod hash_join;
mod hash_sorter;
mod join;
mod memory;
mod number_sorter;
mod packed;
mod partitioned_rows;
mod runs;
mod sample_sort;
mod sorted_runs;

pub(crate) use backend::{Backend, Join, Sorter, Visitor};
pub use choice::Engine;
pub(crate) use join::{RowPrint, Unmatched};
pub(crate) use runs::merge_into;
