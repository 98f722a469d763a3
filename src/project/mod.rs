//! Many datasets in one run.
//!
//! Targets, git and DVC each find [`Job`]s. One runner compares them, and one report tells of them.

mod config;
mod draft;
mod dvc;
mod git;
mod grouping;
mod history;
mod outcome;
mod recognise;
mod render;
mod repository;
mod run;
mod sheets;
mod targets;

use std::path::PathBuf;

use serde::Serialize;

pub(crate) use config::{Config, Dataset, FILE_NAME};
pub(crate) use draft::draft;
pub(crate) use dvc::find as find_in_dvc;
pub(crate) use git::find as find_in_git;
pub(crate) use history::Range;
pub(crate) use run::run;
pub(crate) use targets::find as find_between_targets;

use crate::source::Source;

/// What a finder found.
#[derive(Default)]
pub(crate) struct Batch<'a> {
    from: String,
    to: String,
    jobs: Vec<Job<'a>>,
    skipped: Vec<Skipped>,
    /// The new version of each named dataset, for the references of contracts.
    tables: Vec<(String, Source)>,
    notes: Vec<String>,
}

/// One dataset. A side that it does not exist on is `None`.
#[derive(Default)]
struct Job<'a> {
    path: String,
    renamed_from: Option<String>,
    dataset: Option<&'a Dataset>,
    data: [Option<Data>; 2],
    /// The sources beside which each side's version is recorded.
    versioned: [Option<Source>; 2],
    /// Where the next version would be written.
    sidecar: Option<PathBuf>,
    notes: Vec<String>,
}

enum Data {
    At(Source),
    /// A profile, in place of the data.
    StandIn(Source),
    InDvc(dvc::Stored),
    /// It is known to be there, or to be as it was, and is not read.
    Unread,
}

#[derive(Debug, Serialize)]
struct Skipped {
    path: String,
    reason: String,
    /// It should have been compared, so the run cannot pass.
    error: bool,
}
