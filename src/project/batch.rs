//! The work of a run: what a finder hands to the runner. No dataset has been compared yet.

use std::collections::HashSet;
use std::path::PathBuf;

use serde::Serialize;

use super::dataset_settings::Settings;
use super::dvc_command::StoredVersion;
use crate::error::Error;
use crate::source::Source;
use crate::verdict::Severity;

#[derive(Default)]
pub(crate) struct Batch {
    /// The names of the two revisions or targets.
    pub(super) from: String,
    pub(super) to: String,
    pub(super) jobs: Vec<Job>,
    pub(super) skipped: Vec<Skipped>,
    pub(super) contracts: Vec<ContractChange>,
    /// The new version of each named dataset, for the references of contracts.
    pub(super) tables: Vec<(String, Source)>,
    pub(super) notes: Vec<String>,
    /// Pairs of a dataset's name and that of one of its consumers, whether the dataset changed or not.
    pub(super) readership: Vec<(String, String)>,
}

impl Batch {
    /// Where its datasets are, on either side. One table stands for all of its database.
    pub fn sources(&self) -> Vec<Source> {
        let mut databases = HashSet::new();
        let homes = self.jobs.iter().flat_map(|job| [&job.old.home, &job.new.home]);
        homes
            .filter(|home| home.split_table().is_none_or(|(database, _)| databases.insert(database)))
            .cloned()
            .collect()
    }

    /// The name of every consumer, once.
    pub fn consumers(&self) -> Vec<&str> {
        let mut seen = HashSet::new();
        self.readership.iter().map(|(_, consumer)| consumer.as_str()).filter(|name| seen.insert(*name)).collect()
    }

    /// The path of each dataset that both sides have.
    pub fn pairs(&self) -> impl Iterator<Item = &str> {
        self.jobs.iter().filter(|job| job.old.data.is_some() && job.new.data.is_some()).map(|job| job.path.as_str())
    }

    /// Forgets the files that were taken for added datasets, and are not.
    pub fn forget_added(&mut self, is_no_dataset: impl Fn(&Source) -> bool) {
        self.jobs.retain(|job| job.old.data.is_some() || !is_no_dataset(&job.new.home));
    }
}

/// One dataset to compare.
pub(super) struct Job {
    pub path: String,
    pub renamed_from: Option<String>,
    pub settings: Settings,
    /// Those of the base, if the change edits the settings too.
    pub base_settings: Option<Settings>,
    /// Those of the old and the new side, if either is a table of a database. One may be empty.
    pub primary_keys: Option<[Vec<String>; 2]>,
    pub old: JobSide,
    pub new: JobSide,
    /// Where the next version would be written.
    pub sidecar: Option<PathBuf>,
    pub notes: Vec<String>,
}

pub(super) struct JobSide {
    /// `None` if the dataset does not exist on this side.
    pub data: Option<Data>,
    /// Where the dataset is or would be. Its version is recorded beside that.
    pub home: Source,
}

pub(super) enum Data {
    At(Source),
    /// A profile, in place of the data.
    StandIn(Source),
    InDvc(StoredVersion),
    /// It is known to have been there, and is not read.
    Unread,
}

#[derive(Debug, Clone, Serialize)]
pub(super) struct Skipped {
    pub path: String,
    pub reason: String,
    /// It should have been compared, so the run cannot pass.
    pub error: bool,
    /// The old side does not have it, so nothing that was there can have broken.
    pub added: bool,
    /// From the top of its repository, if that is known.
    #[serde(skip)]
    pub file: Option<String>,
}

impl Skipped {
    pub fn on_purpose(path: &str, reason: String) -> Self {
        Self { path: path.into(), reason, error: false, added: false, file: None }
    }

    pub fn failure(path: &str, error: &Error) -> Self {
        let cause = error.with_hint();
        // The path is shown beside the reason, which need not repeat it.
        let reason = cause.strip_prefix(&format!("{path}: ")).unwrap_or(&cause);
        Self { path: path.into(), reason: reason.into(), error: true, added: false, file: None }
    }
}

/// What became of a dataset's contract.
#[derive(Debug, Clone, Default, Serialize)]
pub(super) struct ContractChange {
    pub path: String,
    pub dataset: String,
    pub bump: Option<Severity>,
    pub changes: Vec<String>,
    /// Why `contract diff` refuses it.
    pub refusal: Option<String>,
    #[serde(rename = "withdrawn")]
    pub is_withdrawn: bool,
}
