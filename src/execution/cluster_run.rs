//! What all the work in a cluster shares: running a statement on a dataset's behalf, and telling one without running it.

use serde::de::DeserializeOwned;

use crate::error::{Error, ErrorKind, Result};
use crate::progress::Progress;
use crate::source::{Cluster, ClusterTable, Dataset};

pub(crate) struct ClusterRun<'a> {
    pub cluster: &'a Cluster,
    /// What is worked on, for the progress line.
    pub subject: &'a str,
    pub progress: &'a Progress,
}

impl<'a> ClusterRun<'a> {
    pub fn on(table: &'a ClusterTable, dataset: &'a Dataset) -> Self {
        // The whole address would leave no room for the engine's figures.
        let subject = dataset.name().split_once('#').map_or(dataset.name(), |(_, table)| table);
        Self {
            cluster: &table.cluster,
            subject: if subject.starts_with('(') { "the query" } else { subject },
            progress: dataset.progress(),
        }
    }

    pub fn rows<T: DeserializeOwned>(&self, verb: &str, statement: &str) -> Result<Vec<T>> {
        self.cluster.rows(statement, &self.stage(verb), self.progress)
    }

    pub fn visit<T: DeserializeOwned>(
        &self,
        verb: &str,
        statement: &str,
        visit: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        self.cluster.visit(statement, &self.stage(verb), self.progress, visit)
    }

    fn stage(&self, verb: &str) -> String {
        format!("{verb} {}", crate::text::printable(self.subject))
    }
}

/// A statement that would be run.
pub(crate) struct Step {
    pub purpose: String,
    pub statement: String,
}

impl Step {
    pub fn new(purpose: impl Into<String>, statement: String) -> Self {
        Self { purpose: purpose.into(), statement }
    }
}

/// Trino gives each statement a snapshot of its own, so what one counted is held against the next.
pub(crate) fn has_changed() -> Error {
    Error::new(ErrorKind::Database, "the rows changed between two statements")
        .advise("name a version, as #table@SNAPSHOT; a query must give the same rows every time")
}
