//! Makes jobs of the files that changed between two revisions, in git or in DVC.
//!
//! Nothing passes the gate by being overlooked: a path that is asked for must be visible, and a change
//! cannot hide itself by editing the settings.

use std::collections::BTreeSet;
use std::path::Path;

use super::batch::{Batch, Data, Job, JobSide, Skipped};
use super::config::{Config, Dataset, FILE_NAME, split_sheet};
use super::file_change::FileChange;
use super::grouping::Grouping;
use super::recognise::is_json_table;
use super::repository::{Range, Repository};
use super::version_control::VersionControl;
use crate::error::{Error, ErrorKind, Result};
use crate::model::Side;
use crate::source::{InputFormat, split_name};

/// A dataset of the settings, at a path from the top.
struct Listed<'a> {
    dataset: &'a Dataset,
    path: String,
    sheet: String,
}

/// What git or DVC says has changed.
pub(super) struct History<'a> {
    pub repository: &'a Repository,
    pub version_control: &'a dyn VersionControl,
    pub changes: &'a [FileChange],
    /// Folders that are known to be one dataset each.
    pub folders: &'a [String],
}

impl History<'_> {
    pub fn batch<'a>(&self, config: &'a Config, range: &Range<'_>) -> Result<Batch<'a>> {
        let repository = self.repository;
        let selected = config.select(range.selectors)?;
        let listed = self.listed(config);
        let wanted = self.wanted_paths(range)?;
        for dataset in selected.iter().filter(|dataset| range.selectors.contains(&dataset.name)) {
            self.require_watched_dataset(dataset, &listed)?;
        }

        let [from, to] = repository.names.clone();
        let mut batch = Batch { from, to, ..Batch::default() };
        let settings_changed = self.settings_changed(config);
        let mut ignored = Vec::new();
        if settings_changed {
            batch.notes.push(format!("{FILE_NAME} changed too; its new settings were used, but for ignore"));
        } else {
            ignored
                .extend(config.ignore.iter().filter_map(|path| repository.path_from_top(&config.root, path.as_ref())));
        }
        let known = listed.iter().map(|listed| &listed.path).chain(self.folders).map(String::as_str).collect();
        let grouping = Grouping { repository, changes: self.changes, known, wanted: &wanted, ignored };

        let is_selected = |listed: &Listed<'_>| selected.iter().any(|dataset| dataset.name == listed.dataset.name);
        for change in grouping.datasets(self.version_control)? {
            let Some(path) = change.latest() else { continue };
            // The settings may name one workbook several times, once for each sheet.
            let named: Vec<_> =
                listed.iter().filter(|listed| change.has_path(&listed.path) && is_selected(listed)).collect();
            for listed in &named {
                match self.job(&change, Some(listed)) {
                    Ok(job) => batch.jobs.push(job),
                    Err(error) => batch.skipped.push(Skipped::failure(path, &error)),
                }
            }
            let may_have_been_selected = settings_changed && change.new.is_none();
            if named.is_empty() && (range.selectors.is_empty() || may_have_been_selected) {
                self.add_unlisted(&mut batch, &change, &wanted)?;
            }
        }
        for Listed { dataset, path, sheet } in &listed {
            if repository.top.join(path).exists() {
                batch.tables.push((dataset.name.clone(), repository.source(Side::New, &format!("{path}{sheet}"))));
            }
        }
        Ok(batch)
    }

    fn listed<'a>(&self, config: &'a Config) -> Vec<Listed<'a>> {
        let mut listed = Vec::new();
        for dataset in &config.datasets {
            let mut places = BTreeSet::new();
            for address in config.paths_of(dataset) {
                let (path, sheet) = split_sheet(&address);
                if let Some(path) = self.repository.path_from_top(&config.root, path.as_ref()) {
                    places.insert((path, sheet.to_owned()));
                }
            }
            listed.extend(places.into_iter().map(|(path, sheet)| Listed { dataset, path, sheet }));
        }
        listed
    }

    /// The paths that the user named, from the top.
    fn wanted_paths(&self, range: &Range<'_>) -> Result<Vec<String>> {
        let mut wanted = Vec::new();
        for given in range.paths {
            match self.repository.path_from_top(range.folder, given) {
                Some(path) if self.version_control.watches(&path)? => wanted.push(path),
                _ => return Err(not_watched().of(given.display())),
            }
        }
        Ok(wanted)
    }

    fn require_watched_dataset(&self, dataset: &Dataset, listed: &[Listed<'_>]) -> Result<()> {
        for listed in listed.iter().filter(|listed| listed.dataset.name == dataset.name) {
            if self.version_control.watches(&listed.path)? {
                return Ok(());
            }
        }
        Err(not_watched().of(&dataset.name))
    }

    fn settings_changed(&self, config: &Config) -> bool {
        let Some(file) = &config.file else { return false };
        let Some(path) = self.repository.path_from_top(Path::new("."), file) else { return false };
        self.changes.iter().any(|change| change.has_path(&path))
    }

    /// Adds a dataset that the settings do not name, unless it only looks like one by its name.
    fn add_unlisted(&self, batch: &mut Batch<'_>, change: &FileChange, wanted: &[String]) -> Result<()> {
        let path = change.latest().unwrap_or_default();
        let is_wanted = wanted.iter().any(|wanted| wanted == path);
        match self.job(change, None) {
            Ok(_) if !is_wanted && self.is_other_json(change)? => {
                let reason = format!("it does not look like a table; name it as a PATH or in {FILE_NAME} if it is one");
                batch.skipped.push(Skipped::on_purpose(path, reason));
            }
            Ok(job) => batch.jobs.push(job),
            Err(error) => batch.skipped.push(Skipped::failure(path, &error)),
        }
        Ok(())
    }

    /// Whatever DVC tracks is data, so only what git has is looked into.
    fn is_other_json(&self, change: &FileChange) -> Result<bool> {
        for side in Side::BOTH {
            let Some(path) = change.on(side) else { continue };
            let is_json = split_name(path).1 == Some(InputFormat::Json);
            if !is_json || !self.repository.holds(side, path)? || is_json_table(&self.repository.source(side, path)) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn job<'a>(&self, change: &FileChange, listed: Option<&Listed<'a>>) -> Result<Job<'a>> {
        let sheet = listed.map_or("", |listed| &listed.sheet);
        let latest = change.latest().unwrap_or_default();
        let old_name = format!("{}{sheet}", change.old.as_deref().unwrap_or(latest));
        let new_name = format!("{latest}{sheet}");

        let mut notes = Vec::new();
        let old_data = match &change.old {
            None => None,
            Some(_) if change.new.is_none() => Some(Data::Unread),
            Some(path) => Some(self.version_control.data(Side::Old, path, sheet, &mut notes)?),
        };
        let new_data = match &change.new {
            None => None,
            Some(path) => Some(self.version_control.data(Side::New, path, sheet, &mut notes)?),
        };
        Ok(Job {
            old: JobSide { data: old_data, home: self.repository.source(Side::Old, &old_name) },
            new: JobSide { data: new_data, home: self.repository.source(Side::New, &new_name) },
            renamed_from: if old_name == new_name { None } else { Some(old_name) },
            path: new_name,
            dataset: listed.map(|listed| listed.dataset),
            notes,
        })
    }
}

/// What is asked for by name and cannot be seen would match no change, and pass the gate.
fn not_watched() -> Error {
    Error::new(ErrorKind::NotFound, "neither revision has this path")
        .advise("check the spelling, and that it is not ignored by git; data in DVC needs `datasemver dvc`")
}
