//! Finds the datasets that `dvc diff` reports, and fetches the versions that no profile stands in for.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Deserialize;

use super::config::{is_within, split_sheet};
use super::history::{self, FileChange, Range, Store};
use super::repository::Repository;
use super::{Batch, Config, Data, Job, Skipped};
use crate::engine::Side;
use crate::error::{Error, ErrorKind, Result};
use crate::leftovers::Leftover;
use crate::source::{Source, real_path};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Listing {
    added: Vec<Entry<String>>,
    deleted: Vec<Entry<String>>,
    modified: Vec<Entry<String>>,
    renamed: Vec<Entry<Moved>>,
    #[serde(rename = "not in cache")]
    not_in_cache: Vec<Entry<String>>,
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
    changes: Vec<FileChange>,
}

pub(crate) fn find<'a>(config: &'a Config, range: &Range<'_>) -> Result<Batch<'a>> {
    let folder = real_path(range.folder).map_err(|error| error.of(range.folder.display()))?;
    let top = folder.ancestors().find(|folder| folder.join(".dvc").is_dir()).ok_or_else(|| {
        Error::new(ErrorKind::NotFound, "this is no DVC repository")
            .of(range.folder.display())
            .advise("run it in one, or name one with --repo")
    })?;
    let repository = Repository::open(top.into(), range)?;
    let arguments = ["diff", "--json"].into_iter().chain(repository.commits.iter().flatten().map(String::as_str));
    let listing: Listing = serde_json::from_str(&dvc(top, arguments)?).map_err(|error| {
        Error::new(ErrorKind::Unsupported, format_args!("the answer of `dvc diff` is not understood ({error})"))
            .advise("use DVC 3")
    })?;

    let slashed = |path: String| Some(path.replace(std::path::MAIN_SEPARATOR, "/"));
    let mut changes: Vec<FileChange> = Vec::new();
    changes.extend(listing.added.into_iter().map(|entry| [None, slashed(entry.path)]));
    changes.extend(listing.deleted.into_iter().map(|entry| [slashed(entry.path), None]));
    changes.extend(listing.modified.into_iter().map(|entry| [slashed(entry.path.clone()), slashed(entry.path)]));
    changes.extend(listing.renamed.into_iter().map(|entry| [slashed(entry.path.old), slashed(entry.path.new)]));
    let absent = listing.not_in_cache.into_iter().map(|entry| slashed(entry.path));
    let absent: Vec<_> = absent.filter(|path| !changes.iter().any(|change| change.contains(path))).collect();
    changes.extend(absent.into_iter().map(|path| [path.clone(), path]));
    // A folder is listed with its files, if DVC knows them. If not, it is compared whole.
    let is_folder = |path: &String| path.ends_with('/');
    let (folders, mut files): (Vec<_>, Vec<_>) =
        changes.into_iter().partition(|change| change.iter().flatten().any(is_folder));
    let trimmed = |change: FileChange| change.map(|path| Some(path?.trim_end_matches('/').to_owned()));
    let folders: Vec<_> = folders.into_iter().map(trimmed).collect();
    let is_opaque = |change: &&FileChange| {
        !change.iter().flatten().any(|folder| files.iter().flatten().flatten().any(|file| is_within(file, folder)))
    };
    let opaque: Vec<_> = folders.iter().filter(is_opaque).cloned().collect();
    let whole: Vec<_> = opaque.iter().flatten().flatten().cloned().collect();
    files.extend(opaque);

    let store = InDvc { repository: &repository, changes: folders };
    let mut batch = history::collect(config, (&repository, &store), range, (files, &whole))?;
    set_aside_unpulled(&mut batch, &repository)?;
    Ok(batch)
}

/// `dvc diff` takes data that was never pulled for deleted. Its `.dvc` file tells whether it changed.
fn set_aside_unpulled(batch: &mut Batch<'_>, repository: &Repository) -> Result<()> {
    let [Some(base), None] = &repository.commits else { return Ok(()) };
    let tracker = |path: &Path| {
        let tracker = format!("{}.dvc", path.display());
        (repository.top.join(&tracker).is_file() && !repository.top.join(path).exists()).then_some(tracker)
    };
    for job in std::mem::take(&mut batch.jobs) {
        let Some(tracker) = Path::new(split_sheet(&job.path).0).ancestors().find_map(tracker) else {
            batch.jobs.push(job);
            continue;
        };
        if repository.git.output(&["--literal-pathspecs", "diff", "--quiet", base, "--", &tracker])?.is_err() {
            let error = Error::new(ErrorKind::NotFound, "it changed, but is not in the workspace")
                .advise("run `dvc pull`, or compare commits with --to HEAD");
            batch.skipped.push(Skipped::failure(&job.path, &error));
        }
    }
    Ok(())
}

impl Store for InDvc<'_> {
    fn holds(&self, side: Side, path: &str) -> Result<bool> {
        let listed = self.changes.iter().find(|change| change.iter().flatten().any(|folder| folder == path));
        Ok(match (listed, self.repository.commit(side)) {
            (Some(change), _) => change[side as usize].as_deref() == Some(path),
            (None, None) => self.repository.top.join(path).exists(),
            (None, Some(commit)) => match dvc(&self.repository.top, ["list", "--rev", commit, "--", ".", path]) {
                Err(error)
                    if error.to_string().contains("No such file") || error.to_string().contains("does not exist") =>
                {
                    false
                }
                listed => listed.map(|_| true)?,
            },
        })
    }

    fn data(&self, job: &mut Job<'_>, side: Side, (path, sheet): (&str, &str)) -> Result<Data> {
        let named = format!("{path}{sheet}");
        let Some(commit) = self.repository.commit(side) else {
            return Ok(Data::At(self.repository.source(side, &named)));
        };
        let stored = || Stored {
            top: self.repository.top.clone(),
            commit: commit.into(),
            path: path.into(),
            sheet: sheet.into(),
            label: self.repository.label(side, &named),
        };
        Ok(self
            .repository
            .stand_in(job, side, (path, sheet), &format!("{path}.dvc"))?
            .unwrap_or_else(|| Data::InDvc(stored())))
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
