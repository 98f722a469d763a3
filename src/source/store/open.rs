//! The one place that knows which store serves which location.

use std::path::Path;

use super::object::{Entry, Listing, Object, Wanted};
use super::{file_system, git, stdin};
use crate::error::Result;
use crate::source::address::{Location, Pattern};

/// A name with a `*` that no file has stands for the files that match it, as the parts of one dataset.
pub(in crate::source) fn open(location: &Location) -> Result<Object> {
    let failure = match open_exactly(location) {
        Ok(object) => return Ok(object),
        Err(failure) => failure,
    };
    let path = location.path();
    let Some(pattern) = path.file_name().and_then(|name| Pattern::new(name.to_str()?)) else { return Err(failure) };
    let folder = Path::new(".").join(path.parent().unwrap_or(Path::new("")));
    let around = match location {
        Location::Git { revision, repository, .. } => {
            git::open(revision, &folder.join(".").to_string_lossy(), repository.as_ref())
        }
        _ => file_system::open(&folder),
    };
    match around {
        Ok(Object::Folder(folder)) => Ok(Object::Folder(Box::new(Matches { folder, pattern }))),
        _ => Err(failure),
    }
}

fn open_exactly(location: &Location) -> Result<Object> {
    match location {
        Location::Stdin => stdin::open(),
        Location::Path(path) => file_system::open(path),
        Location::Git { revision, path, repository } => git::open(revision, path, repository.as_ref()),
    }
}

struct Matches {
    folder: Box<dyn Listing>,
    pattern: Pattern,
}

impl Listing for Matches {
    fn list(&self, is_wanted: Wanted<'_>) -> Result<Vec<Entry>> {
        self.folder.list(&|path| self.pattern.matches(path) && is_wanted(path))
    }
}
