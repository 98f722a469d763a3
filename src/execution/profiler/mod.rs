//! Folds a dataset's batches into a profile. Every engine shares this code, so each statistic has
//! one definition.
//!
//! [`collect`] reads the dataset once, on every core:
//!
//! 1. Each thread adds its batches to its own `accumulator`. Values that are too many for a thread's
//!    tables overflow into the engine's sorters, which the threads share (`column`, `tally`).
//!    It also adds each row to its period (`digest`).
//! 2. `summarise` merges what the threads hold of a column, and takes its statistics from the values
//!    in rising order (`numbers`, `text`, `lists`).
//! 3. If no thread kept the text of a common value, `labels` reads that column a second time.
//!
//! A profile does not depend on the order of rows, the size of batches or the number of threads.
//! `cluster` has Trino do the counting and sorting, and makes the same statistics of what comes back.

mod accumulator;
mod cluster;
mod collect;
mod column;
mod digest;
mod known;
mod labels;
mod lists;
mod numbers;
mod row_sums;
mod shape;
mod summarise;
mod tally;
mod text;
mod watcher;

pub(crate) use cluster::ClusterProfiler;
pub(super) use cluster::{look_into_lists, null_words};
pub(crate) use collect::Profiler;
pub(crate) use digest::Digests;
pub(crate) use known::KnownSummaries;
pub(super) use shape::Shape;
pub(crate) use watcher::{RowHashes, RowWatcher, Weights};
