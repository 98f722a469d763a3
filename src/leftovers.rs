//! Temporary files and folders that have names, so that an interrupted run can remove them.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::progress::lock;

static PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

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
}
