//! Finds the datasets that changed in git since the merge base, so that what the base branch did
//! meanwhile does not count against this one.

use std::collections::BTreeSet;

use super::batch::{Batch, Data, Skipped};
use super::file_change::FileChange;
use super::git_changes::{self, Changes};
use super::history::History;
use super::paths::is_within;
use super::recognise::{covers, is_data_file, profile_names};
use super::repository::{Range, Repository};
use super::two_settings::TwoSettings;
use super::version_control::{Sight, VersionControl};
use crate::error::{Error, ErrorKind, Result};
use crate::model::Side;
use crate::source::{ACCEPTANCES_SUFFIX, Git, ReadOptions, real_path};
use crate::text::quoted;

const RENAME_NOTE: &str = "git sees a rename only if it is staged and half of the file is the same; \
    rename and rewrite in separate pull requests";

/// The commit that holds the earlier versions.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Start {
    MergeBase,
    /// The one that was named, as after a forced push, which may share no history with what it replaced.
    Base,
}

pub(crate) fn find(range: &Range<'_>, start: Start) -> Result<Batch> {
    let top = Git::at(range.folder).output(&["rev-parse", "--show-toplevel"])?.map_err(crate::source::no_repository)?;
    let mut repository = Repository::open(real_path(top.as_ref())?, range)?;
    if start == Start::MergeBase {
        start_from_merge_base(&mut repository, range)?;
    }
    let settings = TwoSettings::load(&repository, range)?;
    let mut changes = git_changes::list(&repository)?;
    changes.extend(with_edited_sidecar(&repository, &changes.files));
    add_named(&mut changes, &repository, &settings, range);

    let version_control = InGit { repository: &repository, changes: &changes.files };
    let history =
        History { repository: &repository, version_control: &version_control, changes: &changes.files, folders: &[] };
    let mut batch = settings.batch(&history, range)?;
    for unseen in changes.unseen {
        if settings.concerns(&history, range, &unseen.path) {
            batch.skipped.push(unseen);
        }
    }
    for data in changes.files.iter().filter_map(|change| change.latest()?.strip_suffix(".dvc")) {
        if is_data_file(data) || !data.contains('.') {
            batch.skipped.push(Skipped::on_purpose(data, "it changed in DVC; `datasemver dvc` compares it".into()));
        }
    }
    let one_came = batch.jobs.iter().any(|job| job.old.data.is_none());
    let one_went = batch.jobs.iter().any(|job| job.new.data.is_none());
    if one_came && one_went {
        batch.notes.push(RENAME_NOTE.into());
    }
    Ok(batch)
}

fn start_from_merge_base(repository: &mut Repository, range: &Range<'_>) -> Result<()> {
    if repository.is_staged && range.from == "HEAD" {
        return Ok(());
    }
    let base = repository.commit(Side::Old).unwrap_or("HEAD");
    let head = repository.commit(Side::New).filter(|_| !repository.is_staged);
    let mut arguments = vec!["merge-base", base, head.unwrap_or("HEAD")];
    // The next commit concludes a merge, so it will have this parent too.
    if head.is_none() && repository.git.resolve("MERGE_HEAD")?.is_some() {
        arguments.push("MERGE_HEAD");
    }
    let merge_base = repository.git.output(&arguments)?.map_err(|_| {
        let cause = format!("git finds no commit that {} shares with this branch", quoted(range.from));
        let hint = repository.git.remedy_if_shallow().unwrap_or("name the branch that this one started from");
        Error::new(ErrorKind::NotFound, cause).advise(hint)
    })?;
    repository.start_from(merge_base);
    Ok(())
}

/// The datasets of which only a sidecar changed. An edited version is held against them too, and an acceptance is listed.
fn with_edited_sidecar(repository: &Repository, changes: &[FileChange]) -> Vec<FileChange> {
    let edited = changes.iter().filter(|change| change.new.is_some() && change.old == change.new);
    let with_version = edited.filter_map(|change| change.latest()?.strip_suffix(".version"));
    let with_acceptances = changes.iter().filter_map(|change| change.new.as_ref()?.strip_suffix(ACCEPTANCES_SUFFIX));
    let datasets: BTreeSet<&str> = with_version.chain(with_acceptances).collect();
    datasets.into_iter().filter(|data| repository.holds(Side::Old, data)).map(FileChange::modified).collect()
}

/// A dataset that is named is followed file by file, whatever git says of it. One behind a link that leads
/// nowhere is taken for changed, so that opening it tells why.
fn add_named(changes: &mut Changes, repository: &Repository, settings: &TwoSettings, range: &Range<'_>) {
    let given = range
        .paths
        .iter()
        .filter_map(|path| repository.path_from_top(range.folder, path))
        .filter(|path| is_data_file(path));
    for path in settings.paths(repository).into_iter().chain(given) {
        if repository.holds(Side::Old, &path) {
            match changes.behind(repository, &path) {
                Ok(found) => changes.extend(found),
                Err(error) if error.kind() == ErrorKind::Unsupported => {
                    changes.extend(vec![FileChange::modified(&path)])
                }
                // A submodule that is not at hand is proven unchanged by its commit, or is reported already.
                Err(_) => {}
            }
        }
    }
}

struct InGit<'a> {
    repository: &'a Repository,
    changes: &'a [FileChange],
}

impl VersionControl for InGit<'_> {
    fn holds(&self, side: Side, path: &str) -> Result<bool> {
        Ok(self.repository.holds(side, path))
    }

    fn watches(&self, path: &str) -> Result<bool> {
        // The disk would find a name in the wrong case, or an ignored file. What is new to git is among the changes.
        let is_new =
            self.changes.iter().flat_map(FileChange::paths).any(|file| covers(path, file) || is_within(path, file));
        Ok(path.is_empty()
            || self.repository.holds(Side::Old, path)
            || (is_new && self.repository.holds(Side::New, path)))
    }

    fn sight_of(&self, path: &str) -> Result<Sight> {
        let has_profile = |profile: &String| self.watches(profile).unwrap_or(false);
        Ok(if self.watches(path)? || profile_names(path).iter().any(has_profile) {
            Sight::Watched
        } else if self.repository.is_in_dvc(path) {
            Sight::Elsewhere("it is in DVC; `datasemver dvc` compares it")
        } else {
            Sight::Unseen
        })
    }

    fn reads_patterns(&self) -> bool {
        true
    }

    /// The data itself cannot be out of date, so a profile stands in only where that is not at hand.
    fn data(&self, side: Side, path: &str, sheet: &str, notes: &mut Vec<String>) -> Result<Data> {
        let repository = self.repository;
        let source = repository.source(side, &format!("{path}{sheet}"));
        let Some(commit) = repository.commit(side).filter(|_| sheet.is_empty()) else { return Ok(Data::At(source)) };
        let has_profile = profile_names(path).iter().any(|profile| repository.holds(side, profile));
        if !has_profile || crate::source::open(&source, &ReadOptions::default()).is_ok() {
            return Ok(Data::At(source));
        }
        let changed_since = |earlier: &str| {
            // Git knows a file by its real path, and what lies in a submodule by the submodule's.
            let files = repository.files(side, path).unwrap_or_default();
            let changed = repository.git.output(&["diff", "--name-only", "--no-renames", "-z", earlier, commit])?;
            let Ok(changed) = changed else { return Ok(true) };
            let touches = |file: &str| {
                covers(path, file) || is_within(path, file) || files.values().any(|real| is_within(real, file))
            };
            Ok(changed.split_terminator('\0').any(touches))
        };
        Ok(repository.stand_in(side, path, notes, changed_since)?.unwrap_or(Data::At(source)))
    }
}
