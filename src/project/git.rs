//! Finds the datasets that changed in git since the merge base, so that what the base branch did
//! meanwhile does not count against this one.

use super::batch::{Batch, Data, Skipped};
use super::config::Config;
use super::file_change::FileChange;
use super::history::History;
use super::recognise::{is_data_file, profile_names};
use super::repository::{Range, Repository};
use super::version_control::VersionControl;
use crate::error::{Error, ErrorKind, Result};
use crate::model::Side;
use crate::source::{Git, ReadOptions, real_path};
use crate::text::quoted;

const RENAME_NOTE: &str = "git sees a rename only if it is staged and half of the file is the same; \
    rename and rewrite in separate pull requests";

pub(crate) fn find<'a>(config: &'a Config, range: &Range<'_>) -> Result<Batch<'a>> {
    let top = Git::at(range.folder).output(&["rev-parse", "--show-toplevel"])?.map_err(crate::source::no_repository)?;
    let mut repository = Repository::open(real_path(top.as_ref())?, range)?;
    let [base, head] = [Side::Old, Side::New].map(|side| repository.commit(side).unwrap_or("HEAD"));
    let merge_base = repository.git.output(&["merge-base", base, head])?.map_err(|_| {
        Error::new(
            ErrorKind::NotFound,
            format_args!("git finds no commit that {} shares with this branch", quoted(range.from)),
        )
        .advise(repository.git.remedy_if_shallow().unwrap_or("name the branch that this one started from"))
    })?;
    repository.commits[0] = Some(merge_base);
    let mut changes = changes(&repository)?;
    changes.extend(with_edited_version(&repository, &changes));

    let version_control = InGit { repository: &repository };
    let history =
        History { repository: &repository, version_control: &version_control, changes: &changes, folders: &[] };
    let mut batch = history.batch(config, range)?;
    for data in changes.iter().filter_map(|change| change.latest()?.strip_suffix(".dvc")) {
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

/// The datasets of which only the sidecar changed. The edited version is held against them too.
fn with_edited_version(repository: &Repository, changes: &[FileChange]) -> Vec<FileChange> {
    let mut datasets = Vec::new();
    for change in changes.iter().filter(|change| change.old == change.new) {
        let Some(data) = change.latest().and_then(|path| path.strip_suffix(".version")) else { continue };
        let is_listed = changes.iter().any(|other| other.has_path(data));
        if !is_listed && repository.holds(Side::Old, data).unwrap_or(false) {
            datasets.push(FileChange::modified(data));
        }
    }
    datasets
}

fn changes(repository: &Repository) -> Result<Vec<FileChange>> {
    let run = |arguments: &[&str]| {
        repository
            .git
            .output(arguments)?
            .map_err(|cause| Error::new(ErrorKind::Io, format_args!("git could not list the changes ({cause})")))
    };
    let mut arguments = vec!["diff", "--name-status", "-z", "--find-renames", "--no-ext-diff", "--ignore-submodules"];
    arguments.extend(repository.commits.iter().flatten().map(String::as_str).chain(["--"]));
    let listing = run(&arguments)?;
    let mut fields = listing.split_terminator('\0');
    let mut changes = Vec::new();
    while let (Some(status), Some(path)) = (fields.next(), fields.next()) {
        changes.push(match status.as_bytes().first() {
            Some(b'A') => FileChange::added(path),
            Some(b'D') => FileChange::deleted(path),
            Some(b'R') => FileChange { old: Some(path.into()), new: fields.next().map(String::from) },
            _ => FileChange::modified(path),
        });
    }
    if repository.commit(Side::New).is_none() {
        for path in run(&["ls-files", "-z", "--others", "--exclude-standard"])?.split_terminator('\0') {
            // A file that was only taken out of the index is listed as deleted, and is still there.
            match changes.iter_mut().find(|change| change.new.is_none() && change.has_path(path)) {
                Some(change) => change.new = Some(path.into()),
                None => changes.push(FileChange::added(path)),
            }
        }
    }
    Ok(changes)
}

struct InGit<'a> {
    repository: &'a Repository,
}

impl VersionControl for InGit<'_> {
    fn holds(&self, side: Side, path: &str) -> Result<bool> {
        self.repository.holds(side, path)
    }

    fn watches(&self, path: &str) -> Result<bool> {
        if path.is_empty() || self.holds(Side::Old, path)? {
            return Ok(true);
        }
        if !self.holds(Side::New, path)? {
            return Ok(false);
        }
        let is_ignored = self.repository.git.output(&["check-ignore", "--quiet", "--", &format!("./{path}")])?.is_ok();
        Ok(!is_ignored)
    }

    /// The data itself cannot be out of date, so a profile stands in only where that is not at hand.
    fn data(&self, side: Side, path: &str, sheet: &str, notes: &mut Vec<String>) -> Result<Data> {
        let repository = self.repository;
        let source = repository.source(side, &format!("{path}{sheet}"));
        let Some(commit) = repository.commit(side).filter(|_| sheet.is_empty()) else { return Ok(Data::At(source)) };
        let has_profile = profile_names(path).iter().any(|profile| repository.holds(side, profile).unwrap_or(false));
        if !has_profile || crate::source::open(&source, &ReadOptions::default()).is_ok() {
            return Ok(Data::At(source));
        }
        let changed_since = |earlier: &str| {
            let same =
                repository.git.output(&["--literal-pathspecs", "diff", "--quiet", earlier, commit, "--", path])?;
            Ok(same.is_err())
        };
        Ok(repository.stand_in(side, path, notes, changed_since)?.unwrap_or(Data::At(source)))
    }
}
