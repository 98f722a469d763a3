//! What a store finds at a location.

use super::blob::Blob;
use crate::error::Result;

pub(in crate::source) enum Object {
    File(Blob),
    /// Not listed yet, since a caller that wants a file has no use for what is in it.
    Folder(Box<dyn Listing>),
}

impl Object {
    /// `None` for a folder.
    pub fn into_file(self) -> Option<Blob> {
        match self {
            Self::File(blob) => Some(blob),
            Self::Folder(_) => None,
        }
    }
}

pub(in crate::source) trait Listing {
    /// Every file below the folder that is not [bookkeeping](super::bookkeeping), in any order.
    fn list(&self, is_wanted: Wanted<'_>) -> Result<Vec<Entry>>;

    /// The files of the folder itself, and of none below it.
    fn list_top(&self, is_wanted: Wanted<'_>) -> Result<Vec<Entry>> {
        self.list(&|path| !path.contains('/') && is_wanted(path))
    }
}

/// Is asked of the path of each file and folder, before that is opened.
pub(in crate::source) type Wanted<'a> = &'a dyn Fn(&str) -> bool;

pub(in crate::source) struct Entry {
    /// From the listed folder, with `/` between names on every system.
    pub path: String,
    pub blob: Blob,
}
