//! The names that follow from an address: of its dataset, its profile and its version sidecar.
//!
//! A sheet, table or revision may be called anything, so it is made safe before it goes into a file name.

use std::path::{Path, PathBuf};

use super::parse::{Address, Location};
use super::pattern::without_wildcards;
use super::query::is_query;
use crate::error::{Error, Result};
use crate::source::format::{PROFILE_SUFFIX, split_name};

/// For a dataset whose address gives it no name.
pub(super) const UNNAMED: &str = "dataset";

/// The table's or sheet's name, or else the file's without its extension.
pub(super) fn dataset_name(address: &Address) -> String {
    let name = match address {
        Address::Object { member: Some(member), .. } => member.clone(),
        Address::Object { location, member: None } => stem(location.path()),
        Address::Table(database) if database.table().is_some_and(is_query) => "query".to_owned(),
        Address::Table(database) => database.table().unwrap_or_default().to_owned(),
    };
    if name.is_empty() { UNNAMED.to_owned() } else { name }
}

/// Beside a file, and in the working folder for anything else.
pub(super) fn profile_path(address: &Address) -> Result<PathBuf> {
    match address {
        Address::Object { location: Location::Stdin, .. } => {
            Err(Error::usage("standard input has no name to give its profile").advise("name a file with -o"))
        }
        Address::Object { location: Location::Path(path), member } => {
            let name = match member {
                Some(member) => format!("{}-{}", stem(path), file_safe(member)),
                None => stem(path),
            };
            Ok(path.with_file_name(name + PROFILE_SUFFIX))
        }
        Address::Object { location: Location::Git { revision, path }, .. } => {
            Ok(format!("{}-{}{PROFILE_SUFFIX}", stem(Path::new(path)), file_safe(revision)).into())
        }
        Address::Table(database) if database.table().is_some_and(is_query) => {
            Err(Error::usage("a query has no name to give its profile").advise("name a file with -o"))
        }
        Address::Table(database) => {
            let name = file_safe(database.table().unwrap_or_default());
            Ok(PathBuf::from(name + PROFILE_SUFFIX))
        }
    }
}

/// The file that records the version: beside the data, in the same store.
pub(in crate::source) fn sidecar_of(address: &Address) -> Option<Location> {
    let Address::Object { location, member } = address else { return None };
    let suffix = match member {
        Some(member) => format!(".{}.version", file_safe(member)),
        None => ".version".to_owned(),
    };
    match location {
        Location::Stdin => None,
        Location::Path(path) => {
            let name = without_wildcards(&path.file_name()?.to_string_lossy());
            Some(Location::Path(path.with_file_name(format!("{name}{suffix}"))))
        }
        Location::Git { revision, path } => {
            let path = format!("{}{suffix}", without_wildcards(path.trim_end_matches('/')));
            Some(Location::Git { revision: revision.clone(), path })
        }
    }
}

/// A file's name without its extension.
fn stem(path: &Path) -> String {
    let Some(name) = path.file_name() else { return UNNAMED.to_owned() };
    split_name(&without_wildcards(&name.to_string_lossy())).0.to_owned()
}

fn file_safe(name: &str) -> String {
    let replaced = name.replace(|c: char| !c.is_alphanumeric() && !"-_.".contains(c), "-");
    let trimmed = replaced.trim_matches(['-', '.']);
    if trimmed.is_empty() { UNNAMED.to_owned() } else { trimmed.to_owned() }
}
