//! Notices that a dataset's files changed between two readings of it.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::address::Pattern;
use super::store::bookkeeping::is_hidden;
use super::store::file_state::FileState;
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
    let pattern = path.file_name().filter(|_| !path.exists()).and_then(|name| Pattern::new(name.to_str()?));
    let walk = match &pattern {
        Some(_) => WalkDir::new(Path::new(".").join(path.parent().unwrap_or(path))).max_depth(1),
        None => WalkDir::new(path),
    };
    let is_wanted = |name: &str| !is_hidden(name) && pattern.as_ref().is_none_or(|pattern| pattern.matches(name));
    let entries = walk.follow_links(true).into_iter();
    let entries = entries.filter_entry(|entry| entry.depth() == 0 || is_wanted(&entry.file_name().to_string_lossy()));
    entries.flatten().filter(|entry| entry.file_type().is_file()).map(|entry| entry.path().to_owned()).collect()
}
