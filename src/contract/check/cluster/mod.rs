//! Holds a table to a contract in the cluster that has it. Only counts, examples and exported rows come back.
//!
//! The cluster counts the rows that it can tell to offend. Where it can only suspect them (`probe`), their distinct
//! values come back, and the local test has the last word.

mod checking;
mod export;
mod probe;
mod statements;

pub(super) use checking::{check, explain};
