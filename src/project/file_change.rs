//! What became of one file or folder between two revisions, whether git or DVC tells of it.

use crate::model::Side;

/// Its path from the top of the repository, on each side that has it.
#[derive(Clone)]
pub(super) struct FileChange {
    pub old: Option<String>,
    pub new: Option<String>,
}

impl FileChange {
    pub fn added(path: &str) -> Self {
        Self { old: None, new: Some(path.into()) }
    }

    pub fn deleted(path: &str) -> Self {
        Self { old: Some(path.into()), new: None }
    }

    pub fn modified(path: &str) -> Self {
        Self::renamed(path, path)
    }

    pub fn renamed(old: &str, new: &str) -> Self {
        Self { old: Some(old.into()), new: Some(new.into()) }
    }

    pub fn on(&self, side: Side) -> Option<&str> {
        match side {
            Side::Old => self.old.as_deref(),
            Side::New => self.new.as_deref(),
        }
    }

    /// The new path, or the old one if it was deleted.
    pub fn latest(&self) -> Option<&str> {
        self.new.as_deref().or(self.old.as_deref())
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.old.iter().chain(&self.new).map(String::as_str)
    }

    pub fn has_path(&self, path: &str) -> bool {
        self.paths().any(|own| own == path)
    }

    pub fn map_paths(&self, rewrite: impl Fn(&str) -> String) -> Self {
        Self { old: self.old.as_deref().map(&rewrite), new: self.new.as_deref().map(&rewrite) }
    }
}
