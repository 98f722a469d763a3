//! The one call behind every front end: from two sources to a report. It runs the layers below in order,
//! and decides nothing itself.

mod acceptances;
mod consumers;
mod data_alignment;
mod explain;
mod like_types;
mod notes;
mod options;
mod pipeline;
mod placement;
mod precedent;
mod profiled;
mod scope;
mod series;
mod sidecar;
mod stored_alignment;
mod subject;
#[cfg(test)]
mod tests;
mod window;

pub(crate) use acceptances::recorded_acceptances;
pub(crate) use consumers::check as check_consumers;
pub(crate) use explain::{explain_comparison, explain_profile};
pub use options::Options;
pub use pipeline::{analyze, compare, profile};
pub(crate) use series::{Series, Step};
pub(crate) use sidecar::{raise_version, recorded_version, version_in};
pub(crate) use subject::Subject;
