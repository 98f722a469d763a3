//! The work of a run: what a finder hands to the runner. No dataset has been compared yet.

use std::path::PathBuf;

use serde::Serialize;

use super::config::Dataset;
use super::dvc_command::StoredVersion;
use crate::error::Error;
use crate::source::Source;

#[derive(Default)]
pub(crate) struct Batch<'a> {
    /// The names of the two revisions or targets.
    pub(super) from: String,
    pub(super) to: String,
    pub(super) jobs: Vec<Job<'a>>,
    pub(super) skipped: Vec<Skipped>,
    /// The new version of each named dataset, for the references of contracts.
    pub(super) tables: Vec<(String, Source)>,
    pub(super) notes: Vec<String>,
}

/// One dataset to compare.
pub(super) struct Job<'a> {
    pub path: String,
    pub renamed_from: Option<String>,
    /// Its settings, if it has any.
    pub dataset: Option<&'a Dataset>,
    pub old: JobSide,
    pub new: JobSide,
    pub notes: Vec<String>,
}

pub(super) struct JobSide {
    /// `None` if the dataset does not exist on this side.
    pub data: Option<Data>,
    /// Where the dataset is or would be. Its version is recorded beside that.
    pub home: Source,
}

impl Job<'_> {
    /// Where the next version would be written.
    pub fn sidecar(&self) -> Option<PathBuf> {
        self.new.home.sidecar_path()
    }
}

pub(super) enum Data {
    At(Source),
    /// A profile, in place of the data.
    StandIn(Source),
    InDvc(StoredVersion),
    /// It is known to have been there, and is not read.
    Unread,
}

#[derive(Debug, Serialize)]
pub(super) struct Skipped {
    pub path: String,
    pub reason: String,
    /// It should have been compared, so the run cannot pass.
    pub error: bool,
}

impl Skipped {
    pub fn on_purpose(path: &str, reason: String) -> Self {
        Self { path: path.into(), reason, error: false }
    }

    pub fn failure(path: &str, error: &Error) -> Self {
        let cause = error.with_hint();
        // The path is shown beside the reason, which need not repeat it.
        let reason = cause.strip_prefix(&format!("{path}: ")).unwrap_or(&cause);
        Self { path: path.into(), reason: reason.into(), error: true }
    }
}
