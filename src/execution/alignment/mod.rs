//! Finds out which rows were kept, added and removed, and sums each part up for the detectors.
//!
//! `key` infers a key from samples. The row comparison then matches every row on it, which gives exact
//! counts and an aligned sample. The other modules turn that sample into the summaries of an `Alignment`.

mod added;
mod aligner;
mod association;
mod history;
mod kept;
mod key;
mod periods;
mod renames;
mod role;
mod statistics;
mod summary;
mod timeline;

pub(super) use aligner::{Aligner, survey_added};
