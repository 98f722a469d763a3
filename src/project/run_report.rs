//! What a run over many datasets found, and its gate.

use std::path::PathBuf;

use serde::Serialize;

use super::batch::{ContractChange, Skipped};
use crate::contract::Checklist;
use crate::error::Error;
use crate::model::Acceptance;
use crate::text::{counted, quoted, some_quoted};
use crate::verdict::{Finding, Gate, Impact, WaysOut};
use crate::{Report, Severity, Version};

pub(crate) struct RunReport {
    pub(super) from: String,
    pub(super) to: String,
    pub(super) entries: Vec<Entry>,
    pub(super) skipped: Vec<Skipped>,
    pub(super) contracts: Vec<ContractChange>,
    pub(super) notes: Vec<String>,
    pub(super) version_files: Vec<String>,
    /// As in the batch.
    pub(super) readership: Vec<(String, String)>,
    /// If set, a gate looks only at what reaches this consumer.
    pub gated_consumer: Option<String>,
}

pub(super) struct Entry {
    pub path: String,
    /// Its new version, from the top of the repository.
    pub file: Option<String>,
    pub name: Option<String>,
    pub status: Status,
    pub renamed_from: Option<String>,
    pub bump: Option<Severity>,
    pub consumers: Vec<Impact>,
    pub current: Version,
    /// What the new side's sidecar says.
    pub declared: Option<Version>,
    /// `None` for a dataset that came or went.
    pub report: Option<Report>,
    pub added_rows: Option<u64>,
    pub contract: Option<Checklist>,
    pub sidecar: Option<PathBuf>,
    /// It is a file or folder, here or in a revision that can be checked out.
    pub has_folder: bool,
    /// Where an acceptance of one of its findings would be written.
    pub acceptance_file: Option<PathBuf>,
    /// Those that the old side does not have.
    pub added_acceptances: Vec<Acceptance>,
    /// Where its differing rows were written.
    pub rows_file: Option<String>,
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
        match self.declared {
            // A new dataset starts wherever its owner says.
            Some(declared) if self.status == Status::Added && declared > self.current => declared,
            _ => self.current.bumped(self.bump).unwrap_or(self.current),
        }
    }

    pub fn state(&self) -> String {
        match (self.status, &self.renamed_from) {
            (Status::Added, _) => format!("added, {}", counted(self.added_rows.unwrap_or(0), "row")),
            (Status::Deleted, _) => "deleted".into(),
            (_, Some(old)) => format!("renamed from {}", quoted(old)),
            (Status::Unchanged, _) => "unchanged".into(),
            _ => "modified".into(),
        }
    }

    pub fn version_step(&self) -> String {
        let next = self.next();
        if next == self.current { next.to_string() } else { format!("{} → {next}", self.current) }
    }

    pub fn sidecar_state(&self) -> Sidecar {
        match self.declared {
            None => Sidecar::Absent,
            Some(declared) if declared >= self.next() => Sidecar::Current,
            Some(declared) if declared == self.current => Sidecar::Stale,
            Some(_) => Sidecar::TooLow,
        }
    }

    /// A dataset or sheet that came, went or moved is in no report's findings, and counts all the same.
    pub fn reaches(&self, gate: Gate) -> bool {
        if gate != Gate::Any {
            return gate.is_reached_by(self.bump);
        }
        let Some(report) = &self.report else { return true };
        self.bump.is_some() || self.status == Status::Renamed || gate.refusal(report.findings()).is_some()
    }

    pub fn impact_on(&self, consumer: &str) -> Option<&Impact> {
        self.consumers.iter().find(|impact| impact.name() == consumer)
    }

    /// Whether it has a bump, and its sidecar owns up to that.
    fn declares_its_bump(&self) -> bool {
        self.bump.is_some() && self.sidecar_state() == Sidecar::Current
    }

    fn breaks_its_contract(&self) -> bool {
        self.contract.as_ref().is_some_and(|checks| !checks.passes())
    }
}

impl RunReport {
    pub(super) fn bump(&self) -> Option<Severity> {
        let of_contracts = self.contracts.iter().map(|contract| contract.bump);
        self.entries.iter().map(|entry| entry.bump).chain(of_contracts).max().flatten()
    }

    /// Each consumer's gravest impact, over all datasets.
    pub(super) fn consumers(&self) -> Vec<Impact> {
        Impact::gravest(self.entries.iter().flat_map(|entry| &entry.consumers))
    }

