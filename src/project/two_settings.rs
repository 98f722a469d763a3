//! The settings of the base and of the change. A change cannot relax its own gate, so where the two differ, each
//! dataset is found and judged under both.

use std::path::Path;

use super::batch::Batch;
use super::config::{Config, FILE_NAME};
use super::contract_change;
use super::history::{History, ignored, listed};
use super::paths::is_within;
use super::repository::{Range, Repository, Target};
use crate::error::{Error, ErrorKind, Result};
use crate::model::Side;
use crate::settings::{read_all, read_text};
use crate::source::open_document;
use crate::verdict::Consumer;

pub(super) struct TwoSettings {
    base: Config,
    new: Config,
    notes: Vec<String>,
}

impl TwoSettings {
    pub fn load(repository: &Repository, range: &Range<'_>) -> Result<Self> {
        let new = Config::find_with(range.settings, &|path| new_text(repository, range, path))?;
        let mut notes = Vec::new();
        let at_base = |path: &Path| text_at(repository, Side::Old, path);
        let mut files = range.settings;
        // A file that the command line names may have come with this change.
        files.config = files.config.filter(|file| at_base(file).is_ok());
        files.rules = files.rules.filter(|file| at_base(file).is_ok() || !file.is_file() || is_a_bundled_name(file));
        let base = Config::find_with(files, &at_base).unwrap_or_else(|error| {
            notes.push(format!("the base's settings cannot be read, so the defaults stood in for them: {error}"));
            Config::default()
        });
        Ok(Self { base, new, notes })
    }

    fn differ(&self) -> bool {
        self.base.texts != self.new.texts
    }

    /// Of the datasets that either names, from the top.
    pub fn paths(&self, repository: &Repository) -> Vec<String> {
        let mut paths: Vec<_> = [&self.base, &self.new]
            .iter()
            .flat_map(|config| listed(config, repository))
            .map(|listed| listed.path)
            .collect();
        paths.sort();
        paths.dedup();
        paths
    }

    /// Whether the run is about anything in this folder.
    pub fn concerns(&self, history: &History<'_>, range: &Range<'_>, folder: &str) -> bool {
        let repository = history.repository;
        let overlaps = |path: &str| is_within(path, folder) || is_within(folder, path);
        let is_ignored = |config: &Config| ignored(config, repository).iter().any(|path| is_within(folder, path));
        let mut given = range.paths.iter().filter_map(|path| repository.path_from_top(range.folder, path));
        let is_in_range = range.paths.is_empty() || given.any(|path| overlaps(&path));
        let holds_named = self.paths(repository).iter().any(|path| overlaps(path));
        is_in_range
            && (holds_named || (range.selectors.is_empty() && !(is_ignored(&self.base) && is_ignored(&self.new))))
    }

    pub fn batch(&self, history: &History<'_>, range: &Range<'_>) -> Result<Batch> {
        let mut batch = history.batch(&self.new, range)?;
        batch.notes.extend_from_slice(&self.notes);
        batch.readership = self.new.readership().chain(self.base.readership()).collect();
        let is_selected = |name: &str| {
            let selects = |config: &Config| {
                let mut named = config.datasets.iter().filter(|dataset| dataset.name == name);
                named.any(|dataset| range.selectors.iter().any(|selector| config.matches(dataset, selector)))
            };
            range.selectors.is_empty() || selects(&self.base) || selects(&self.new)
        };
        for dataset in self.base.datasets.iter().filter(|dataset| is_selected(&dataset.name)) {
            contract_change::add(&mut batch, history.repository, dataset, &self.new);
        }
        if !self.differ() {
            return Ok(batch);
        }
        batch.notes.push(
            "the settings or rules changed too, so each dataset was judged under both, and the graver counts".into(),
        );
        let under_base = history.changed_datasets(&self.base, &Range { selectors: &[], ..*range })?;
        for mut job in under_base.jobs {
            let is_merged = batch.jobs.iter().any(|other| is_within(&job.path, &other.path));
            let mut same_data = batch
                .jobs
                .iter_mut()
                .filter(|other| other.path == job.path && other.base_settings.is_none())
                .peekable();
            if same_data.peek().is_some() {
                same_data.for_each(|other| other.base_settings = Some(job.settings.clone()));
            } else if range.selectors.is_empty() || job.settings.name.as_deref().is_some_and(is_selected) || is_merged {
                job.notes.push("the new settings leave it out, so the base's were used".into());
                job.settings.contract = None;
                job.settings.consumers = Consumer::united(&[], &job.settings.consumers);
                batch.jobs.push(job);
            }
        }
        for skipped in under_base.skipped.into_iter().filter(|skipped| skipped.error && range.selectors.is_empty()) {
            if batch.skipped.iter().all(|other| other.path != skipped.path)
                && batch.jobs.iter().all(|job| job.path != skipped.path)
            {
                batch.skipped.push(skipped);
            }
        }
        history.add_repointed(&mut batch, [&self.base, &self.new], &is_selected);
        Ok(batch)
    }
}

fn is_a_bundled_name(file: &Path) -> bool {
    crate::Rules::BUNDLED.iter().any(|name| file == Path::new(name))
}

/// What the command line names is taken as it is on the disk, unless it is staged.
fn new_text(repository: &Repository, range: &Range<'_>, file: &Path) -> Result<String> {
    let is_named = [range.settings.config, range.settings.rules].contains(&Some(file));
    let is_draft = || {
        let is_staged =
            repository.path_from_top(Path::new("."), file).is_some_and(|path| repository.holds(Side::New, &path));
        !is_named && !is_staged && file.ends_with(FILE_NAME)
    };
    match range.to {
        Target::WorkingTree => read_text(file),
        Target::Revision(_) if is_named || range.settings.config.is_some() => read_text(file),
        Target::Staged if is_draft() => Err(no_such_file()),
        Target::Revision(_) | Target::Staged => text_at(repository, Side::New, file),
    }
}

fn no_such_file() -> Error {
    Error::new(ErrorKind::NotFound, "there is no such file")
}

/// A settings file as that side has it. One that git does not keep track of is read from the disk.
fn text_at(repository: &Repository, side: Side, file: &Path) -> Result<String> {
    let Some(path) = repository.path_from_top(Path::new("."), file) else { return read_text(file) };
    if repository.holds(side, &path) {
        return read_all(open_document(&repository.source(side, &path))?.0);
    }
    let is_ignored = repository.git.output(&["check-ignore", "--quiet", "--", &format!("./{path}")])?.is_ok();
    if is_ignored || (side == Side::New && !repository.holds(Side::Old, &path)) {
        return read_text(file);
    }
    Err(no_such_file())
}
