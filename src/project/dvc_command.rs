//! Runs the `dvc` program and reads its answers. Nothing here changes the workspace.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Deserialize;

use super::file_change::FileChange;
use crate::error::{Error, ErrorKind, Result};
use crate::leftovers::Leftover;
use crate::source::{Source, with_slashes};

/// The answer of `dvc diff --json`.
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

/// Between two commits, or from one to the workspace. A folder's path ends in `/`.
pub(super) fn diff<'a>(top: &Path, commits: impl IntoIterator<Item = &'a str>) -> Result<Vec<FileChange>> {
    let answer = run(top, ["diff", "--json"].into_iter().chain(commits))?;
    let listing: Listing = serde_json::from_str(&answer).map_err(|error| {
        Error::new(ErrorKind::Unsupported, format_args!("the answer of `dvc diff` is not understood ({error})"))
            .advise("use DVC 3")
    })?;
    let mut changes = Vec::new();
    changes.extend(listing.added.iter().map(|entry| FileChange::added(&entry.path)));
    changes.extend(listing.deleted.iter().map(|entry| FileChange::deleted(&entry.path)));
    changes.extend(listing.modified.iter().map(|entry| FileChange::modified(&entry.path)));
    changes.extend(listing.renamed.iter().map(|entry| FileChange::renamed(&entry.path.old, &entry.path.new)));
    Ok(changes.iter().map(|change| change.map_paths(|path| with_slashes(Path::new(path)))).collect())
}

/// Whether a commit has the path. DVC tells absence from failure only by its words.
pub(super) fn exists(top: &Path, commit: &str, path: &str) -> Result<bool> {
    let Err(error) = run(top, ["list", "--rev", commit, "--", ".", path]) else { return Ok(true) };
    let message = error.to_string();
    if message.contains("No such file") || message.contains("does not exist") {
        return Ok(false);
    }
    Err(error)
}

/// A version that DVC has in its cache or its remote.
pub(super) struct StoredVersion {
    pub top: PathBuf,
    pub commit: String,
    pub path: String,
    /// `#Sheet`, or empty.
    pub sheet: String,
    /// Its name in reports.
    pub label: String,
}

impl StoredVersion {
    /// A copy, which lasts as long as the folder that comes with it.
    pub fn fetch(&self) -> Result<(Source, Leftover)> {
        let folder = Leftover::private_folder()?;
        let copy = folder.path().join(self.path.rsplit('/').next().unwrap_or_default());
        let mut arguments = ["get", "--rev", &self.commit, "--out"].map(OsStr::new).to_vec();
        arguments.extend([copy.as_os_str(), "--".as_ref(), ".".as_ref(), self.path.as_ref()]);
        run(&self.top, arguments).map_err(|error| {
            error
                .of(&self.label)
                .advise("`dvc push` that version, or commit a profile beside the data with `datasemver profile`")
        })?;
        Ok((Source::new(format!("{}{}", copy.display(), self.sheet)).shown_as(&self.label), folder))
    }
}

fn run(folder: &Path, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<String> {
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