    pub(super) fn refuses(&self, entry: &Entry, gate: Gate, allow_declared: bool) -> bool {
        let has_moved = gate == Gate::Any && entry.status == Status::Renamed;
        let is_reached = match &self.gated_consumer {
            Some(name) => entry.impact_on(name).is_some_and(|impact| impact.reaches(gate) || has_moved),
            None => entry.reaches(gate),
        };
        is_reached && !(allow_declared && entry.declares_its_bump())
    }

    pub(super) fn refuses_contract(&self, contract: &ContractChange, gate: Gate, allow_declared: bool) -> bool {
        let is_read_by = |name: &String| self.readership.contains(&(contract.dataset.clone(), name.clone()));
        self.gated_consumer.as_ref().is_none_or(is_read_by)
            && gate.is_reached_by(contract.bump)
            && !(allow_declared && self.is_declared(contract))
    }

    /// The findings that a gate looks at.
    pub(super) fn gated_findings<'a>(&self, entry: &'a Entry) -> &'a [Finding] {
        match &self.gated_consumer {
            Some(name) => entry.impact_on(name).map(Impact::findings).unwrap_or_default(),
            None => entry.report.as_ref().map(Report::findings).unwrap_or_default(),
        }
    }

    /// What makes the run incomplete, whatever a gate would say.
    pub fn failure(&self) -> Option<Error> {
        let failed: Vec<_> = self.skipped.iter().filter(|skipped| skipped.error).collect();
        let first = failed.first()?;
        let count = counted(failed.len() as u64, "dataset");
        Some(Error::damaged(format_args!("{count} could not be compared. {}: {}", first.path, first.reason)))
    }

    /// A broken contract, or a change to one that `contract diff` refuses, does so even without a gate.
    pub fn refusal(&self, gate: Option<Gate>, allow_declared: bool) -> Option<String> {
        if let Some(gate) = gate {
            let whom = self.gated_consumer.as_ref().map(|name| format!(" for {}", quoted(name))).unwrap_or_default();
            let reached = format!("--fail-on is {gate}, and that is reached{whom} by");
            if let Some(paths) = self.paths_where(|entry| self.refuses(entry, gate, allow_declared)) {
                return Some(format!("{reached} {paths}"));
            }
            let is_refused = |contract: &&ContractChange| self.refuses_contract(contract, gate, allow_declared);
            if let Some(contract) = self.contracts.iter().find(is_refused) {
                return Some(format!("{reached} the contract {}", quoted(&contract.path)));
            }
        }
        if let Some((path, reason)) =
            self.contracts.iter().find_map(|contract| Some((&contract.path, contract.refusal.as_ref()?)))
        {
            return Some(format!("the contract {} may not change so: {reason}", quoted(path)));
        }
        let paths = self.paths_where(Entry::breaks_its_contract)?;
        Some(format!("a contract is broken by {paths}"))
    }

    /// `None` if the gate refuses no dataset.
    pub fn ways_out(&self, gate: Gate, allow_declared: bool) -> Option<WaysOut> {
        let mut ways: Option<WaysOut> = None;
        for entry in self.entries.iter().filter(|entry| self.refuses(entry, gate, allow_declared)) {
            let ways = ways.get_or_insert_default();
            let ids = gate.acceptable(self.gated_findings(entry));
            ways.can_declare |= entry.bump.is_some() && entry.has_folder;
            ways.has_no_folder |= !ids.is_empty() && !entry.has_folder;
            ways.ids.extend(ids);
        }
        ways
    }

    /// Each dataset's report, and the file for its acceptances.
    pub fn into_reports(self) -> impl Iterator<Item = (Report, Option<PathBuf>)> {
        self.entries.into_iter().filter_map(|entry| Some((entry.report?, entry.acceptance_file)))
    }

    /// A contract declares a change by its own version, which `contract diff` checks. One that is withdrawn has none left.
    fn is_declared(&self, contract: &ContractChange) -> bool {
        let mut entries = self.entries.iter().filter(|entry| entry.name.as_ref() == Some(&contract.dataset));
        !contract.is_withdrawn || entries.any(|entry| entry.declared >= entry.current.bumped(contract.bump))
    }

    /// A list for a message. `None` if it would be empty.
    fn paths_where(&self, test: impl Fn(&Entry) -> bool) -> Option<String> {
        let paths: Vec<_> = self.entries.iter().filter(|entry| test(entry)).map(|entry| &entry.path).collect();
        if paths.is_empty() { None } else { Some(some_quoted(&paths)) }
    }
}
