//! A git revision as a store: a file or folder as it was committed. Nothing is fetched or checked out.

use std::path::Path;

use super::blob::Blob;
use super::bookkeeping::is_bookkeeping;
use super::file_system::{open_part, real_path, with_slashes};
use super::git_command::{Git, no_repository};
use super::git_revision::{Node, Revision, joined};
use super::object::{Entry, Listing, Object, Wanted};
use crate::error::{Error, ErrorKind, Result};
use crate::text::quoted;

/// By the specification of Git LFS.
const LONGEST_LFS_POINTER: u64 = 1024;

/// `path` is taken from the working folder, or else from the top of the repository, as git does.
/// With a `repository`, it is taken from that one's top, and `revision` is an id.
pub(super) fn open(revision: &str, path: &str, repository: Option<&Git>) -> Result<Object> {
    let (checkout, from_top) = match repository {
        Some(git) => (Revision::read_by(git, revision), with_slashes(Path::new(path))),
        None => locate(revision, Path::new(path))?,
    };
    let mut node = checkout.find(&from_top)?;
    if node.is_none() && Path::new(path).is_relative() {
        node = checkout.find(&with_slashes(Path::new(path)))?;
    }
    match node {
        Some(folder) if folder.is_folder => Ok(Object::Folder(Box::new(Tree { checkout, folder }))),
        Some(file) => content(&file.git, &file.id).map(Object::File),
        None => {
            let cause = format!("{} is not in revision {}", quoted(path), quoted(revision));
            Err(Error::new(ErrorKind::NotFound, cause)
                .advise("check the path, and that the file was committed by then"))
        }
    }
}

/// The revision in the nearest repository around `path` that knows it, and the path from that one's top.
fn locate(revision: &str, path: &Path) -> Result<(Revision, String)> {
    // A link on the way may lead elsewhere in the revision than on the disk, so git runs above it if it can.
    let folders = || path.ancestors().skip(1);
    let mut starts: Vec<&Path> = folders().filter(|folder| folder.join(".git").exists()).collect();
    starts.extend([path].into_iter().filter(|top| top.join(".git").exists()));
    if path.is_relative() && !path.starts_with("..") {
        starts.push(Path::new(""));
    }
    starts.extend(folders().find(|folder| folder.is_dir()));

    let mut failure = None;
    for start in starts {
        let git = Git::at(start);
        let prefix = match git.output(&["rev-parse", "--show-prefix"])? {
            Ok(prefix) => prefix,
            Err(cause) => {
                failure = failure.or(Some(no_repository(cause)));
                continue;
            }
        };
        if let Some(tree) = git.resolve(&format!("{revision}^{{tree}}"))? {
            let top = real_path(&git.folder().join("../".repeat(prefix.matches('/').count())))?;
            let rest = with_slashes(path.strip_prefix(start).unwrap_or(path));
            return Ok((Revision::new(&top, &tree), joined(&prefix, &rest)));
        }
        failure = Some(unknown_revision(revision));
    }
    Err(failure.unwrap_or_else(|| unknown_revision(revision)))
}

fn unknown_revision(revision: &str) -> Error {
    Error::new(ErrorKind::NotFound, format_args!("git knows no revision {}", quoted(revision)))
        .advise("check the name; in a shallow clone, fetch it first (`git fetch --unshallow`)")
}

struct Tree {
    checkout: Revision,
    folder: Node,
}

impl Listing for Tree {
    fn list(&self, is_wanted: Wanted<'_>) -> Result<Vec<Entry>> {
        let files = self.checkout.files(&self.folder, &|path| Ok(is_wanted(path) && !is_bookkeeping(path)?))?;
        let mut entries = Vec::new();
        for (path, file) in files {
            let file = file?;
            entries.push(Entry { path, blob: content(&file.git, &file.id)? });
        }
        Ok(entries)
    }
}

/// The file with this id or, if that is a Git LFS pointer, the file that it stands for.
fn content(git: &Git, id: &str) -> Result<Blob> {
    let blob = git.copy_object(id)?;
    let Some(hash) = lfs_hash(&blob)? else { return Ok(blob) };
    let Some(objects) = git.lfs_folder()? else { return Ok(blob) };
    open_part(&objects.join(&hash[..2]).join(&hash[2..4]).join(&hash)).map_err(|_| {
        Error::new(ErrorKind::NotFound, "this is a Git LFS pointer whose content is not in this clone")
            .advise("fetch it with `git lfs fetch origin REVISION`")
    })
}

/// The SHA-256 that a Git LFS pointer names. `None` for any other file.
fn lfs_hash(blob: &Blob) -> Result<Option<String>> {
    if blob.len() > LONGEST_LFS_POINTER {
        return Ok(None);
    }
    let Ok(text) = String::from_utf8(blob.slice(0, blob.len())?) else { return Ok(None) };
    if !text.starts_with("version https://git-lfs") {
        return Ok(None);
    }
    let hash = text.lines().find_map(|line| line.strip_prefix("oid sha256:"));
    // It becomes part of a path, so nothing but a hash will do.
    let is_hash = |hash: &&str| hash.len() == 64 && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
    Ok(hash.filter(is_hash).map(str::to_owned))
}
