//! A run over many datasets as JSON. Its keys are promised.

use serde::Serialize;

use super::batch::{ContractChange, Skipped};
use super::run_report::{Entry, RunReport, Sidecar, Status};
use crate::contract::Checklist;
use crate::execution::rows::{RowDiff, Summary};
use crate::model::Acceptance;
use crate::pretty_json::to_json;
use crate::report::{Classified, Report, UpdateDocument};
use crate::verdict::{Impact, Severity, Version};

#[derive(Serialize)]
struct Document<'a, D> {
    rev: &'a str,
    to_rev: &'a str,
    bump: Option<Severity>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    consumers: Vec<Impact>,
    datasets: Vec<D>,
    skipped: &'a [Skipped],
    contracts: &'a [ContractChange],
    version_files: &'a [String],
    notes: &'a [String],
}

#[derive(Serialize)]
struct Dataset<'a, C> {
    path: &'a str,
    name: Option<&'a str>,
    status: Status,
    renamed_from: Option<&'a str>,
    current_version: Version,
    next_version: Version,
    declared_version: Option<Version>,
    sidecar: Sidecar,
    bump: Option<Severity>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    consumers: &'a [Impact],
    identical: Option<bool>,
    update: Option<UpdateDocument<'a>>,
    changes: Vec<Classified<'a>>,
    acceptances: &'a [Acceptance],
    rows: Option<&'a Summary>,
    rows_file: Option<&'a str>,
    contract: Option<C>,
    notes: Vec<&'a String>,
}

impl RunReport {
    pub fn to_json(&self) -> String {
        to_json(&Document {
            rev: &self.from,
            to_rev: &self.to,
            bump: self.bump(),
            consumers: self.consumers(),
            datasets: self.entries.iter().map(dataset).collect(),
            skipped: &self.skipped,
            contracts: &self.contracts,
            version_files: &self.version_files,
            notes: &self.notes,
        })
    }
}

fn dataset(entry: &Entry) -> impl Serialize {
    let report = entry.report.as_ref();
    Dataset {
        path: &entry.path,
        name: entry.name.as_deref(),
        status: entry.status,
        renamed_from: entry.renamed_from.as_deref(),
        current_version: entry.current,
        next_version: entry.next(),
        declared_version: entry.declared,
        sidecar: entry.sidecar_state(),
        bump: entry.bump,
        consumers: &entry.consumers,
        identical: report.and_then(Report::identical),
        update: report.and_then(Report::update).map(UpdateDocument::new),
        changes: report.into_iter().flat_map(Report::classified).collect(),
        acceptances: &entry.added_acceptances,
        rows: report.and_then(Report::rows).map(RowDiff::summary),
        rows_file: entry.rows_file.as_deref(),
        contract: entry.contract.as_ref().map(Checklist::document),
        notes: entry.notes.iter().chain(report.into_iter().flat_map(Report::notes)).collect(),
    }
}
