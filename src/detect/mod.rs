//! From evidence to findings, by pure functions.
//!
//! `signals` measures each column once. `detectors` turns profiles, signals and row evidence into
//! findings. A detector reports what it sees without regard to the others: the verdict links causes to effects.

mod context;
mod detectors;
mod identical;
mod signals;
mod significance;

pub(crate) use context::Context;
pub(crate) use detectors::find_changes;
pub(crate) use identical::is_identical;
