//! Finds the datasets that changed in git since a merge base.

use super::history::{self, FileChange, Range, Store};
use super::repository::Repository;
use super::{Batch, Config, Data, Job};
use crate::engine::Side;
use crate::error::{Error, ErrorKind, Result};
use crate::source::{Git, real_path};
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
    history::collect(config, (&repository, &InGit(&repository)), range, (changes(&repository)?, &[]))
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

    fn data(&self, job: &mut Job<'_>, side: Side, (path, sheet): (&str, &str)) -> Result<Data> {
        // A key needs rows, and git has them at hand.
        let needs_rows = job.dataset.is_some_and(|dataset| dataset.rows.are_wanted());
        let stand_in =
            if side == Side::Old && !needs_rows { self.0.stand_in(job, side, (path, sheet), path)? } else { None };
        Ok(stand_in.unwrap_or_else(|| Data::At(self.0.source(side, &format!("{path}{sheet}")))))
    }
}
