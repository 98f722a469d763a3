//! Compares each dataset of a batch. One that cannot be read does not stop the others.

use std::path::{Path, PathBuf};

use super::batch::{Batch, Data, Job, JobSide, Skipped};
use super::dataset_settings::Settings;
use super::paths::split_sheet;
use super::primary_key;
use super::run_report::{Entry, RunReport, Status};
use super::sheets::{self, Difference};
use crate::analysis::{check_consumers, recorded_acceptances, recorded_version};
use crate::contract::{self, CheckOptions, Checklist, ContractFile};
use crate::error::{Error, ErrorKind, Result};
use crate::leftovers::Leftover;
use crate::model::Acceptance;
use crate::source::{Companion, Sheets};
use crate::text::quoted;
use crate::verdict::Presence;
use crate::{Consumer, Impact, Options, Report, RowOptions, Source, profile};

/// `options` are those of the command line, which win over a dataset's own. `strict` is as in `contract check`.
pub(crate) fn run(batch: &Batch, options: &Options, strict: bool) -> RunReport {
    let (options, checking) = options_for(batch, options, strict);
    let (mut entries, mut skipped) = (Vec::new(), batch.skipped.clone());
    for job in &batch.jobs {
        match job.run(&options, &checking) {
            Ok(entry) => entries.push(entry),
            Err(error) => skipped.push(Skipped {
                added: job.old.data.is_none(),
                file: job.new.home.path_in_repository(),
                ..Skipped::failure(&job.path, &error)
            }),
        }
    }
    RunReport {
        from: batch.from.clone(),
        to: batch.to.clone(),
        entries,
        skipped,
        contracts: batch.contracts.clone(),
        notes: batch.notes.clone(),
        version_files: Vec::new(),
        readership: batch.readership.clone(),
        gated_consumer: None,
    }
}

/// The report of the dataset at `path`, as [`run`] gives it, and the file for its acceptances. `None` if it has no report.
pub(crate) fn run_one(batch: &Batch, path: &str, options: &Options) -> Result<Option<(Report, Option<PathBuf>)>> {
    let (options, checking) = options_for(batch, options, false);
    let entry = batch.jobs.iter().find(|job| job.path == path).map(|job| job.run(&options, &checking)).transpose()?;
    Ok(entry.and_then(|entry| Some((entry.report?, entry.acceptance_file))))
}

