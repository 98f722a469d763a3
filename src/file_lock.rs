//! Lets runs take turns at a file that each reads and then replaces.
//!
//! The lock cannot be on the file itself, which may not exist yet and is replaced by every write. The operating system
//! gives it up when the process ends, however it ends, and it leaves no file behind.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use crate::atomic_file;
use crate::error::{Error, ErrorKind, Result};

/// A turn takes milliseconds, so whoever holds the lock this long is stuck.
const PATIENCE: Duration = Duration::from_secs(60);
const RETRY: Duration = Duration::from_millis(5);

/// Runs `update` while no other run updates `path`. It is given the file that `path` leads to.
pub(crate) fn while_locked<T>(path: &Path, update: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    let target = atomic_file::target(path)?;
    let _lock = lock(target.parent().unwrap_or(&target)).map_err(|error| error.of(path.display()))?;
    update(&target)
}

/// The same for several files. Every run takes the locks in one order, so none waits for one that waits for it.
pub(crate) fn while_all_locked<T>(paths: &[&Path], update: impl FnOnce() -> Result<T>) -> Result<T> {
    let mut folders = BTreeSet::new();
    for path in paths {
        folders.extend(atomic_file::target(path)?.parent().map(Path::to_owned));
    }
    let mut locks = Vec::new();
    for folder in &folders {
        locks.push(lock(folder).map_err(|error| error.of(folder.display()))?);
    }
    update()
}

/// `None` on a file system that has no locks, where a lone run must still work.
fn lock(folder: &Path) -> Result<Option<File>> {
    fs::create_dir_all(folder)?;
    let start = Instant::now();
    while start.elapsed() < PATIENCE {
        match try_lock(folder) {
            Ok(lock) => return Ok(Some(lock)),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => std::thread::sleep(RETRY),
            Err(_) => return Ok(None),
        }
    }
    Err(Error::new(ErrorKind::Io, "another process keeps its folder locked").advise("end that one, and run this again"))
}

#[cfg(not(windows))]
fn try_lock(folder: &Path) -> io::Result<File> {
    let handle = File::open(folder)?;
    handle.try_lock()?;
    Ok(handle)
}

/// Windows locks no folders, but it has files that only one process can open, and that go when they are closed.
#[cfg(windows)]
fn try_lock(folder: &Path) -> io::Result<File> {
    use std::os::windows::fs::OpenOptionsExt;
    const FILE_FLAG_DELETE_ON_CLOSE: u32 = 0x0400_0000;
    const ERROR_SHARING_VIOLATION: i32 = 32;

    let mut options = File::options();
    options.write(true).create(true).truncate(false).share_mode(0).custom_flags(FILE_FLAG_DELETE_ON_CLOSE);
    let opened = options.open(folder.join(".datasemver.lock"));
    let Err(error) = &opened else { return opened };
    // Access is denied while the last holder's file is being deleted, and also where nothing can be written at all.
    let is_going = error.kind() == io::ErrorKind::PermissionDenied && tempfile::tempfile_in(folder).is_ok();
    if is_going || error.raw_os_error() == Some(ERROR_SHARING_VIOLATION) {
        return Err(io::ErrorKind::WouldBlock.into());
    }
    opened
}
