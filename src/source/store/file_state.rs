//! Notices that a file was written to or replaced, from what the file system records of it.
//!
//! Any write counts. One that makes a file longer may have changed its earlier bytes too, and only reading them
//! all again could tell.

use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::error::{Error, ErrorKind};

/// A file as it was when a run first saw it.
#[derive(Clone)]
pub(in crate::source) struct FileState {
    path: PathBuf,
    first: Metadata,
}

impl FileState {
    pub(super) fn new(path: &Path, first: Metadata) -> Self {
        Self { path: path.to_owned(), first }
    }

    /// It does not open the file: closing it again would drop the locks that a database holds on it.
    pub fn at(path: &Path) -> io::Result<Self> {
        Ok(Self::new(path, fs::metadata(path)?))
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// Fails unless the path still leads to the same file, with the same content.
    pub fn check_path(&self) -> io::Result<()> {
        self.check(&fs::metadata(&self.path).map_err(removed_if_missing)?)
    }

    /// Fails unless `now` is of the same file, with the same content.
    pub(super) fn check(&self, now: &Metadata) -> io::Result<()> {
        if identity(now) != identity(&self.first) {
            return Err(changed("replaced"));
        }
        let is_written = now.len() != self.first.len() || now.modified().ok() != self.first.modified().ok();
        if is_written || self.hides_a_write(now) {
            return Err(changed("changed"));
        }
        Ok(())
    }

    /// A writer can set the time of modification back, but not that of the inode's last change. That one also moves
    /// when the file is linked, unlinked, renamed or given other permissions, which leaves its content alone.
    #[cfg(unix)]
    fn hides_a_write(&self, now: &Metadata) -> bool {
        use std::os::unix::fs::MetadataExt;
        let first = &self.first;
        if (now.ctime(), now.ctime_nsec()) == (first.ctime(), first.ctime_nsec()) {
            return false;
        }
        let is_in_place = fs::metadata(&self.path).is_ok_and(|found| identity(&found) == identity(first));
        is_in_place && now.nlink() == first.nlink() && now.mode() == first.mode()
    }

    #[cfg(not(unix))]
    fn hides_a_write(&self, _now: &Metadata) -> bool {
        false
    }
}

/// Tells a file from one that takes its place. The inode of a deleted file is soon given to a new one.
#[cfg(unix)]
fn identity(metadata: &Metadata) -> (u64, u64, Option<SystemTime>) {
    use std::os::unix::fs::MetadataExt;
    (metadata.dev(), metadata.ino(), metadata.created().ok())
}

/// Windows may hand this on to a file that takes the place. The time of modification then tells them apart.
#[cfg(not(unix))]
fn identity(metadata: &Metadata) -> Option<SystemTime> {
    metadata.created().ok()
}

/// For a file that was there before.
pub(super) fn removed_if_missing(error: io::Error) -> io::Error {
    if error.kind() == io::ErrorKind::NotFound { changed("removed") } else { error }
}

/// This is no damage, which only a repair would mend: the next run may well succeed.
fn changed(how: &str) -> io::Error {
    let error = Error::new(ErrorKind::Io, format_args!("the file was {how} while it was being read"));
    io::Error::other(error.advise("wait until it is completely written, then run again"))
}
