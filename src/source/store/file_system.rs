//! The file system as a store.
//!
//! A file is opened once and read through that handle, so replacing it meanwhile changes nothing. A folder may have
//! more parts than a process may hold open. So a part is open only while it is read, and one that turns out to have
//! been replaced is an error. So is any file that is written to: no read gives bytes of another version than the first.

use std::fs::File;
use std::io;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use super::blob::{Blob, ReadAt, Reopen};
use super::bookkeeping::is_bookkeeping;
use super::file_state::{FileState, removed_if_missing};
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
    let length = metadata.len();
    Ok(Blob::new(OpenFile { file, state: FileState::new(path, metadata) }, length))
}

/// Like [`open_file`], for one of many: the blob holds no handle.
pub(super) fn open_part(path: &Path) -> Result<Blob> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Blob::copy_of(file);
    }
    let (length, modified) = (metadata.len(), metadata.modified().ok());
    Ok(Blob::on_demand(ClosedFile { state: FileState::new(path, metadata) }, length).modified_at(modified))
}

struct OpenFile {
    file: File,
    state: FileState,
}

impl ReadAt for OpenFile {
    fn read_at(&self, buffer: &mut [u8], position: u64) -> io::Result<usize> {
        let count = read_file_at(&self.file, buffer, position)?;
        // Asked afterwards, and of the handle, so that the answer holds for the bytes that were read.
        self.state.check(&self.file.metadata()?)?;
        Ok(count)
    }
}

struct ClosedFile {
    state: FileState,
}

impl Reopen for ClosedFile {
    fn reopen(&self) -> io::Result<Arc<dyn ReadAt>> {
        let file = File::open(self.state.path()).map_err(removed_if_missing)?;
        self.state.check(&file.metadata()?)?;
        Ok(Arc::new(OpenFile { file, state: self.state.clone() }))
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
pub(crate) fn with_slashes(path: &Path) -> String {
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
    use std::io::{Read, Write};
    use std::os::unix::fs::symlink;

    use super::*;
    use crate::error::ErrorKind;

    /// It waits out a tick of the file system's clock.
    fn write_old(folder: &Path) -> PathBuf {
        let path = folder.join("a.csv");
        fs::write(&path, "old").unwrap();
        std::thread::sleep(std::time::Duration::from_millis(20));
        path
    }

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
    fn a_file_that_is_moved_aside_is_read_as_it_was() {
        let folder = tempfile::tempdir().unwrap();
        let path = write_old(folder.path());
        let blob = open_file(&path).unwrap();
        fs::rename(&path, path.with_extension("bak")).unwrap();
        fs::write(&path, "new").unwrap();
        assert_eq!(blob.slice(0, 10).unwrap(), b"old");
    }

    #[test]
    fn a_write_in_place_is_an_error_whatever_the_length_and_the_date() {
        let folder = tempfile::tempdir().unwrap();
        for open in [open_file, open_part] {
            for content in ["new", "newer", "n"] {
                let path = write_old(folder.path());
                let modified = path.metadata().unwrap().modified().unwrap();
                let mut reader = open(&path).unwrap().reader().unwrap();
                let mut file = File::create(&path).unwrap();
                file.write_all(content.as_bytes()).unwrap();
                file.set_modified(modified).unwrap();
                let error = Error::from(reader.read(&mut [0; 3]).unwrap_err());
                assert_eq!(error.to_string(), "the file was changed while it was being read");
                assert_eq!(error.kind(), ErrorKind::Io);
            }
        }
    }

    #[test]
    fn a_part_may_not_be_replaced_or_removed() {
        let folder = tempfile::tempdir().unwrap();
        let path = write_old(folder.path());
        let blob = open_part(&path).unwrap();
        replace(&path, "new");
        assert_eq!(blob.slice(0, 10).unwrap_err().to_string(), "the file was replaced while it was being read");
        fs::remove_file(&path).unwrap();
        assert_eq!(blob.slice(0, 10).unwrap_err().to_string(), "the file was removed while it was being read");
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
