//! Finds the datasets that changed in git since a merge base.

use super::history::{FileChange, Range, Store};
use super::recognise::{is_data_file, profile_names};
use super::repository::Repository;
use super::{Batch, Config, Data, Job, Skipped, history};
use crate::error::{Error, ErrorKind, Result};
use crate::model::Side;
use crate::source::{Git, ReadOptions, real_path};
use crate::text::quoted;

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
    // A version that is edited on its own is held against its dataset too.
    let edited =
        changes.iter().filter(|[old, new]| old == new).filter_map(|[old, _]| old.as_ref()?.strip_suffix(".version"));
    let is_unlisted = |data: &&str| !changes.iter().flatten().flatten().any(|path| path == data);
    let versioned: Vec<_> = edited
        .filter(is_unlisted)
        .filter(|data| repository.holds(Side::Old, data).unwrap_or(false))
        .map(String::from)
        .collect();
    changes.extend(versioned.into_iter().map(|data| [Some(data.clone()), Some(data)]));

    let mut batch = history::collect(config, (&repository, &InGit(&repository)), range, (&changes, &[]))?;
    let in_dvc = changes.iter().filter_map(|[old, new]| new.as_ref().or(old.as_ref())?.strip_suffix(".dvc"));
    batch.skipped.extend(in_dvc.filter(|data| is_data_file(data) || !data.contains('.')).map(|data| Skipped {
        path: data.into(),
        reason: "it changed in DVC; `datasemver dvc` compares it".into(),
        error: false,
    }));
    let has_only = |side: usize| batch.jobs.iter().any(|job| job.data[1 - side].is_none());
    if has_only(0) && has_only(1) {
        batch.notes.push("git sees a rename only if it is staged and half of the file is the same; rename and rewrite in separate pull requests".into());
    }
    Ok(batch)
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
    let (mut fields, mut changes) = (listing.split_terminator('\0').map(String::from), Vec::new());
    while let (Some(status), path @ Some(_)) = (fields.next(), fields.next()) {
        changes.push(match status.as_bytes().first() {
            Some(b'A') => [None, path],
            Some(b'D') => [path, None],
            Some(b'R') => [path, fields.next()],
            _ => [path.clone(), path],
        });
    }
    if repository.commit(Side::New).is_none() {
        for path in run(&["ls-files", "-z", "--others", "--exclude-standard"])?.split_terminator('\0') {
            match changes.iter_mut().find(|[old, new]| old.as_deref() == Some(path) && new.is_none()) {
                Some(untracked_now) => untracked_now[1] = Some(path.into()),
                None => changes.push([None, Some(path.into())]),
            }
        }
    }
    Ok(changes)
}

struct InGit<'a>(&'a Repository);

impl Store for InGit<'_> {
    fn holds(&self, side: Side, path: &str) -> Result<bool> {
        self.0.holds(side, path)
    }

    fn watches(&self, path: &str) -> Result<bool> {
        let is_ignored =
            || Ok::<_, Error>(self.0.git.output(&["check-ignore", "--quiet", "--", &format!("./{path}")])?.is_ok());
        Ok(path.is_empty() || self.holds(Side::Old, path)? || (self.holds(Side::New, path)? && !is_ignored()?))
    }

    /// The data itself cannot be out of date, so a profile stands in only where that is not at hand.
    fn data(&self, job: &mut Job<'_>, side: Side, (path, sheet): (&str, &str)) -> Result<Data> {
        let Self(repository) = self;
        let source = repository.source(side, &format!("{path}{sheet}"));
        let Some(commit) = repository.commit(side).filter(|_| sheet.is_empty()) else { return Ok(Data::At(source)) };
        let has_profile = profile_names(path).iter().any(|profile| repository.holds(side, profile).unwrap_or(false));
        if !has_profile || crate::source::open(&source, &ReadOptions::default()).is_ok() {
            return Ok(Data::At(source));
        }
        let changed_since = |earlier: &str| {
            Ok(repository
                .git
                .output(&["--literal-pathspecs", "diff", "--quiet", earlier, commit, "--", path])?
                .is_err())
        };
        Ok(repository.stand_in(job, side, path, changed_since)?.unwrap_or(Data::At(source)))
    }
}
