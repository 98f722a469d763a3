//! Temporary files and folders that have names, so that an interrupted run can remove them.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::progress::lock;

static PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Removed when it is dropped, unless it has been moved away by then.
pub(crate) struct Leftover(PathBuf);

impl Leftover {
    pub fn new(path: &Path) -> Self {
        lock(&PATHS).push(path.into());
        Self(path.into())
    }

    /// Only this user can look into it.
    pub fn private_folder() -> std::io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        Ok(Self::new(&builder.prefix("datasemver-").tempdir().map_err(crate::scratch::no_temporary_place)?.keep()))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Leftover {
    fn drop(&mut self) {
        remove(&self.0);
        lock(&PATHS).retain(|path| *path != self.0);
    }
}

fn remove(path: &Path) {
    // Another thread may be adding a file to the folder, so one try is not always enough.
    (0..3).any(|_| fs::remove_file(path).or_else(|_| fs::remove_dir_all(path)).is_ok() || !path.exists());
}

/// For a process that ends while its threads still hold some.
pub(crate) fn remove_all() {
    lock(&PATHS).iter().for_each(|path| remove(path));
}
