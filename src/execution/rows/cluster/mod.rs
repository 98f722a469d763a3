//! Compares the rows of two tables in the cluster that holds both.
//!
//! As on one machine, rows are first matched by hashes alone, and only the keys that do not cancel are read again and
//! paired (`pairs`). One statement sums the pairs up (`tally`), with the examples and the samples that the alignment is
//! summarised from. `survey` draws the samples that a key is inferred from, and `fetch` brings differing rows back when
//! they are to be shown or written.

mod difference;
mod fetch;
mod matcher;
mod pairs;
mod record;
mod survey;
mod tally;

pub(in crate::execution) use matcher::ClusterMatcher;
pub(in crate::execution) use survey::split_in_cluster;
