//! From evidence to findings, by pure functions.
//!
//! `signals` measures each column once. `detectors` turns profiles, signals and row evidence into
//! findings. A detector reports what it sees without regard to the others: the verdict links causes to effects.
//! `update` says what happened to the rows, and `routine` which findings that accounts for.

mod affected;
mod context;
mod detectors;
mod identical;
mod routine;
mod signals;
mod significance;
mod update;

pub(crate) use context::{Context, RowFacts};
pub(crate) use detectors::find_changes;
pub(crate) use identical::{is_identical, proven_unchanged, rows_are_the_same};
pub(crate) use routine::accounts_for;
pub(crate) use update::describe_update;
