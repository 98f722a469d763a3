//! The one place that knows which store serves which location.

use std::cell::RefCell;

use hashbrown::HashSet;

use super::blob::Blob;
use super::object::{Entry, Listing, Object, Wanted};
use super::table_format::TableFormat;
use super::{bucket, file_system, git, stdin, web};
use crate::error::{Error, ErrorKind, Result};
use crate::progress::Progress;
use crate::source::address::{Location, Pattern};

/// A path with a `*` that no file has stands for the files that match it, as the parts of one dataset.
pub(in crate::source) fn open(location: &Location, progress: &Progress) -> Result<Object> {
    let failure = match open_exactly(location, progress) {
        Ok(object) => return Ok(object),
        Err(failure) => failure,
    };
    let Some((around, pattern)) = pattern_in(location) else { return Err(failure) };
    match open_folder(&around, progress) {
        Ok(Some(folder)) => Ok(Object::Folder(Box::new(Matches { folder, pattern }))),
        _ => Err(failure),
    }
}

/// The folder that a pattern starts in, and the rest.
pub(in crate::source) fn pattern_in(location: &Location) -> Option<(Location, Pattern)> {
    let (folder, pattern) = Pattern::split(location.path())?;
    Some((location.at(&folder)?, pattern))
}

/// `None` if there is no file at that location.
pub(in crate::source) fn open_file(location: &Location, progress: &Progress) -> Result<Option<Blob>> {
    let opened = match location {
        // That spares the listing which would show whether it is a folder.
        Location::Bucket(address) => bucket::open_file(address, progress).map(Object::File),
        _ => open_exactly(location, progress),
    };
    Ok(unless_missing(opened)?.and_then(Object::into_file))
}

/// `None` if there is no folder at that location.
pub(in crate::source) fn open_folder(location: &Location, progress: &Progress) -> Result<Option<Box<dyn Listing>>> {
    let opened = match location {
        Location::Bucket(address) => bucket::open_folder(address, progress),
        Location::Path(path) if !path.is_dir() => return Ok(None),
        Location::Stdin | Location::Web(_) => return Ok(None),
        Location::Path(_) | Location::Git { .. } => open_exactly(location, progress),
    };
    Ok(match unless_missing(opened)? {
        Some(Object::Folder(folder)) => Some(folder),
        Some(Object::File(_)) | None => None,
    })
}

/// One of many files, whose length is known. It holds no handle, and costs no request until it is read.
pub(in crate::source) fn open_part(location: &Location, length: u64, progress: &Progress) -> Result<Blob> {
    match location {
        Location::Path(path) => file_system::open_part(path),
        Location::Bucket(address) => bucket::open_part(address, length, progress),
        _ => open_exactly(location, progress)?.into_file().ok_or_else(|| Error::damaged("this is a folder")),
    }
}

fn unless_missing(opened: Result<Object>) -> Result<Option<Object>> {
    match opened {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

fn open_exactly(location: &Location, progress: &Progress) -> Result<Object> {
    match location {
        Location::Stdin => stdin::open(),
        Location::Path(path) => file_system::open(path),
        Location::Git { revision, path, repository } => git::open(revision, path, repository.as_ref()),
        Location::Web(address) => web::open(address, progress).map(Object::File),
        Location::Bucket(address) => bucket::open(address, progress),
    }
}

struct Matches {
    folder: Box<dyn Listing>,
    pattern: Pattern,
}

impl Listing for Matches {
    fn list(&self, is_wanted: Wanted<'_>) -> Result<Vec<Entry>> {
        // A pattern passes by the marks of a table, so they are noted on the way.
        let tables = RefCell::new(HashSet::new());
        let is_wanted = |path: &str| {
            if let Some((format, folder)) = TableFormat::marked_by(path) {
                tables.borrow_mut().insert((format, folder.to_owned()));
                return false;
            }
            self.pattern.may_lead_to_match(path) && is_wanted(path)
        };
        let mut entries = match self.pattern.depth {
            Some(1) => self.folder.list_top(&is_wanted)?,
            _ => self.folder.list(&is_wanted)?,
        };
        entries.retain(|entry| self.pattern.matches(&entry.path));
        for (format, folder) in tables.into_inner() {
            if entries.iter().any(|entry| entry.path.starts_with(&folder)) {
                return Err(format.refusal());
            }
        }
        Ok(entries)
    }
}
