//! Finds the datasets that `dvc diff` reports, and fetches the versions that no profile stands in for.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Deserialize;

use super::config::is_within;
use super::history::{FileChange, Range, Store};
use super::repository::Repository;
use super::{Batch, Config, Data, Job, history};
use crate::error::{Error, ErrorKind, Result};
use crate::leftovers::Leftover;
use crate::model::Side;
use crate::source::{Source, real_path};

/// The files in which DVC records what it tracks, as git's patterns.
const TRACKERS: [&str; 2] = ["*.dvc", "*dvc.lock"];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Listing {
    added: Vec<Entry<String>>,
    deleted: Vec<Entry<String>>,
    modified: Vec<Entry<String>>,
    renamed: Vec<Entry<Moved>>,
}

#[derive(Deserialize)]
struct Entry<T> {
    path: T,
}

#[derive(Deserialize)]
struct Moved {
    old: String,
    new: String,
}

/// A version that DVC has in its cache or its remote.
pub(super) struct Stored {
    top: PathBuf,
    commit: String,
    path: String,
    sheet: String,
    label: String,
}

struct InDvc<'a> {
    repository: &'a Repository,
    /// The same, but ending in a commit: it has the data that was never pulled into the workspace.
    committed: &'a Repository,
    folders: Vec<FileChange>,
}

pub(crate) fn find<'a>(config: &'a Config, range: &Range<'_>) -> Result<Batch<'a>> {
    let folder = real_path(range.folder).map_err(|error| error.of(range.folder.display()))?;
    let top = folder.ancestors().find(|folder| folder.join(".dvc").is_dir()).ok_or_else(|| {
        Error::new(ErrorKind::NotFound, "this is no DVC repository")
            .of(range.folder.display())
            .advise("run it in one, or name one with --repo")
    })?;
    let repository = Repository::open(top.into(), range)?;
    let committed = Repository::open(top.into(), &Range { to: range.to.or(Some("HEAD")), ..*range })?;
    let mut changes = diff(top, committed.commits.iter().flatten())?;
    if range.to.is_none() {
        changes = with_workspace(changes, &repository)?;
    }

    // A folder is listed with its files, if DVC knows them. If not, it is compared whole.
    let (folders, mut files): (Vec<_>, Vec<_>) =
        changes.into_iter().partition(|change| change.iter().flatten().any(|path| path.ends_with('/')));
    let trimmed = |change: FileChange| change.map(|path| Some(path?.trim_end_matches('/').to_owned()));
    let folders: Vec<_> = folders.into_iter().map(trimmed).collect();
    let has_files = |folder: &String| files.iter().flatten().flatten().any(|file| is_within(file, folder));
    let opaque: Vec<_> = folders.iter().filter(|change| !change.iter().flatten().any(has_files)).cloned().collect();
    let whole: Vec<_> = opaque.iter().flatten().flatten().cloned().collect();
    files.extend(opaque);
    let store = InDvc { repository: &repository, committed: &committed, folders };
    history::collect(config, (&repository, &store), range, (&files, &whole))
}

/// Between two commits, or from one to the workspace.
fn diff(top: &Path, commits: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Vec<FileChange>> {
    let arguments = ["diff".into(), "--json".into()]
        .into_iter()
        .chain(commits.into_iter().map(|commit| commit.as_ref().to_owned()));
    let listing: Listing = serde_json::from_str(&dvc(top, arguments)?).map_err(|error| {
        Error::new(ErrorKind::Unsupported, format_args!("the answer of `dvc diff` is not understood ({error})"))
            .advise("use DVC 3")
    })?;
    let path = |path: &String| Some(path.replace(std::path::MAIN_SEPARATOR, "/"));
    let added = listing.added.iter().map(|entry| [None, path(&entry.path)]);
    let deleted = listing.deleted.iter().map(|entry| [path(&entry.path), None]);
    let modified = listing.modified.iter().map(|entry| [path(&entry.path), path(&entry.path)]);
    let renamed = listing.renamed.iter().map(|entry| [path(&entry.path.old), path(&entry.path.new)]);
    Ok(added.chain(deleted).chain(modified).chain(renamed).collect())
}

/// `dvc diff` takes data that was never pulled for deleted. For what is absent, the last commit is
/// the better witness, unless the workspace no longer tracks it.
fn with_workspace(committed: Vec<FileChange>, repository: &Repository) -> Result<Vec<FileChange>> {
    let edits = repository
        .git
        .output(&[&["diff", "--name-only", "--relative", "-z", "HEAD", "--"][..], &TRACKERS].concat())?
        .unwrap_or_default();
    let is_unpulled = |path: &String| {
        let Some(absent) = Path::new(path).ancestors().take_while(|path| !repository.top.join(path).exists()).last()
        else {
            return false;
        };
        let own_tracker = |folder: &Path| format!("{}.dvc", folder.to_string_lossy().trim_end_matches('/'));
        let is_part_of_pulled =
            absent.ancestors().skip(1).any(|folder| repository.top.join(own_tracker(folder)).is_file());
        let is_edited = |tracker: &str| tracker.strip_suffix(".dvc").is_none_or(|data| is_within(path, data));
        !is_part_of_pulled && !edits.split_terminator('\0').any(is_edited)
    };
    let is_known_only_by_commit =
        |change: &FileChange| change[1].as_ref().or(change[0].as_ref()).is_some_and(is_unpulled);
    let mut changes = diff(&repository.top, &repository.commits[0])?;
    changes.retain(|change| !is_known_only_by_commit(change));
    changes.extend(committed.into_iter().filter(is_known_only_by_commit));
    Ok(changes)
}

impl InDvc<'_> {
    /// The workspace where it has the path.
    fn witness(&self, side: Side, path: &str) -> &Repository {
        if side == Side::New && self.repository.top.join(path).exists() { self.repository } else { self.committed }
    }
}

