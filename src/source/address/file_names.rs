//! The names that follow from an address: of its dataset, its profile and its sidecars.
//!
//! A sheet, table or revision may be called anything, so it is made safe before it goes into a file name.

use std::path::{Path, PathBuf};

use super::location::Location;
use super::parse::{Address, is_named_as_file};
use super::pattern::{Pattern, without_wildcards};
use super::query::is_query;
use super::table_version::TableVersion;
use crate::error::{Error, Result};
use crate::source::format::{PROFILE_SUFFIX, split_name};

/// For a dataset whose address gives it no name.
pub(super) const UNNAMED: &str = "dataset";

/// The table's or sheet's name, or else the file's without its extension.
pub(super) fn dataset_name(address: &Address) -> String {
    let name = match address {
        Address::Object { member: Some(member), .. } => member.clone(),
        Address::Object { location, member: None } | Address::Delta { location, .. } => stem(location.path()),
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
            Ok(folder_of(path).join(profile_name(path, member.as_deref())))
        }
        Address::Object { location: location @ (Location::Web(_) | Location::Bucket(_)), member } => {
            Ok(profile_name(Path::new(&file_safe(&stem(location.path()))), member.as_deref()).into())
        }
        Address::Delta { location, version } => {
            let version = match version {
                TableVersion::Number(number) => format!("v{number}"),
                TableVersion::AsOf(time) => time.strftime("%Y-%m-%d").to_string(),
            };
            Ok(profile_name(Path::new(&file_safe(&stem(location.path()))), Some(&version)).into())
        }
        Address::Object { location: Location::Git { revision, path, .. }, .. } => {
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

fn profile_name(path: &Path, member: Option<&str>) -> String {
    match member {
        Some(member) => format!("{}-{}{PROFILE_SUFFIX}", stem(path), file_safe(member)),
        None => format!("{}{PROFILE_SUFFIX}", stem(path)),
    }
}

/// The folder that holds a file, or all the files that a pattern matches.
fn folder_of(path: &Path) -> PathBuf {
    match Pattern::split(path) {
        Some((folder, _)) if !path.exists() => folder,
        _ => path.parent().unwrap_or(Path::new("")).to_owned(),
    }
}

/// A file that lies beside a dataset, in the same store, and tells of it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Companion {
    Version,
    /// One for all the sheets or members of a file, since an id names its own change.
    Acceptances,
    Profile,
}

pub(crate) const ACCEPTANCES_SUFFIX: &str = ".accepted.toml";

pub(in crate::source) fn companion_of(address: &Address, companion: Companion) -> Option<Location> {
    let Address::Object { location, member } = address else { return None };
    let name_for = |file: &str| {
        let file = without_wildcards(file);
        match (companion, member.as_deref().map(file_safe)) {
            (Companion::Version, None) => format!("{file}.version"),
            (Companion::Version, Some(member)) => format!("{file}.{member}.version"),
            (Companion::Acceptances, _) => format!("{file}{ACCEPTANCES_SUFFIX}"),
            (Companion::Profile, None) => format!("{}{PROFILE_SUFFIX}", split_name(&file).0),
            (Companion::Profile, Some(member)) => format!("{}-{member}{PROFILE_SUFFIX}", split_name(&file).0),
        }
    };
    match location {
        Location::Stdin => None,
        // What lies beside an object tells of its latest version.
        Location::Bucket(address) if address.version.is_some() => None,
        Location::Path(_) | Location::Bucket(_) => {
            let path = location.path();
            location.at(&folder_of(path).join(name_for(&path.file_name()?.to_string_lossy())))
        }
        Location::Web(address) => {
            // Without an extension it is a route, which may answer to any name.
            let name = address.path.rsplit('/').next().filter(|name| is_named_as_file(name))?;
            address.beside(&name_for(name)).map(Location::Web)
        }
        Location::Git { revision, path, repository } => Some(Location::Git {
            revision: revision.clone(),
            path: name_for(path.trim_end_matches('/')),
            repository: repository.clone(),
        }),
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
