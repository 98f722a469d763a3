//! A contract that a change edits or withdraws. It goes through the gate of `contract diff`.

use std::path::Path;

use super::batch::{Batch, ContractChange, Skipped};
use super::config::{Config, Dataset};
use super::repository::Repository;
use crate::contract::{self, ContractFile};
use crate::error::Result;
use crate::model::Side;
use crate::settings::read_all;
use crate::source::{Source, open_document};
use crate::verdict::{Finding, Presence};

/// `dataset` is of the base's settings, and `config` holds the new ones.
pub(super) fn add(batch: &mut Batch, repository: &Repository, dataset: &Dataset, config: &Config) {
    let in_repository = |file: &Path| repository.path_from_top(Path::new("."), file);
    let Some(old_path) = dataset.contract.as_deref().and_then(in_repository) else { return };
    if !repository.holds(Side::Old, old_path.split('#').next().unwrap_or_default()) {
        return;
    }
    // A dataset may take a new name and keep its contract.
    let mut successors =
        config.datasets.iter().filter(|new| new.name == dataset.name || new.contract == dataset.contract);
    let new_file = successors
        .clone()
        .find(|new| new.name == dataset.name)
        .or(successors.next())
        .and_then(|new| new.contract.as_deref());
    let new =
        new_file.map(|file| in_repository(file).map_or(Source::new(file), |path| repository.source(Side::New, &path)));
    let path = new_file.and_then(in_repository).unwrap_or(old_path.clone());
    match compare(&repository.source(Side::Old, &old_path), new.as_ref()) {
        Ok(Some(change)) => batch.contracts.push(ContractChange { path, dataset: dataset.name.clone(), ..change }),
        Ok(None) => {}
        Err(error) => batch.skipped.push(Skipped::failure(&path, &error)),
    }
}

/// `None` if it is as it was. Its path and dataset are left to be filled in.
fn compare(old: &Source, new: Option<&Source>) -> Result<Option<ContractChange>> {
    let Some(new) = new else {
        let changes = vec!["The dataset no longer has a contract".into()];
        return Ok(Some(ContractChange {
            bump: Some(Presence::Removed.bump()),
            changes,
            is_withdrawn: true,
            ..ContractChange::default()
        }));
    };
    if content(old)? == content(new)? {
        return Ok(None);
    }
    let new = ContractFile::load(new)?;
    // One that could not be read promised nothing, and this is its repair.
    let Ok(old) = ContractFile::load(old) else { return Ok(None) };
    let today = jiff::tz::TimeZone::UTC.to_datetime(jiff::Timestamp::now()).date();
    let change = contract::compare(&old, &new, today)?;
    let findings = change.report.findings();
    if findings.is_empty() && change.refusal.is_none() {
        return Ok(None);
    }
    Ok(Some(ContractChange {
        bump: findings.iter().filter_map(Finding::severity).max(),
        changes: findings.iter().map(|finding| finding.change().description().to_owned()).collect(),
        refusal: change.refusal,
        ..ContractChange::default()
    }))
}

/// Its text, and the table that it names in that.
fn content(source: &Source) -> Result<(String, Option<String>)> {
    let (file, table) = open_document(source).map_err(|error| error.of(source))?;
    Ok((read_all(file).map_err(|error| error.of(source))?, table))
}
