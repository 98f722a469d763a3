//! The release of all datasets of a run: its gate, and the one moment at which it is written.

use std::path::{Path, PathBuf};

use super::candidate::{Candidate, Status};
use super::files::Files;
use super::find::Datasets;
use crate::contract::CheckOptions;
use crate::error::Result;
use crate::text::some_quoted;
use crate::verdict::{Gate, WaysOut};
use crate::{Options, Report, file_lock};

pub(crate) struct Plan<'a> {
    pub(super) datasets: &'a Datasets,
    pub(super) candidates: Vec<Candidate<'a>>,
    /// Empty until it is rehearsed or carried out.
    pub(super) files: Files,
    pub(super) is_carried_out: bool,
    accepted: Option<PathBuf>,
}

impl<'a> Plan<'a> {
    /// `given` are the options of the command line, and `strict` is as in `contract check`.
    pub fn new(datasets: &'a Datasets, given: &Options, strict: bool) -> Result<Self> {
        let checking = CheckOptions { tables: datasets.tables.clone(), strict, ..CheckOptions::new(given.clone()) };
        let mut given = given.clone();
        if datasets.all.len() > 1 {
            given.pass_over_absent_columns();
        }
        let mut candidates = Vec::new();
        for dataset in &datasets.all {
            candidates.push(Candidate::judge(dataset, &given, &checking).map_err(|error| error.of(&dataset.source))?);
        }
        Ok(Self { datasets, candidates, files: Files::default(), is_carried_out: false, accepted: given.accepted })
    }

    /// Why the gate refuses it, and what would get it through.
    pub fn refusal_by(&self, gate: Gate, allow_declared: bool) -> Option<(String, WaysOut)> {
        let mut paths = Vec::new();
        let mut ways = WaysOut { can_declare: true, ..WaysOut::default() };
        for candidate in self.candidates.iter().filter(|candidate| candidate.is_refused_by(gate, allow_declared)) {
            paths.push(&candidate.comparison.path);
            ways.ids.extend(candidate.report().into_iter().flat_map(|report| gate.acceptable(report.findings())));
        }
        if paths.is_empty() {
            return None;
        }
        Some((format!("--fail-on is {gate}, and that is reached by {}", some_quoted(&paths)), ways))
    }

    /// A broken contract refuses even without a gate.
    pub fn broken_contracts(&self) -> Option<String> {
        let comparisons = self.candidates.iter().map(|candidate| &candidate.comparison);
        let broken = comparisons.filter(|entry| entry.contract.as_ref().is_some_and(|checks| !checks.passes()));
        let paths: Vec<_> = broken.map(|entry| &entry.path).collect();
        if paths.is_empty() { None } else { Some(format!("a contract is broken by {}", some_quoted(&paths))) }
    }

    /// Works out what would be written, and writes nothing.
    pub fn rehearse(&mut self) -> Result<()> {
        self.files = Files::prepare(&self.candidates, self.accepted.as_deref())?;
        Ok(())
    }

    /// Returns `false`, and writes nothing, if another run got in first. Judging may take long, so it holds no lock.
    pub fn carry_out(&mut self) -> Result<bool> {
        let mut paths: Vec<&Path> = self.accepted.as_deref().into_iter().filter(|file| file.exists()).collect();
        for candidate in self.candidates.iter().filter(|candidate| candidate.status != Status::Unchanged) {
            let dataset = candidate.dataset;
            paths.extend(
                [&dataset.changelog, &dataset.sidecar, &dataset.profile, &dataset.acceptances].map(PathBuf::as_path),
            );
        }
        let written = file_lock::while_all_locked(&paths, || {
            for candidate in &self.candidates {
                if candidate.is_outdated()? {
                    return Ok(None);
                }
            }
            let files = Files::prepare(&self.candidates, self.accepted.as_deref())?;
            files.write()?;
            Ok(Some(files))
        })?;
        self.is_carried_out = written.is_some();
        self.files = written.unwrap_or_default();
        Ok(self.is_carried_out)
    }

    /// Each dataset's report, and the file for its acceptances.
    pub fn into_reports(self) -> impl Iterator<Item = (Report, Option<PathBuf>)> {
        let comparisons = self.candidates.into_iter().map(|candidate| candidate.comparison);
        comparisons.filter_map(|entry| Some((entry.report?, entry.acceptance_file)))
    }
}
