//! Notices that a dataset's files changed between two readings of it.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::address::Pattern;
use super::store::bookkeeping::is_hidden;
use super::store::file_state::FileState;
use super::store::file_system::with_slashes;
use crate::error::{Error, ErrorKind, Result};

pub(crate) struct Watch {
    path: PathBuf,
    files: Vec<(PathBuf, FileState)>,
}

impl Watch {
    /// `path` is a file, a folder or a pattern.
    pub fn start(path: &Path) -> Result<Self> {
        let mut files = Vec::new();
        for file in files_of(path) {
            let state = FileState::at(&file).map_err(|error| Error::from(error).of(file.display()))?;
            files.push((file, state));
        }
        Ok(Self { path: path.to_owned(), files })
    }

    /// Fails if a file was written to, came or went.
    pub fn check(&self) -> Result<()> {
        for (file, state) in &self.files {
            state.check_path().map_err(|error| Error::from(error).of(file.display()))?;
        }
        if files_of(&self.path).len() != self.files.len() {
            return Err(Error::new(ErrorKind::Io, "a part was added while it was being read")
                .of(self.path.display())
                .advise("wait until it is completely written, then run again"));
        }
        Ok(())
    }
}

/// What cannot be listed is reported when the dataset is read.
fn files_of(path: &Path) -> Vec<PathBuf> {
    let (folder, pattern) = match Pattern::split(path) {
        Some((folder, pattern)) if !path.exists() => (Path::new(".").join(folder), Some(pattern)),
        _ => (path.to_owned(), None),
    };
    let depth = pattern.as_ref().and_then(|pattern| pattern.depth).unwrap_or(usize::MAX);
    let entries = WalkDir::new(folder).max_depth(depth).follow_links(true).into_iter();
    let entries = entries.filter_entry(|entry| entry.depth() == 0 || !is_hidden(&entry.file_name().to_string_lossy()));
    let is_part = |entry: &DirEntry| {
        let is_matched = |pattern: &Pattern| pattern.matches(&with_slashes(entry.relative_path()));
        entry.file_type().is_file() && pattern.as_ref().is_none_or(is_matched)
    };
    entries.flatten().filter(is_part).map(|entry| entry.path().to_owned()).collect()
}
