//! Where the differing rows concentrate: a value that most of them have, and far fewer of all rows.
//!
//! No data is read for this. Samples that the comparison drew on its way nominate a few values, and only those are
//! counted, exactly, among all the differing rows.

mod concentration;
mod condition;
mod sample;
mod search;

pub(crate) use condition::Unit;
pub(super) use condition::{Condition, Label};
pub(super) use sample::SegmentSample;
pub(crate) use search::Segment;
pub(super) use search::{count_in_store, find_segments};
