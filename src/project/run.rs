//! Compares each dataset of a batch. One that cannot be read does not stop the others.

use super::batch::{Batch, Data, Job, JobSide, Skipped};
use super::config::Config;
use super::run_report::{Entry, RunReport, Status};
use super::sheets::{self, Difference};
use crate::analysis::recorded_version;
use crate::contract::{self, CheckOptions, Checklist, Contract};
use crate::error::Result;
use crate::leftovers::Leftover;
use crate::text::quoted;
use crate::verdict::Presence;
use crate::{Options, RowOptions, Rules, Source, profile};

/// `options` are those of the command line, which win over a dataset's own. `rules` are unset if it gave none.
pub(crate) fn run(batch: Batch<'_>, config: &Config, options: &Options, rules: Option<&Rules>) -> RunReport {
    let Batch { from, to, jobs, mut skipped, tables, notes } = batch;
    let mut entries = Vec::new();
    for job in jobs {
        match job.run(job.options(config, options, rules), &tables) {
            Ok(entry) => entries.push(entry),
            Err(error) => skipped.push(Skipped::failure(&job.path, &error)),
        }
    }
    RunReport { from, to, entries, skipped, notes, version_files: Vec::new() }
}

/// A source that is ready to be read.
struct Fetched {
    source: Source,
    /// The folder that holds a copy, which is removed when this is dropped.
    _folder: Option<Leftover>,
}

impl JobSide {
    fn fetch(&self) -> Result<Option<Fetched>> {
        match &self.data {
            None | Some(Data::Unread) => Ok(None),
            Some(Data::At(source) | Data::StandIn(source)) => {
                Ok(Some(Fetched { source: source.clone(), _folder: None }))
            }
            Some(Data::InDvc(stored)) => {
                let (source, folder) = stored.fetch()?;
                Ok(Some(Fetched { source, _folder: Some(folder) }))
            }
        }
    }

    fn stand_in(&self) -> Option<&Source> {
        match &self.data {
            Some(Data::StandIn(profile)) => Some(profile),
            _ => None,
        }
    }
}

impl Job<'_> {
    fn options(&self, config: &Config, given: &Options, rules: Option<&Rules>) -> Options {
        let mut options = given.clone();
        if let Some(dataset) = self.dataset {
            options.read.fall_back_on(&dataset.read);
            let rows = &mut options.rows;
            let own = &dataset.rows;
            if rows.key.is_empty() {
                rows.key.clone_from(&own.key);
            }
            if rows.cursor.is_none() {
                rows.cursor.clone_from(&own.cursor);
            }
            rows.tolerances.splice(..0, own.tolerances.iter().cloned());
            rows.exclude.extend(own.exclude.iter().cloned());
        }
        options.update = given.update.or(self.dataset.and_then(|dataset| dataset.update)).or(config.update);
        options.rules = rules.or(self.dataset.and_then(|dataset| dataset.rules.as_ref())).cloned().unwrap_or_default();
        options
    }

    fn run(&self, mut options: Options, tables: &[(String, Source)]) -> Result<Entry> {
        let current = recorded_version(&self.old.home)?.or(options.current_version).unwrap_or_default();
        options.current_version = Some(current);
        let mut entry = Entry {
            path: self.path.clone(),
            name: self.dataset.map(|dataset| dataset.name.clone()),
            status: Status::Unchanged,
            renamed_from: self.renamed_from.clone(),
            current,
            declared: recorded_version(&self.new.home)?,
            bump: None,
            added_rows: None,
            contract: None,
            report: None,
            sidecar: self.sidecar(),
            notes: self.notes.clone(),
        };

        let stand_ins: Vec<_> = [&self.old, &self.new].into_iter().filter_map(JobSide::stand_in).collect();
        for stand_in in &stand_ins {
            let without_rows = if options.rows.are_wanted() { ", so no rows were compared" } else { "" };
            entry.notes.push(format!("{} stood in for its data{without_rows}", quoted(&stand_in.to_string())));
        }
        if options.schema_only || !stand_ins.is_empty() {
            options.rows = RowOptions { exclude: options.rows.exclude, ..RowOptions::default() };
        }

        let Some(new) = self.new.fetch()? else {
            entry.status = Status::Deleted;
            entry.bump = Some(Presence::Removed.bump());
            return Ok(entry);
        };
        let old = self.old.fetch()?;
        if let Some(old) = &old {
            let difference = sheets::compare(&old.source, &new.source, &options)?;
            entry.status = self.status(&difference);
            entry.bump = difference.bump;
            entry.report = difference.report;
            entry.notes.extend(difference.notes);
        } else {
            entry.status = Status::Added;
            entry.bump = Some(Presence::Added.bump());
            entry.added_rows = Some(profile(&new.source, &options)?.row_count());
        }
        entry.contract = self.check_contract(&new.source, &options, tables)?;
        Ok(entry)
    }

    /// The status of a dataset that both sides have.
    fn status(&self, difference: &Difference) -> Status {
        let has_findings = difference.report.as_ref().is_some_and(|report| !report.findings().is_empty());
        if self.renamed_from.is_some() {
            Status::Renamed
        } else if difference.bump.is_some() || has_findings {
            Status::Modified
        } else {
            Status::Unchanged
        }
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
