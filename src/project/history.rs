//! Makes jobs of the files that changed between two revisions, in git or in DVC.
//!
//! Nothing passes the gate by being overlooked: each dataset that is named must be in sight, and each changed file
//! that may be one is compared or is an error.

use std::collections::BTreeSet;
use std::path::Path;

use super::batch::{Batch, Data, Job, JobSide, Skipped};
use super::config::{Config, Dataset, FILE_NAME};
use super::file_change::FileChange;
use super::grouping::Grouping;
use super::paths::{is_within, split_sheet};
use super::recognise::{is_json_table, profile_names};
use super::repository::{Range, Repository};
use super::version_control::{Sight, VersionControl};
use crate::RowOptions;
use crate::error::{Error, ErrorKind, Result};
use crate::model::Side;
use crate::source::{InputFormat, PROFILE_SUFFIX, split_name};
use crate::text::quoted;

/// A dataset of the settings, at a path from the top.
pub(super) struct Listed<'a> {
    dataset: &'a Dataset,
    pub path: String,
    sheet: String,
}

impl Listed<'_> {
    /// By its own path, or by that of its profile.
    fn is_known_by(&self, change: &FileChange) -> bool {
        change.has_path(&self.path)
            || (self.sheet.is_empty() && profile_names(&self.path).iter().any(|profile| change.has_path(profile)))
    }
}

pub(super) fn listed<'a>(config: &'a Config, repository: &Repository) -> Vec<Listed<'a>> {
    let mut listed = Vec::new();
    for dataset in &config.datasets {
        let mut places = BTreeSet::new();
        for address in config.paths_of(dataset).filter(|address| !address.starts_with("git:")) {
            let (path, sheet) = split_sheet(&address);
            if let Some(path) = repository.path_from_top(&config.root, path.as_ref()) {
                places.insert((path, sheet.to_owned()));
            }
        }
        listed.extend(places.into_iter().map(|(path, sheet)| Listed { dataset, path, sheet }));
    }
    listed
}

