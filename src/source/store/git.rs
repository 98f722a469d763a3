//! A git revision as a store: a file or folder as it was committed. Nothing is fetched or checked out.

use std::path::Path;

use super::blob::Blob;
use super::bookkeeping::is_bookkeeping;
use super::file_system::{open_part, with_slashes};
use super::git_command::{Git, no_repository};
use super::object::{Entry, Listing, Object};
use crate::error::{Error, ErrorKind, Result};
use crate::text::quoted;

/// How `git ls-tree` starts the line of a symbolic link.
const LINK_MODE: &str = "120000 ";
/// By the specification of Git LFS.
const LONGEST_LFS_POINTER: u64 = 1024;

/// `path` is taken from the working folder, or else from the top of the repository, as git does.
pub(super) fn open(revision: &str, path: &str) -> Result<Object> {
    let (git, relative) = git_near(Path::new(path));
    git.output(&["rev-parse", "--git-dir"])?.map_err(no_repository)?;
    let Some(tree) = git.resolve(&format!("{revision}^{{tree}}"))? else {
        return Err(Error::new(ErrorKind::NotFound, format_args!("git knows no revision {}", quoted(revision)))
            .advise("check the name; in a shallow clone, fetch it first (`git fetch --unshallow`)"));
    };
    let mut id = git.resolve(&format!("{tree}:./{relative}"))?;
    if id.is_none() {
        id = git.resolve(&format!("{tree}:{}", with_slashes(Path::new(path))))?;
    }
    let Some(id) = id else {
        let cause = format!("{} is not in revision {}", quoted(path), quoted(revision));
        return Err(
            Error::new(ErrorKind::NotFound, cause).advise("check the path, and that the file was committed by then")
        );
    };
    // Only a folder can be listed.
    if let Ok(lines) = git.output(&["ls-tree", "-r", "-z", "--full-tree", &id])? {
        return Ok(Object::Folder(Box::new(Tree { git, lines })));
    }
    let line = git.output(&["ls-tree", &tree, "--", &format!("./{relative}")])?.unwrap_or_default();
    refuse_link(&line, path)?;
    content(&git, &id).map(Object::File)
}

/// Git in the nearest folder of `path` that exists, which may be in another repository, and the path from there.
fn git_near(path: &Path) -> (Git, String) {
    let folder = path.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(Path::new(""));
    let relative = path.strip_prefix(folder).unwrap_or(path);
    (Git::at(folder), with_slashes(relative))
}

struct Tree {
    git: Git,
    /// `MODE TYPE ID`, a tab and a path, with a NUL after each.
    lines: String,
}

impl Listing for Tree {
    fn list(&self) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for line in self.lines.split('\0') {
            let Some((description, path)) = line.split_once('\t') else { continue };
            if is_bookkeeping(path)? {
                continue;
            }
            // What is no blob is a submodule.
            let Some((_mode, id)) = description.split_once(" blob ") else { continue };
            refuse_link(line, path)?;
            entries.push(Entry { path: path.to_owned(), blob: content(&self.git, id)? });
        }
        Ok(entries)
    }
}

/// What git stores of a symbolic link is the path that it points to.
fn refuse_link(line: &str, path: &str) -> Result<()> {
    if line.starts_with(LINK_MODE) {
        let cause = format!("{} is a symbolic link in this revision", quoted(path));
        return Err(Error::new(ErrorKind::Unsupported, cause).advise("name the file that it points to"));
    }
    Ok(())
}

/// The file with this id or, if that is a Git LFS pointer, the file that it stands for.
fn content(git: &Git, id: &str) -> Result<Blob> {
    let blob = git.copy_blob(id)?;
    let Some(hash) = lfs_hash(&blob)? else { return Ok(blob) };
    let Ok(git_folder) = git.output(&["rev-parse", "--git-common-dir"])? else { return Ok(blob) };
    let objects = git.folder().join(git_folder).join("lfs/objects");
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
