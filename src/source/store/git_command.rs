//! Runs the `git` program, and never lets it fetch or ask for input.

use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, OnceLock};
use std::{env, io};

use super::blob::Blob;
use super::git_objects::ObjectReader;
use crate::error::{Error, ErrorKind, Result};
use crate::progress::lock;

/// What git sets for a hook. They would make it take each folder that it runs in for the top of that repository.
const HOOK_VARIABLES: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"];

#[derive(Clone)]
pub(crate) struct Git {
    folder: PathBuf,
    /// The folder is where git keeps a repository whose files may be gone.
    is_storage: bool,
    /// Started for the first object, and shared by all clones.
    objects: Arc<Mutex<Option<ObjectReader>>>,
    /// Asked for once, since each part of a folder may be in Git LFS.
    lfs_folder: Arc<OnceLock<Result<Option<PathBuf>>>>,
}

impl Git {
    pub fn at(folder: &Path) -> Self {
        // An empty path is no folder to run in.
        let folder = Path::new(".").join(folder);
        Self { folder, is_storage: false, objects: Arc::default(), lfs_folder: Arc::default() }
    }

    pub(super) fn in_storage(folder: &Path) -> Self {
        Self { is_storage: true, ..Self::at(folder) }
    }

    pub fn folder(&self) -> &Path {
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
        printed_by(self.command(arguments))
    }

    /// The id of a tree that holds what is staged. In a hook, that may be in an index of its own.
    pub fn staged_tree(&self) -> Result<Result<String, String>> {
        let mut command = self.command(&["write-tree"]);
        if let Some(index) = env::var_os("GIT_INDEX_FILE") {
            command.env("GIT_INDEX_FILE", path::absolute(index)?);
        }
        printed_by(command)
    }

    /// The id of the object that `name` stands for, if there is one.
    pub fn resolve(&self, name: &str) -> Result<Option<String>> {
        let answer = self.output(&["rev-parse", "--verify", "--quiet", "--end-of-options", name])?;
        Ok(answer.ok())
    }

    /// A copy of the file or tree with this id, as git stores it.
    pub(super) fn copy_object(&self, id: &str) -> Result<Blob> {
        let mut idle = lock(&self.objects);
        let mut reader = match idle.take() {
            Some(reader) => reader,
            None => ObjectReader::start(self.command(&["cat-file", "--batch"])).map_err(not_installed)?,
        };
        let Some(object) = reader.read(id)? else {
            return Err(Error::new(ErrorKind::NotFound, "git does not have the content")
                .advise("in a partial clone, fetch it first"));
        };
        *idle = Some(reader);
        Ok(object)
    }

    /// Where Git LFS keeps the files that its pointers stand for. `None` if git does not tell.
    pub(super) fn lfs_folder(&self) -> Result<Option<PathBuf>> {
        let find = || {
            let Ok(git_folder) = self.output(&["rev-parse", "--git-common-dir"])? else { return Ok(None) };
            let storage = self.output(&["config", "--path", "lfs.storage"])?.unwrap_or_else(|_| "lfs".into());
            Ok(Some(self.folder.join(git_folder).join(storage).join("objects")))
        };
        self.lfs_folder.get_or_init(find).clone()
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        if self.is_storage {
            command.args(["--git-dir=.", "--work-tree=."]);
        }
        command.current_dir(&self.folder).args(arguments).env("GIT_NO_LAZY_FETCH", "1").stdin(Stdio::null());
        let is_in_a_checkout =
            self.folder.canonicalize().is_ok_and(|real| real.ancestors().any(|folder| folder.join(".git").exists()));
        for name in HOOK_VARIABLES {
            match env::var_os(name).and_then(|value| path::absolute(value).ok()) {
                // A repository that is kept apart from its files is known only by them.
                Some(value) if !is_in_a_checkout => command.env(name, value),
                _ => command.env_remove(name),
            };
        }
        command
    }
}

fn printed_by(mut command: Command) -> Result<Result<String, String>> {
    let output = command.output().map_err(not_installed)?;
    if output.status.success() {
        let printed = String::from_utf8_lossy(&output.stdout);
        Ok(Ok(printed.trim_end_matches(['\r', '\n']).to_owned()))
    } else {
        let complaint = String::from_utf8_lossy(&output.stderr);
        Ok(Err(complaint.lines().next().unwrap_or_default().to_owned()))
    }
}

pub(crate) fn no_repository(cause: String) -> Error {
    Error::new(ErrorKind::NotFound, format_args!("git found no repository here ({cause})"))
        .advise("run it inside the repository")
}

fn not_installed(error: io::Error) -> Error {
    Error::new(ErrorKind::Io, format_args!("git could not be run ({error})")).advise("put git on the PATH")
}