impl Store for InDvc<'_> {
    fn holds(&self, side: Side, path: &str) -> Result<bool> {
        let listed = self.folders.iter().find(|change| change.iter().flatten().any(|folder| folder == path));
        Ok(match (listed, self.witness(side, path).commit(side)) {
            (Some(change), _) => change[side as usize].as_deref() == Some(path),
            (None, None) => true,
            (None, Some(commit)) => match dvc(&self.repository.top, ["list", "--rev", commit, "--", ".", path]) {
                Err(error)
                    if ["No such file", "does not exist"].iter().any(|words| error.to_string().contains(words)) =>
                {
                    false
                }
                listed => listed.map(|_| true)?,
            },
        })
    }

    fn watches(&self, path: &str) -> Result<bool> {
        Ok(self.holds(Side::New, path)? || self.holds(Side::Old, path)?)
    }

    fn data(&self, job: &mut Job<'_>, side: Side, (path, sheet): (&str, &str)) -> Result<Data> {
        let (named, repository) = (format!("{path}{sheet}"), self.witness(side, path));
        let Some(commit) = repository.commit(side) else { return Ok(Data::At(repository.source(side, &named))) };
        let changed_since = |earlier: &str| {
            let is_tracked_alike =
                repository.git.output(&[&["diff", "--quiet", earlier, commit, "--"][..], &TRACKERS].concat())?.is_ok();
            let touches = |other: &String| is_within(other, path) || is_within(path, other);
            Ok(!is_tracked_alike && diff(&repository.top, [earlier, commit])?.iter().flatten().flatten().any(touches))
        };
        let stand_in = if sheet.is_empty() { repository.stand_in(job, side, path, changed_since)? } else { None };
        Ok(stand_in.unwrap_or_else(|| {
            let (top, label) = (repository.top.clone(), repository.label(side, &named));
            Data::InDvc(Stored { top, commit: commit.into(), path: path.into(), sheet: sheet.into(), label })
        }))
    }
}

impl Stored {
    /// A copy, which lasts as long as the folder that comes with it.
    pub fn fetch(&self) -> Result<(Source, Leftover)> {
        let folder = Leftover::private_folder()?;
        let copy = folder.path().join(self.path.rsplit('/').next().unwrap_or_default());
        let mut arguments = ["get", "--rev", &self.commit, "--out"].map(OsStr::new).to_vec();
        arguments.extend([copy.as_os_str(), "--".as_ref(), ".".as_ref(), self.path.as_ref()]);
        dvc(&self.top, arguments).map_err(|error| {
            error
                .of(&self.label)
                .advise("`dvc push` that version, or commit a profile beside the data with `datasemver profile`")
        })?;
        Ok((Source::new(format!("{}{}", copy.display(), self.sheet)).shown_as(&self.label), folder))
    }
}

fn dvc(folder: &Path, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<String> {
    let mut command = Command::new("dvc");
    // Left alone, DVC reports its use and asks for updates over the network.
    command.args(arguments).current_dir(folder).env("DVC_NO_ANALYTICS", "1").env("CI", "1").stdin(Stdio::null());
    let output = command.output().map_err(|error| {
        Error::new(ErrorKind::Io, format_args!("dvc could not be run ({error})")).advise("put DVC 3 on the PATH")
    })?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    let cause = complaint.lines().find_map(|line| line.strip_prefix("ERROR: ")).or(complaint.lines().next());
    Err(Error::new(ErrorKind::Io, format_args!("dvc failed ({})", cause.unwrap_or("it gave no reason"))))
}
