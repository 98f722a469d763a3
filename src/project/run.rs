//! Compares each dataset of a batch. One that cannot be read does not stop the others.

use super::outcome::{Entry, RunReport, Status};
use super::{Batch, Data, Job, Skipped, sheets};
use crate::analysis::recorded_version;
use crate::contract::{self, CheckOptions, Checklist, Contract};
use crate::error::{Error, Result};
use crate::leftovers::Leftover;
use crate::verdict::Presence;
use crate::{Options, RowOptions, Rules, Source, analyze};

/// `options` are those of the command line, which win over a dataset's own. `rules` are unset if it gave none.
pub(crate) fn run(batch: Batch<'_>, options: &Options, rules: Option<&Rules>) -> RunReport {
    let Batch { from, to, jobs, mut skipped, tables, notes } = batch;
    let mut entries = Vec::new();
    for job in jobs {
        match job.run(&job.options(options, rules), &tables) {
            Ok(entry) => entries.push(entry),
            Err(error) => skipped.push(Skipped::failure(&job.path, &error)),
        }
    }
    RunReport { from, to, entries, skipped, notes, version_files: Vec::new() }
}

impl Skipped {
    pub(super) fn failure(path: &str, error: &Error) -> Self {
        let cause = error.with_hint();
        let cause = cause.strip_prefix(path).and_then(|rest| rest.strip_prefix(": ")).unwrap_or(&cause);
        Self { path: path.into(), reason: cause.into(), error: true }
    }
}

impl Data {
    fn fetch(&self) -> Result<Option<(Source, Option<Leftover>)>> {
        Ok(match self {
            Self::At(source) | Self::StandIn(source) => Some((source.clone(), None)),
            Self::InDvc(stored) => Some(stored.fetch().map(|(source, folder)| (source, Some(folder)))?),
            Self::Unread => None,
        })
    }

    fn is_profile(&self) -> bool {
        matches!(self, Self::StandIn(_))
    }
}

impl Job<'_> {
    fn options(&self, given: &Options, rules: Option<&Rules>) -> Options {
        let mut options = given.clone();
        if let Some(dataset) = self.dataset {
            options.read.fall_back_on(&dataset.read);
            let (rows, own) = (&mut options.rows, &dataset.rows);
            if rows.key.is_empty() {
                rows.key.clone_from(&own.key);
            }
            rows.cursor = rows.cursor.take().or(own.cursor.clone());
            rows.tolerances.splice(..0, own.tolerances.iter().cloned());
            rows.exclude.extend(own.exclude.iter().cloned());
        }
        options.rules = rules.or(self.dataset.and_then(|dataset| dataset.rules.as_ref())).cloned().unwrap_or_default();
        options
    }

    fn run(&self, options: &Options, tables: &[(String, Source)]) -> Result<Entry> {
        let recorded = |side: usize| self.versioned[side].as_ref().map_or(Ok(None), recorded_version);
        let (current, declared) = (recorded(0)?.or(options.current_version).unwrap_or_default(), recorded(1)?);
        let (mut options, mut notes) =
            (Options { current_version: Some(current), ..options.clone() }, self.notes.clone());
        for data in self.data.iter().flatten() {
            if let Data::StandIn(profile) = data {
                let without_rows = if options.rows.are_wanted() { ", so no rows were compared" } else { "" };
                notes
                    .push(format!("{} stood in for its data{without_rows}", crate::text::quoted(&profile.to_string())));
            }
        }
        if options.schema_only || self.data.iter().flatten().any(Data::is_profile) {
            options.rows = RowOptions { exclude: options.rows.exclude, ..RowOptions::default() };
        }
        let fetch = |side: usize| self.data[side].as_ref().map_or(Ok(None), Data::fetch);
        let new = fetch(1)?;
        let old = if new.is_some() { fetch(0)? } else { None };
        let (mut report, mut added_rows) = (None, None);
        let (status, bump) = match (&old, &new) {
            (_, None) => (Status::Deleted, Some(Presence::Removed.bump())),
            (None, Some((new, _))) => {
                added_rows = Some(crate::profile(new, &options)?.row_count());
                (Status::Added, Some(Presence::Added.bump()))
            }
            (Some((old, _)), Some((new, _))) => {
                let bump = match sheets::compare(old, new, &options)? {
                    Some(sheets) => {
                        report = sheets.report;
                        notes.extend(sheets.notes);
                        sheets.bump
                    }
                    None => report.insert(analyze(old, new, &options)?).bump(),
                };
                let is_same = bump.is_none() && report.iter().all(|report| report.findings().is_empty());
                let status = match self.renamed_from {
                    Some(_) => Status::Renamed,
                    None if is_same => Status::Unchanged,
                    None => Status::Modified,
                };
                (status, bump)
            }
        };
        Ok(Entry {
            path: self.path.clone(),
            name: self.dataset.map(|dataset| dataset.name.clone()),
            status,
            renamed_from: self.renamed_from.clone(),
            current,
            declared,
            bump,
            added_rows,
            contract: new.as_ref().map_or(Ok(None), |(new, _)| self.check_contract(new, &options, tables))?,
            report,
            sidecar: self.sidecar.clone(),
            notes,
        })
    }

    fn check_contract(
        &self,
        source: &Source,
        options: &Options,
        tables: &[(String, Source)],
    ) -> Result<Option<Checklist>> {
        let Some(file) = self.dataset.and_then(|dataset| dataset.contract.as_ref()) else { return Ok(None) };
        let options = CheckOptions {
            reading: options.clone(),
            tables: tables.into(),
            now: jiff::Timestamp::now(),
            strict: false,
            most_examples: 3,
        };
        contract::check(&Contract::load(&Source::new(file))?, source, &options).map(Some)
    }
}