/// From the top.
pub(super) fn ignored(config: &Config, repository: &Repository) -> Vec<String> {
    config.ignore.iter().filter_map(|path| repository.path_from_top(&config.root, path.as_ref())).collect()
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
    pub fn batch(&self, config: &Config, range: &Range<'_>) -> Result<Batch> {
        let repository = self.repository;
        let listed = listed(config, repository);
        let mut batch = self.changed_datasets(config, range)?;
        let wanted = self.wanted_paths(range)?;
        for dataset in config.select(range.selectors)? {
            let places: Vec<_> = listed
                .iter()
                .filter(|listed| listed.dataset.name == dataset.name)
                .map(|listed| listed.path.as_str())
                .collect();
            batch.skipped.extend(self.left_behind(&batch.jobs, dataset, &places));
            if range.selectors.contains(&dataset.name) {
                self.require_watched(dataset, &places)?;
            } else if wanted.is_empty() || places.iter().any(|place| wanted.iter().any(|path| is_within(place, path))) {
                batch.skipped.extend(self.out_of_sight(dataset, &places, &ignored(config, repository))?);
            }
        }
        for Listed { dataset, path, sheet } in &listed {
            if repository.top.join(path).exists() {
                batch.tables.push((dataset.name.clone(), repository.source(Side::New, &format!("{path}{sheet}"))));
            }
        }
        Ok(batch)
    }

    /// Only the jobs, and the changed files that gave none.
    pub fn changed_datasets(&self, config: &Config, range: &Range<'_>) -> Result<Batch> {
        let repository = self.repository;
        let selected = config.select(range.selectors)?;
        let listed = listed(config, repository);
        let wanted = self.wanted_paths(range)?;
        let known = listed.iter().map(|listed| &listed.path).chain(self.folders).map(String::as_str).collect();
        let version_control = self.version_control;
        let grouping = Grouping {
            repository,
            version_control,
            changes: self.changes,
            known,
            wanted: &wanted,
            ignored: ignored(config, repository),
        };

        let [from, to] = repository.names.clone();
        let mut batch = Batch { from, to, ..Batch::default() };
        let is_selected = |listed: &Listed<'_>| selected.iter().any(|dataset| dataset.name == listed.dataset.name);
        for change in grouping.datasets()? {
            // The settings may name one workbook several times, once for each sheet.
            let named: Vec<_> =
                listed.iter().filter(|listed| listed.is_known_by(&change) && is_selected(listed)).collect();
            for listed in &named {
                self.add_job(&mut batch, config, &change, Some(listed));
            }
            if named.is_empty() && range.selectors.is_empty() {
                self.add_unlisted(&mut batch, config, &change, &wanted);
            }
        }
        for path in grouping.unreadable_files().filter(|_| range.selectors.is_empty()) {
            batch
                .skipped
                .push(Skipped::on_purpose(path, "it may be data, in a format that this command does not read".into()));
        }
        Ok(batch)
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

    /// A dataset that moved, while the settings still name its old path.
    fn left_behind(&self, jobs: &[Job], dataset: &Dataset, places: &[&str]) -> Option<Skipped> {
        let is_left = |path: &&str| places.contains(path) && !self.repository.holds(Side::New, path);
        let moved = jobs.iter().find(|job| {
            job.renamed_from.as_deref().filter(is_left).is_some() && !places.contains(&job.path.as_str())
        })?;
        let error = Error::new(ErrorKind::NotFound, format_args!("it moved to {}", quoted(&moved.path)));
        Some(Skipped::failure(&dataset.name, &error.advise(format_args!("give it that path in {FILE_NAME}"))))
    }

    /// A dataset that the new settings find at another path than the base's did is one dataset, whatever became of the files.
    pub fn add_repointed(&self, batch: &mut Batch, [base, new]: [&Config; 2], is_selected: &dyn Fn(&str) -> bool) {
        let (before, after) = (listed(base, self.repository), listed(new, self.repository));
        let is_among = |own: &Listed<'_>, all: &[Listed<'_>]| {
            all.iter().any(|other| other.dataset.name == own.dataset.name && other.path == own.path)
        };
        let is_there =
            |side: Side, listed: &Listed<'_>| self.version_control.holds(side, &listed.path).unwrap_or(false);
        for old in before
            .iter()
            .filter(|old| !is_among(old, &after) && is_selected(&old.dataset.name) && is_there(Side::Old, old))
        {
            let is_successor = |new: &&Listed<'_>| {
                new.dataset.name == old.dataset.name && !is_among(new, &before) && is_there(Side::New, new)
            };
            let Some(successor) = after.iter().find(is_successor) else { continue };
            let change = FileChange::renamed(&old.path, &successor.path);
            let is_half_of_it = |job: &Job| {
                let came = job.path == successor.path
                    && (job.old.data.is_none() || job.renamed_from.as_ref() == Some(&old.path));
                came || (job.path == old.path && job.new.data.is_none())
            };
            batch.jobs.retain(|job| !is_half_of_it(job));
            let count = batch.jobs.len();
            self.add_job(batch, new, &change, Some(successor));
            for job in &mut batch.jobs[count..] {
                job.base_settings = Some(base.settings_of(Some(old.dataset)));
            }
        }
    }

    fn require_watched(&self, dataset: &Dataset, places: &[&str]) -> Result<()> {
        for place in places {
            if self.version_control.watches(place)?
                || profile_names(place).iter().any(|profile| self.repository.holds(Side::Old, profile))
            {
                return Ok(());
            }
        }
        Err(not_watched().of(&dataset.name))
    }

    /// `None` if a change to the dataset would be seen at one of its places.
    fn out_of_sight(&self, dataset: &Dataset, places: &[&str], ignored: &[String]) -> Result<Option<Skipped>> {
        let mut best = if places.is_empty() {
            Sight::Elsewhere("it is not in this repository; `datasemver diff OLD:NEW` compares it")
        } else {
            Sight::Unseen
        };
        for place in places {
            best = best.min(self.version_control.sight_of(place)?);
            if ignored.iter().any(|folder| is_within(place, folder)) {
                best = best.min(Sight::Elsewhere("neither revision has it, and it is under ignore"));
            }
        }
        Ok(match best {
            Sight::Watched => None,
            Sight::Elsewhere(reason) => Some(Skipped::on_purpose(&dataset.name, reason.into())),
            Sight::Unseen => {
                let hint = format!(
                    "check the spelling and the case; if git ignores it, commit a profile of it or list it under ignore in {FILE_NAME}"
                );
                Some(Skipped::failure(&dataset.name, &not_watched().advise(hint)))
            }
        })
    }

    /// Adds a dataset that the settings do not name, unless it only looks like one by its name.
    fn add_unlisted(&self, batch: &mut Batch, config: &Config, change: &FileChange, wanted: &[String]) {
        let path = change.latest().unwrap_or_default();
        if !wanted.iter().any(|wanted| wanted == path) && self.is_other_json(change) {
            let reason = format!("it does not look like a table; name it as a PATH or in {FILE_NAME} if it is one");
            batch.skipped.push(Skipped::on_purpose(path, reason));
        } else {
            self.add_job(batch, config, change, None);
        }
    }

    /// Whatever DVC tracks is data, so only what git has is looked into. What cannot be opened may be a table.
    fn is_other_json(&self, change: &FileChange) -> bool {
        let is_other = |side: Side| {
            change.on(side).is_none_or(|path| {
                let is_json = split_name(path).1 == Some(InputFormat::Json) && self.repository.holds(side, path);
                is_json && matches!(is_json_table(&self.repository.source(side, path), path), Ok(false))
            })
        };
        Side::BOTH.into_iter().all(is_other)
    }

    fn add_job(&self, batch: &mut Batch, config: &Config, change: &FileChange, listed: Option<&Listed<'_>>) {
        match self.job(config, change, listed) {
            Ok(job) => batch.jobs.push(job),
            Err(error) => {
                let failure = Skipped::failure(change.latest().unwrap_or_default(), &error);
                batch.skipped.push(Skipped { added: change.old.is_none(), ..failure });
            }
        }
    }

    fn job(&self, config: &Config, change: &FileChange, listed: Option<&Listed<'_>>) -> Result<Job> {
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
        let mut settings = config.settings_of(listed.map(|listed| listed.dataset));
        if latest.ends_with(PROFILE_SUFFIX) {
            settings.rows = RowOptions { exclude: settings.rows.exclude, ..RowOptions::default() };
        }
        if self.repository.is_staged
            && let Some(file) = listed.and_then(|listed| listed.dataset.contract.as_deref())
            && let Some(path) = self.repository.path_from_top(Path::new("."), file)
            && self.repository.holds(Side::New, &path)
        {
            settings.contract = Some(self.repository.source(Side::New, &path));
        }
        Ok(Job {
            old: JobSide { data: old_data, home: self.repository.source(Side::Old, &old_name) },
            new: JobSide { data: new_data, home: self.repository.source(Side::New, &new_name) },
            sidecar: self.repository.sidecar(&new_name),
            renamed_from: if old_name == new_name { None } else { Some(old_name) },
            path: new_name,
            settings,
            base_settings: None,
            primary_keys: None,
            notes,
        })
    }
}

/// What is asked for by name and cannot be seen would match no change, and pass the gate.
fn not_watched() -> Error {
    Error::new(ErrorKind::NotFound, "neither revision has this path")
        .advise("check the spelling, and that it is not ignored by git; data in DVC needs `datasemver dvc`")
}
