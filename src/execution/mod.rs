//! Reads datasets through: profiles one, or aligns the rows of two. It knows no findings and no rules.

mod alignment;
pub(crate) mod engine;
mod executor;
mod local;
mod profiler;
pub(crate) mod rows;

pub(crate) use executor::{Aligned, Executor};
pub(crate) use local::LocalExecutor;
