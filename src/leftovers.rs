//! What an interrupted run must not leave behind: temporary files and folders that have names, and work on a server.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use crate::progress::lock;

static PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
static REMOTE_WORK: Mutex<Vec<Stop>> = Mutex::new(Vec::new());

type Stop = Arc<dyn Fn() + Send + Sync>;

/// Removed when it is dropped, unless it has been moved away by then.
pub(crate) struct Leftover {
    path: PathBuf,
}

impl Leftover {
    pub fn new(path: &Path) -> Self {
        lock(&PATHS).push(path.into());
        Self { path: path.into() }
    }

    /// Only this user can look into it.
    pub fn private_folder() -> std::io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        Ok(Self::new(&builder.prefix("datasemver-").tempdir().map_err(crate::scratch::no_temporary_place)?.keep()))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Leftover {
    fn drop(&mut self) {
        remove(&self.path);
        lock(&PATHS).retain(|path| *path != self.path);
    }
}

/// Stopped when it is dropped, or when the run is interrupted.
pub(crate) struct RemoteWork(Stop);

impl RemoteWork {
    /// `stop` must do nothing once the work has ended.
    pub fn new(stop: impl Fn() + Send + Sync + 'static) -> Self {
        let stop: Stop = Arc::new(stop);
        lock(&REMOTE_WORK).push(stop.clone());
        Self(stop)
    }
}

impl Drop for RemoteWork {
    fn drop(&mut self) {
        (self.0)();
        lock(&REMOTE_WORK).retain(|stop| !Arc::ptr_eq(stop, &self.0));
    }
}

fn remove(path: &Path) {
    // Another thread may be adding a file to the folder, so one try is not always enough.
    for _ in 0..3 {
        if fs::remove_file(path).is_ok() || fs::remove_dir_all(path).is_ok() || !path.exists() {
            return;
        }
    }
}

/// Holds an interruption off until `work` is done. It must neither make nor drop a [`Leftover`].
pub(crate) fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    let _paths = lock(&PATHS);
    work()
}

/// For a process that ends while its threads still hold some.
pub(crate) fn remove_all() {
    for path in lock(&PATHS).iter() {
        remove(path);
    }
    for stop in lock(&REMOTE_WORK).iter() {
        stop();
    }
}
