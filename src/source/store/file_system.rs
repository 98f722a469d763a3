//! The file system as a store.
//!
//! A file is opened once and read through that handle, so replacing it meanwhile changes nothing. A folder may have
//! more parts than a process may hold open. So a part is open only while it is read, and one that turns out to have
//! been replaced is an error.

use std::fs::{File, Metadata};
use std::io;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use walkdir::WalkDir;

use super::blob::{Blob, ReadAt, Reopen};
use super::bookkeeping::is_bookkeeping;
use super::object::{Entry, Listing, Object, Wanted};
use crate::error::{Error, Result};
use crate::scratch::read_file_at;
use crate::source::limits;

pub(super) fn open(path: &Path) -> Result<Object> {
    if path.is_dir() {
        return Ok(Object::Folder(Box::new(Directory { root: path.to_owned() })));
    }
    open_file(path).map(Object::File)
}

/// A named pipe or a device can be read only once, so it is copied.
pub(in crate::source) fn open_file(path: &Path) -> Result<Blob> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Blob::copy_of(file);
    }
    Ok(Blob::new(file, metadata.len()))
}

/// Like [`open_file`], for one of many: the blob holds no handle.
pub(super) fn open_part(path: &Path) -> Result<Blob> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Blob::copy_of(file);
    }
    let closed = ClosedFile { path: path.to_owned(), identity: Identity::of(&metadata) };
    Ok(Blob::on_demand(closed, metadata.len()))
}

impl ReadAt for File {
    fn read_at(&self, buffer: &mut [u8], position: u64) -> io::Result<usize> {
        read_file_at(self, buffer, position)
    }
}

struct ClosedFile {
    path: PathBuf,
    identity: Identity,
}

impl Reopen for ClosedFile {
    fn reopen(&self) -> io::Result<Arc<dyn ReadAt>> {
        let file = File::open(&self.path)?;
        // Asked of the handle and not of the path, so that the answer holds for what is then read.
        if Identity::of(&file.metadata()?) != self.identity {
            return Err(io::Error::other("the file was replaced while it was being read"));
        }
        Ok(Arc::new(file))
    }
}

/// Tells a file from one that takes its place.
#[cfg(unix)]
#[derive(PartialEq)]
struct Identity {
    device: u64,
    inode: u64,
    /// The inode of a deleted file is soon given to a new one.
    created: Option<SystemTime>,
}

/// Tells a file from one that takes its place. Windows hands the time of creation on to that one, so it is of no use.
#[cfg(not(unix))]
#[derive(PartialEq)]
struct Identity {
    modified: Option<SystemTime>,
}

impl Identity {
    #[cfg(unix)]
    fn of(metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        Self { device: metadata.dev(), inode: metadata.ino(), created: metadata.created().ok() }
    }

    #[cfg(not(unix))]
    fn of(metadata: &Metadata) -> Self {
        Self { modified: metadata.modified().ok() }
    }
}

struct Directory {
    root: PathBuf,
}

impl Listing for Directory {
    fn list(&self, is_wanted: Wanted<'_>) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        let mut walk = WalkDir::new(&self.root).min_depth(1).follow_links(true).into_iter();
        while let Some(found) = walk.next() {
            let found = match found {
                Ok(found) => found,
                Err(error) => {
                    let path = error.path().unwrap_or(&self.root).to_owned();
                    // An editor's lock is a hidden link that leads nowhere.
                    if self.passes_over(&path)? {
                        continue;
                    }
                    return Err(walk_failure(error).of(path.display()));
                }
            };
            let path = found.path();
            let is_folder = found.file_type().is_dir();
            if !is_wanted(&with_slashes(found.relative_path())) || self.passes_over(path)? {
                if is_folder {
                    walk.skip_current_dir();
                }
            } else if !is_folder {
                let blob = open_part(path).map_err(|error| error.of(path.display()))?;
                entries.push(Entry { path: with_slashes(found.relative_path()), blob });
            } else if found.depth() > limits::FOLDER_DEPTH {
                return Err(limits::folders_too_deep().of(path.display()));
            }
        }
        Ok(entries)
    }
}

impl Directory {
    /// The folder that the user named is read whatever it is called.
    fn passes_over(&self, path: &Path) -> Result<bool> {
        match path.file_name() {
            Some(name) if path != self.root => is_bookkeeping(&name.to_string_lossy()),
            _ => Ok(false),
        }
    }
}

fn walk_failure(error: walkdir::Error) -> Error {
    match error.into_io_error() {
        Some(error) => error.into(),
        // The only other failure is a link that leads in a circle.
        None => limits::folders_too_deep(),
    }
}

/// A path as git and listings write it.
pub(in crate::source) fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// The canonical path, without the prefix that Windows adds and git does not understand.
pub(crate) fn real_path(path: &Path) -> Result<PathBuf> {
    let real = path.canonicalize()?;
    let Some(plain) = real.to_str().and_then(|text| text.strip_prefix(r"\\?\")) else {
        return Ok(real);
    };
    match plain.strip_prefix(r"UNC\") {
        Some(share) => Ok(format!(r"\\{share}").into()),
        None => Ok(plain.into()),
    }
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::fs;
    use std::io::Write;
    use std::os::unix::fs::symlink;

    use super::*;
    use crate::error::ErrorKind;

    fn replace(path: &Path, content: &str) {
        let draft = path.with_extension("draft");
        fs::write(&draft, content).unwrap();
        fs::rename(draft, path).unwrap();
    }

    fn list(root: &Path) -> Result<Vec<String>> {
        let entries = Directory { root: root.to_owned() }.list(&|_| true)?;
        let mut paths: Vec<_> = entries.into_iter().map(|entry| entry.path).collect();
        paths.sort();
        Ok(paths)
    }

    #[test]
    fn a_file_that_is_replaced_is_read_as_it_was() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.csv");
        fs::write(&path, "old").unwrap();
        let blob = open_file(&path).unwrap();
        replace(&path, "new");
        assert_eq!(blob.slice(0, 10).unwrap(), b"old");
    }

    #[test]
    fn a_part_may_grow_but_not_be_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.csv");
        fs::write(&path, "old").unwrap();
        let blob = open_part(&path).unwrap();
        File::options().append(true).open(&path).unwrap().write_all(b"er").unwrap();
        assert_eq!(blob.slice(0, 10).unwrap(), b"old");
        replace(&path, "new");
        assert_eq!(blob.slice(0, 10).unwrap_err().to_string(), "the file was replaced while it was being read");
    }

    #[test]
    fn a_listing_follows_links_and_passes_over_bookkeeping() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().join("_parts");
        for name in ["_parts/a.csv", "_parts/_SUCCESS", "_parts/_temporary/b.csv", "_parts/x/c.csv", "other/d.csv"] {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "x\n1\n").unwrap();
        }
        symlink("../other", root.join("linked")).unwrap();
        symlink("../other", root.join(".linked")).unwrap();
        symlink("nowhere", root.join(".#a.csv")).unwrap();
        symlink(".", root.join(".circle")).unwrap();
        assert_eq!(list(&root).unwrap(), ["a.csv", "linked/d.csv", "x/c.csv"]);

        symlink("nowhere", root.join("e.csv")).unwrap();
        assert_eq!(list(&root).unwrap_err().kind(), ErrorKind::NotFound);
        fs::remove_file(root.join("e.csv")).unwrap();

        symlink(".", root.join("circle")).unwrap();
        assert_eq!(list(&root).unwrap_err().kind(), ErrorKind::Limit);
    }
}
