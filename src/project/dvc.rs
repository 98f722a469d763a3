//! Finds the datasets that `dvc diff` reports, without taking data that was never pulled for deleted.
//! A version is fetched only if no profile stands in for it.

use std::path::Path;

use super::batch::{Batch, Data};
use super::dvc_command::{self, StoredVersion};
use super::file_change::FileChange;
use super::history::History;
use super::paths::is_within;
use super::repository::{Range, Repository, Target};
use super::two_settings::TwoSettings;
use super::version_control::{Sight, VersionControl};
use crate::error::{Error, ErrorKind, Result};
use crate::model::Side;
use crate::source::real_path;

/// The files in which DVC records what it tracks, as git's patterns.
const TRACKERS: [&str; 2] = ["*.dvc", "*dvc.lock"];

struct InDvc<'a> {
    repository: &'a Repository,
    /// The same, but ending in a commit: it has the data that was never pulled into the workspace.
    committed: &'a Repository,
    folders: Vec<FileChange>,
}

pub(crate) fn find(range: &Range<'_>) -> Result<Batch> {
    let folder = real_path(range.folder).map_err(|error| error.of(range.folder.display()))?;
    let top = folder.ancestors().find(|folder| folder.join(".dvc").is_dir()).ok_or_else(|| {
        Error::new(ErrorKind::NotFound, "this is no DVC repository")
            .of(range.folder.display())
            .advise("run it in one, or name one with --repo")
    })?;
    let repository = Repository::open(top.into(), range)?;
    let to = if range.to == Target::WorkingTree { Target::Revision("HEAD") } else { range.to };
    let committed = Repository::open(top.into(), &Range { to, ..*range })?;
    let settings = TwoSettings::load(&repository, range)?;
    let mut changes = dvc_command::diff(top, Side::BOTH.into_iter().filter_map(|side| committed.commit(side)))?;
    if range.to == Target::WorkingTree {
        changes = with_workspace(changes, &repository)?;
    }

    let mut folders = Vec::new();
    let mut files = Vec::new();
    for change in changes {
        if change.paths().any(|path| path.ends_with('/')) {
            folders.push(change.map_paths(|path| path.trim_end_matches('/').into()));
        } else {
            files.push(change);
        }
    }
    // A folder is listed with its files, if DVC knows them. If not, it is compared whole.
    let has_files = |folder: &str| files.iter().flat_map(FileChange::paths).any(|file| is_within(file, folder));
    let opaque: Vec<_> = folders.iter().filter(|change| !change.paths().any(has_files)).cloned().collect();
    let whole: Vec<_> = opaque.iter().flat_map(FileChange::paths).map(String::from).collect();
    files.extend(opaque);

    let version_control = InDvc { repository: &repository, committed: &committed, folders };
    let history =
        History { repository: &repository, version_control: &version_control, changes: &files, folders: &whole };
    settings.batch(&history, range)
}

/// `dvc diff` takes data that was never pulled for deleted. For what is absent, the last commit is
/// the better witness, unless the workspace no longer tracks it.
fn with_workspace(committed: Vec<FileChange>, repository: &Repository) -> Result<Vec<FileChange>> {
    let mut arguments = vec!["diff", "--name-only", "--relative", "-z", "HEAD", "--"];
    arguments.extend(TRACKERS);
    let listing = repository.git.output(&arguments)?.unwrap_or_default();
    let edited_trackers: Vec<_> = listing.split_terminator('\0').collect();
    let is_known_only_by_commit =
        |change: &FileChange| change.latest().is_some_and(|path| is_unpulled(&repository.top, path, &edited_trackers));

    let mut changes = dvc_command::diff(&repository.top, repository.commit(Side::Old))?;
    changes.retain(|change| !is_known_only_by_commit(change));
    changes.extend(committed.into_iter().filter(is_known_only_by_commit));
    Ok(changes)
}

/// Whether a path is absent only because it was never pulled.
fn is_unpulled(top: &Path, path: &str, edited_trackers: &[&str]) -> bool {
    let Some(absent) = Path::new(path).ancestors().take_while(|path| !top.join(path).exists()).last() else {
        return false;
    };
    // If a tracked folder around it is there, it was pulled with that and then deleted.
    for folder in absent.ancestors().skip(1) {
        let tracker = format!("{}.dvc", folder.to_string_lossy().trim_end_matches('/'));
        if top.join(tracker).is_file() {
            return false;
        }
    }
    // A `dvc.lock` may track anything.
    let tracks_it = |tracker: &&str| tracker.strip_suffix(".dvc").is_none_or(|data| is_within(path, data));
    !edited_trackers.iter().any(tracks_it)
}

impl InDvc<'_> {
    /// The workspace where it has the path.
    fn witness(&self, side: Side, path: &str) -> &Repository {
        if side == Side::New && self.repository.top.join(path).exists() { self.repository } else { self.committed }
    }
}

impl VersionControl for InDvc<'_> {
    fn holds(&self, side: Side, path: &str) -> Result<bool> {
        if let Some(folder) = self.folders.iter().find(|folder| folder.has_path(path)) {
            return Ok(folder.on(side) == Some(path));
        }
        match self.witness(side, path).commit(side) {
            Some(commit) => dvc_command::exists(&self.repository.top, commit, path),
            None => Ok(true),
        }
    }

    fn watches(&self, path: &str) -> Result<bool> {
        Ok(self.holds(Side::New, path)? || self.holds(Side::Old, path)?)
    }

    fn sight_of(&self, path: &str) -> Result<Sight> {
        let repository = self.repository;
        Ok(if repository.is_in_dvc(path) {
            Sight::Watched
        } else if repository.holds(Side::Old, path) || self.committed.holds(Side::New, path) {
            Sight::Elsewhere("it is in git; `datasemver git` compares it")
        } else if self.watches(path)? {
            Sight::Watched
        } else {
            Sight::Unseen
        })
    }

    fn reads_patterns(&self) -> bool {
        false
    }

    fn data(&self, side: Side, path: &str, sheet: &str, notes: &mut Vec<String>) -> Result<Data> {
        let name = format!("{path}{sheet}");
        let repository = self.witness(side, path);
        let Some(commit) = repository.commit(side) else { return Ok(Data::At(repository.source(side, &name))) };
        if sheet.is_empty() {
            let changed_since = |earlier: &str| changed_between(repository, earlier, commit, path);
            if let Some(profile) = repository.stand_in(side, path, notes, changed_since)? {
                return Ok(profile);
            }
        }
        Ok(Data::InDvc(StoredVersion {
            top: repository.top.clone(),
            commit: commit.into(),
            path: path.into(),
            sheet: sheet.into(),
            label: repository.label(side, &name),
        }))
    }
}

/// Git is asked first, since it answers much faster than DVC.
fn changed_between(repository: &Repository, earlier: &str, later: &str, path: &str) -> Result<bool> {
    let mut arguments = vec!["diff", "--quiet", earlier, later, "--"];
    arguments.extend(TRACKERS);
    let trackers_are_same = repository.git.output(&arguments)?.is_ok();
    if trackers_are_same {
        return Ok(false);
    }
    let changes = dvc_command::diff(&repository.top, [earlier, later])?;
    Ok(changes.iter().flat_map(FileChange::paths).any(|other| is_within(other, path) || is_within(path, other)))
}
