//! Reads datasets through: profiles one, or aligns the rows of two.

pub(crate) mod engine;
pub(crate) mod profiler;
pub(crate) mod rows;
