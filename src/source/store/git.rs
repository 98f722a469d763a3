//! A file or folder at a revision, through the `git` program. Nothing is fetched.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::blob::Blob;
use crate::error::{Error, ErrorKind, Result};
use crate::source::folder::is_bookkeeping;
use crate::text::quoted;

pub(in crate::source) enum Object {
    File(Blob),
    Folder(Vec<(String, Blob)>),
}

/// `path` is taken from the working folder, or else from the top of the repository, as git does.
pub(in crate::source) fn read(revision: &str, path: &str) -> Result<Object> {
    let (git, relative) = Git::near(Path::new(path));
    git.output(&["rev-parse", "--git-dir"])?.map_err(no_repository)?;
    let resolve =
        |name: &str| Ok::<_, Error>(git.output(&["rev-parse", "--verify", "--quiet", "--end-of-options", name])?.ok());
    let tree = resolve(&format!("{revision}^{{tree}}"))?.ok_or_else(|| {
        Error::new(ErrorKind::NotFound, format_args!("git knows no revision {}", quoted(revision)))
            .advise("check the name; in a shallow clone, fetch it first (`git fetch --unshallow`)")
    })?;
    let from_top = || resolve(&format!("{tree}:{}", path.replace(std::path::MAIN_SEPARATOR, "/")));
    let id = resolve(&format!("{tree}:./{relative}"))?.map_or_else(from_top, |id| Ok(Some(id)))?.ok_or_else(|| {
        Error::new(ErrorKind::NotFound, format_args!("{} is not in revision {}", quoted(path), quoted(revision)))
            .advise("check the path, and that the file was committed by then")
    })?;
    let Ok(listing) = git.output(&["ls-tree", "-r", "-z", "--full-tree", &id])? else {
        let entry = git.output(&["ls-tree", &tree, "--", &format!("./{relative}")])?.unwrap_or_default();
        return refuse_link(&entry, path).and_then(|()| git.blob(&id)).map(Object::File);
    };
    let mut files = Vec::new();
    for (description, name) in listing.split('\0').filter_map(|entry| entry.split_once('\t')) {
        if let (Some((_, id)), false) = (description.split_once(" blob "), is_bookkeeping(name)?) {
            refuse_link(description, name)?;
            files.push((name.to_owned(), git.blob(id)?));
        }
    }
    Ok(Object::Folder(files))
}

/// What git stores of a symbolic link is the path that it points to.
fn refuse_link(entry: &str, path: &str) -> Result<()> {
    if entry.starts_with("120000 ") {
        return Err(Error::new(
            ErrorKind::Unsupported,
            format_args!("{} is a symbolic link in this revision", quoted(path)),
        )
        .advise("name the file that it points to"));
    }
    Ok(())
}

pub(crate) fn no_repository(cause: String) -> Error {
    Error::new(ErrorKind::NotFound, format_args!("git found no repository here ({cause})"))
        .advise("run it inside the repository")
}

pub(crate) struct Git {
    folder: PathBuf,
}

impl Git {
    pub fn at(folder: &Path) -> Self {
        Self { folder: Path::new(".").join(folder) }
    }

    pub fn remedy_if_shallow(&self) -> Option<&'static str> {
        let is_shallow = self.output(&["rev-parse", "--is-shallow-repository"]).ok()?.ok()? == "true";
        is_shallow.then_some("this clone is shallow: run `git fetch --unshallow`, or check out with fetch-depth: 0 (GitLab: GIT_DEPTH: 0)")
    }

    /// Runs in the nearest folder of `path` that exists, which may be in another repository.
    fn near(path: &Path) -> (Self, String) {
        let folder = path.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(Path::new(""));
        let relative =
            path.strip_prefix(folder).unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        (Self::at(folder), relative)
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.current_dir(&self.folder).args(arguments).env("GIT_NO_LAZY_FETCH", "1").stdin(Stdio::null());
        command
    }

    /// What git printed, or the first line of its complaint.
    pub fn output(&self, arguments: &[&str]) -> Result<Result<String, String>> {
        let output = self.command(arguments).output().map_err(not_installed)?;
        Ok(if output.status.success() {
            Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches(['\r', '\n']).to_owned())
        } else {
            Err(String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or_default().to_owned())
        })
    }

    fn blob(&self, id: &str) -> Result<Blob> {
        let mut child = self
            .command(&["cat-file", "blob", id])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .map_err(not_installed)?;
        let copied = child.stdout.take().map(Blob::copy_of);
        match (child.wait()?.success(), copied) {
            (_, Some(Err(error))) => Err(error),
            (true, Some(Ok(blob))) => self.through_lfs(blob),
            _ => Err(Error::new(ErrorKind::NotFound, "git does not have the content")
                .advise("in a partial clone, fetch it first")),
        }
    }

    /// The content that a Git LFS pointer stands for, if it is in the local store.
    fn through_lfs(&self, blob: Blob) -> Result<Blob> {
        const LONGEST_POINTER: u64 = 1024;
        let mut pointer = String::new();
        if blob.len() > LONGEST_POINTER
            || blob.reader()?.read_to_string(&mut pointer).is_err()
            || !pointer.starts_with("version https://git-lfs")
        {
            return Ok(blob);
        }
        let id = pointer
            .lines()
            .find_map(|line| line.strip_prefix("oid sha256:"))
            .filter(|id| id.len() == 64 && id.bytes().all(|byte| byte.is_ascii_hexdigit()));
        let (Some(id), Ok(store)) = (id, self.output(&["rev-parse", "--git-common-dir"])?) else { return Ok(blob) };
        Blob::open(&self.folder.join(store).join("lfs/objects").join(&id[..2]).join(&id[2..4]).join(id)).map_err(|_| {
            Error::new(ErrorKind::NotFound, "this is a Git LFS pointer whose content is not in this clone")
                .advise("fetch it with `git lfs fetch origin REVISION`")
        })
    }
}

fn not_installed(error: std::io::Error) -> Error {
    Error::new(ErrorKind::Io, format_args!("git could not be run ({error})")).advise("put git on the PATH")
}
