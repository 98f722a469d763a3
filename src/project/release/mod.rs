//! Releases datasets: compares each with its last release, and records its version, changelog entry and profile.
//!
//! `find` gives the datasets, `baseline` the last release of each, and `candidate` the next one. Nothing is written
//! until all are judged. `files` then writes all that they need, or nothing.

mod baseline;
mod candidate;
mod dataset;
mod files;
mod find;
mod plan;
mod render;

pub(crate) use find::{Datasets, find};
pub(crate) use plan::Plan;
