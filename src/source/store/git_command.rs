//! Runs the `git` program, and never lets it fetch or ask for input.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::blob::Blob;
use crate::error::{Error, ErrorKind, Result};

pub(crate) struct Git {
    folder: PathBuf,
}

impl Git {
    pub fn at(folder: &Path) -> Self {
        // An empty path is no folder to run in.
        Self { folder: Path::new(".").join(folder) }
    }

    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn remedy_if_shallow(&self) -> Option<&'static str> {
        match self.output(&["rev-parse", "--is-shallow-repository"]) {
            Ok(Ok(answer)) if answer == "true" => Some(
                "this clone is shallow: run `git fetch --unshallow`, or check out with fetch-depth: 0 (GitLab: GIT_DEPTH: 0)",
            ),
            _ => None,
        }
    }

    /// What git printed, or the first line of its complaint. The outer error means that it could not be run.
    pub fn output(&self, arguments: &[&str]) -> Result<Result<String, String>> {
        let output = self.command(arguments).output().map_err(not_installed)?;
        if output.status.success() {
            let printed = String::from_utf8_lossy(&output.stdout);
            Ok(Ok(printed.trim_end_matches(['\r', '\n']).to_owned()))
        } else {
            let complaint = String::from_utf8_lossy(&output.stderr);
            Ok(Err(complaint.lines().next().unwrap_or_default().to_owned()))
        }
    }

    /// The id of the object that `name` stands for, if there is one.
    pub(super) fn resolve(&self, name: &str) -> Result<Option<String>> {
        let answer = self.output(&["rev-parse", "--verify", "--quiet", "--end-of-options", name])?;
        Ok(answer.ok())
    }

    /// A copy of the file with this id, as git stores it.
    pub(super) fn copy_blob(&self, id: &str) -> Result<Blob> {
        let mut command = self.command(&["cat-file", "blob", id]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().map_err(not_installed)?;
        let copied = child.stdout.take().map(Blob::copy_of);
        // Waited for even if the copy failed, so that no process is left behind.
        let status = child.wait()?;
        match copied.transpose()? {
            Some(blob) if status.success() => Ok(blob),
            _ => Err(Error::new(ErrorKind::NotFound, "git does not have the content")
                .advise("in a partial clone, fetch it first")),
        }
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.current_dir(&self.folder).args(arguments).env("GIT_NO_LAZY_FETCH", "1").stdin(Stdio::null());
        command
    }
}

pub(crate) fn no_repository(cause: String) -> Error {
    Error::new(ErrorKind::NotFound, format_args!("git found no repository here ({cause})"))
        .advise("run it inside the repository")
}

fn not_installed(error: io::Error) -> Error {
    Error::new(ErrorKind::Io, format_args!("git could not be run ({error})")).advise("put git on the PATH")
}
