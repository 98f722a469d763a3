//! What a run over many datasets found, its gate, and the versions that it records.

use std::path::PathBuf;

use serde::Serialize;

use super::Skipped;
use crate::contract::Checklist;
use crate::error::{Error, Result};
use crate::text::{counted, some_quoted};
use crate::verdict::Gate;
use crate::{Report, Severity, Version, atomic_file};

pub(crate) struct RunReport {
    pub(super) from: String,
    pub(super) to: String,
    pub(super) entries: Vec<Entry>,
    pub(super) skipped: Vec<Skipped>,
    pub(super) notes: Vec<String>,
    pub(super) version_files: Vec<String>,
}

pub(super) struct Entry {
    pub path: String,
    pub name: Option<String>,
    pub status: Status,
    pub renamed_from: Option<String>,
    pub bump: Option<Severity>,
    pub current: Version,
    /// What the new side's sidecar says.
    pub declared: Option<Version>,
    /// `None` for a dataset that came or went.
    pub report: Option<Report>,
    pub added_rows: Option<u64>,
    pub contract: Option<Checklist>,
    pub sidecar: Option<PathBuf>,
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Status {
    Added,
    Deleted,
    Modified,
    Renamed,
    Unchanged,
}

/// How a sidecar stands to the version that its dataset deserves.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Sidecar {
    Absent,
    /// It still has the old version.
    Stale,
    TooLow,
    Current,
}

impl Entry {
    pub fn next(&self) -> Version {
        let deserved = self.current.bumped(self.bump).unwrap_or(self.current);
        // A new dataset starts wherever its owner says.
        self.declared.filter(|declared| self.status == Status::Added && *declared > self.current).unwrap_or(deserved)
    }

    pub fn sidecar_state(&self) -> Sidecar {
        match self.declared {
            None => Sidecar::Absent,
            Some(declared) if declared >= self.next() => Sidecar::Current,
            Some(declared) if declared == self.current => Sidecar::Stale,
            Some(_) => Sidecar::TooLow,
        }
    }

    fn trips(&self, gate: Gate) -> bool {
        match (gate.least(), &self.report) {
            (Some(least), _) => self.bump >= Some(least),
            (None, Some(report)) => {
                self.bump.is_some() || self.status == Status::Renamed || gate.refusal(report.findings()).is_some()
            }
            (None, None) => true,
        }
    }
}

impl RunReport {
    pub(super) fn bump(&self) -> Option<Severity> {
        self.entries.iter().filter_map(|entry| entry.bump).max()
    }

    /// What makes the run incomplete, whatever a gate would say.
    pub fn failure(&self) -> Option<Error> {
        let failed: Vec<_> = self.skipped.iter().filter(|skipped| skipped.error).collect();
        let (first, count) = (failed.first()?, counted(failed.len() as u64, "dataset"));
        Some(Error::damaged(format_args!("{count} could not be compared. {}: {}", first.path, first.reason)))
    }

    /// A broken contract refuses even without a gate.
    pub fn refusal(&self, gate: Option<Gate>, allow_declared: bool) -> Option<String> {
        let paths = |test: &dyn Fn(&Entry) -> bool| {
            let paths: Vec<_> = self.entries.iter().filter(|entry| test(entry)).map(|entry| &entry.path).collect();
            (!paths.is_empty()).then(|| some_quoted(&paths))
        };
        let is_declared =
            |entry: &Entry| allow_declared && entry.bump.is_some() && entry.sidecar_state() == Sidecar::Current;
        let tripped = gate.and_then(|gate| {
            let tripped = paths(&|entry| entry.trips(gate) && !is_declared(entry))?;
            let way_out =
                if allow_declared { "; if that is meant, record it with --write-version and no --fail-on" } else { "" };
            Some(format!("--fail-on is {gate}, and that is reached by {tripped}{way_out}"))
        });
        let broken = paths(&|entry| entry.contract.as_ref().is_some_and(|checks| !checks.passes()));
        tripped.or(broken.map(|paths| format!("a contract is broken by {paths}")))
    }

    /// Never lowers a version that was declared.
    pub fn write_versions(&mut self) -> Result<()> {
        let here = crate::source::real_path(".".as_ref()).unwrap_or_default();
        for entry in &mut self.entries {
            let is_due = entry.sidecar_state() != Sidecar::Current
                && (entry.bump.is_some() || entry.current != Version::default());
            if let Some(path) = entry.sidecar.as_ref().filter(|_| is_due) {
                atomic_file::write(path, format!("{}\n", entry.next()).as_bytes())?;
                self.version_files.push(
                    path.strip_prefix(&here).unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
                );
                entry.declared = Some(entry.next());
            } else if is_due {
                entry.notes.push(
                    "its version was not written: only a file or folder in the working tree has a place for one".into(),
                );
            }
        }
        Ok(())
    }
}
