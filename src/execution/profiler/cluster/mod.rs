//! Profiles a table in the cluster that holds it. Only counts, sums and the commonest values come back.
//!
//! Every statement turns the columns into rows of cells and groups by the column, so none grows with the table's width:
//!
//! 1. `values` counts by value, and sums those counts up for each column (`text_sql`, `local_hash`). A second
//!    scan lists the commonest values.
//! 2. `values` again, for the text that a CSV would hold as something else (`untyped`).
//! 3. `ranks` finds the exact quantiles of the columns that have many numbers, in two scans.
//! 4. `periods` gathers the digests, if the profile is to stand in for the rows.
//! 5. `lists` draws some rows of the columns that hold lists.

mod lists;
mod local_hash;
mod periods;
mod profiler;
mod ranks;
mod summary;
mod text_sql;
mod untyped;
mod values;
mod viewed;

pub(in crate::execution) use lists::look_into_lists;
pub(crate) use profiler::ClusterProfiler;
pub(in crate::execution) use untyped::null_words;