fn options_for(batch: &Batch, given: &Options, strict: bool) -> (Options, CheckOptions) {
    let checking = CheckOptions { tables: batch.tables.clone(), strict, ..CheckOptions::new(given.clone()) };
    let mut options = given.clone();
    if batch.jobs.len() > 1 {
        options.pass_over_absent_columns();
    }
    (options, checking)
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

impl Job {
    pub(super) fn run(&self, given: &Options, checking: &CheckOptions) -> Result<Entry> {
        let current = recorded_version(&self.old.home)?.or(given.current_version).unwrap_or_default();
        let given = &Options { current_version: Some(current), home: Some(self.new.home.clone()), ..given.clone() };
        let mut entry = Entry {
            path: self.path.clone(),
            file: self.new.home.path_in_repository(),
            name: self.settings.name.clone(),
            status: Status::Unchanged,
            renamed_from: self.renamed_from.clone(),
            current,
            declared: recorded_version(&self.new.home)?,
            bump: None,
            consumers: Vec::new(),
            added_rows: None,
            contract: None,
            report: None,
            sidecar: self.sidecar.clone(),
            has_folder: self.new.home.has_companions(),
            acceptance_file: self.acceptance_file(),
            added_acceptances: Vec::new(),
            rows_file: None,
            notes: self.notes.clone(),
        };
        for stand_in in self.stand_ins() {
            let without_rows =
                if self.settings.options(given).rows.are_wanted() { ", so no rows were compared" } else { "" };
            entry.notes.push(format!("{} stood in for its data{without_rows}", quoted(&stand_in.to_string())));
        }

        let Some(new) = self.new.fetch()? else {
            entry.status = Status::Deleted;
            entry.bump = Some(Presence::Removed.bump());
            entry.consumers = Impact::on_all(&self.consumers(), entry.bump);
            return Ok(entry);
        };
        let options = self.options(&self.settings, given);
        if let Some(old) = &self.old.fetch()? {
            let given = &self.with_primary_key(given, [&old.source, &new.source], &mut entry.notes)?;
            let difference = match self.compare(&old.source, &new.source, given) {
                Ok(difference) => difference,
                Err(error) => as_a_repair(error, &entry, [&old.source, &new.source], &options)?,
            };
            entry.status = self.status(&difference);
            entry.bump = difference.bump;
            entry.consumers = difference.consumers;
            entry.report = difference.report;
            entry.notes.extend(difference.notes);
            entry.added_acceptances = self.added_acceptances(entry.report.as_ref())?;
        } else {
            entry.status = Status::Added;
            entry.bump = Some(Presence::Added.bump());
            entry.consumers = Impact::on_all(&options.consumers, entry.bump);
            let profile = profile(&new.source, &options)?;
            // Of a workbook or a choice of columns, the profile does not show every name.
            if options.scope.columns.is_empty() && Sheets::open(&new.source)?.is_none() {
                check_consumers(&[&profile], &[], &options)?;
            }
            entry.added_rows = Some(profile.row_count());
        }
        entry.contract = self.check_contract(&new.source, &options, checking)?;
        Ok(entry)
    }

    /// The options of the command line, with a table's primary key as the key unless one is named.
    fn with_primary_key(&self, given: &Options, sources: [&Source; 2], notes: &mut Vec<String>) -> Result<Options> {
        let mut given = given.clone();
        let Some(keys) = &self.primary_keys else { return Ok(given) };
        notes.extend(primary_key::change(keys));
        let options = self.settings.options(&given);
        if options.rows.key.is_empty() {
            given.rows.key = primary_key::choose(keys, sources, &options)?;
            if given.rows.key.is_empty() && !given.rows.tolerances.is_empty() && !given.schema_only {
                given.rows.tolerances.clear();
                notes.push("it has no key, so no tolerance was applied".into());
            }
        }
        Ok(given)
    }

    /// That of staged data goes in the working tree, beside its version.
    fn acceptance_file(&self) -> Option<PathBuf> {
        self.new.home.companion_path(Companion::Acceptances).or_else(|| {
            let name = Path::new(split_sheet(&self.path).0).file_name()?;
            Source::new(self.sidecar.as_ref()?.with_file_name(name)).companion_path(Companion::Acceptances)
        })
    }

    /// Whatever excuses a finding is listed, and so is an acceptance that was added and excuses none.
    fn added_acceptances(&self, report: Option<&Report>) -> Result<Vec<Acceptance>> {
        let mut added: Vec<Acceptance> = report.into_iter().flat_map(Report::acceptances_used).cloned().collect();
        // A damaged file on the old side may be what this change mends.
        let earlier = recorded_acceptances(&self.old.home).unwrap_or_default();
        for acceptance in recorded_acceptances(&self.new.home)? {
            if earlier.iter().chain(&added).all(|known| known.id != acceptance.id) {
                added.push(acceptance);
            }
        }
        Ok(added)
    }

    fn stand_ins(&self) -> impl Iterator<Item = &Source> {
        [&self.old, &self.new].into_iter().filter_map(JobSide::stand_in)
    }

    /// Those of the base too, so that a change spares nobody by editing the list.
    fn consumers(&self) -> Vec<Consumer> {
        Consumer::united(&self.settings.consumers, self.base_settings.as_ref().map_or(&[], |base| &base.consumers))
    }

    fn options(&self, settings: &Settings, given: &Options) -> Options {
        let mut options = Options { consumers: self.consumers(), ..settings.options(given) };
        if options.schema_only || self.stand_ins().next().is_some() {
            options.scope = options.scope_with_key();
            options.rows = RowOptions { exclude: options.rows.exclude, ..RowOptions::default() };
        }
        options
    }

    /// Under the new settings and those of the base. The graver result counts.
    fn compare(&self, old: &Source, new: &Source, given: &Options) -> Result<Difference> {
        let under = |settings: &Settings| sheets::compare(old, new, &self.options(settings, given));
        let mut difference = under(&self.settings)?;
        let Some(base) = &self.base_settings else { return Ok(difference) };
        // The data may need the new settings to be read at all.
        let mut under_base = under(base).or_else(|_| under(&base.reading_as(&self.settings)))?;
        difference.add_impacts(&under_base.consumers);
        under_base.consumers.clone_from(&difference.consumers);
        let gravity = |difference: &Difference| {
            let findings = difference.report.iter().flat_map(Report::findings);
            (difference.bump, findings.filter(|finding| !finding.is_ignored()).count().min(1))
        };
        if gravity(&under_base) <= gravity(&difference) {
            return Ok(difference);
        }
        let milder = difference.bump.map_or("no bump".into(), |bump| bump.to_string());
        under_base
            .notes
            .push(format!("this is under the base's settings; the new ones differ, and would give {milder}"));
        Ok(under_base)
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

    fn check_contract(&self, source: &Source, options: &Options, checking: &CheckOptions) -> Result<Option<Checklist>> {
        let Some(file) = &self.settings.contract else { return Ok(None) };
        let file = ContractFile::load(file)?;
        let name_in_source = source.dataset_name();
        let names: Vec<_> = self.settings.name.iter().chain([&name_in_source]).map(String::as_str).collect();
        let options = CheckOptions { reading: options.clone(), ..checking.clone() };
        contract::check(file.table_named(&names)?, source, &options).map(Some)
    }
}

/// Where only the old version is damaged, nothing can be compared with it. Its repair is released as a replacement,
/// once its sidecar declares that. Any other error stays one.
fn as_a_repair(error: Error, entry: &Entry, [old, new]: [&Source; 2], options: &Options) -> Result<Difference> {
    let is_damaged = |source| profile(source, options).is_err_and(|error| error.kind() == ErrorKind::Damaged);
    let is_of_old = error.origin().is_some_and(|origin| origin.starts_with(&old.to_string()));
    if error.kind() != ErrorKind::Damaged || !(is_of_old || is_damaged(old)) || profile(new, options).is_err() {
        return Err(error);
    }
    let bump = Some(Presence::Removed.bump());
    let next = entry.current.bumped(bump).unwrap_or(entry.current);
    if entry.declared < Some(next) {
        let sidecar =
            entry.sidecar.as_deref().and_then(|path| path.file_name()).map(|name| name.to_string_lossy().into_owned());
        let sidecar = sidecar.unwrap_or_else(|| "the dataset's .version file".into());
        return Err(error.advise(format_args!(
            "only the old version is damaged; to release the repair, write {next} to {sidecar} and use --allow-declared"
        )));
    }
    Ok(Difference {
        report: None,
        bump,
        consumers: Impact::on_all(&options.consumers, bump),
        notes: vec![format!("it was not compared, since the old version is damaged: {error}")],
    })
}
