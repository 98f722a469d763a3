//! What the text of a source means. Stores and databases work from the [`Address`], and never see the text.
//!
//! Parsing looks at the disk, because `#` and `git:` are legal in file names: a file that exists is taken at its word.

use std::path::{Path, PathBuf};

use super::location::Location;
use super::remote::{BucketAddress, Cloud, WebAddress, is_web};
use super::table_version::TableVersion;
use super::url::DatabaseUrl;
use super::url_parts::Scheme;
use crate::error::{Error, Result};
use crate::source::format::{is_zip_name, split_name};

pub(in crate::source) enum Address {
    /// A file or folder in a store.
    Object {
        location: Location,
        /// What follows the `#`: a sheet, a key of a JSON object, or a table of a contract.
        member: Option<String>,
    },
    /// A Delta table that is named without a version is only known as one once its folder is opened.
    Delta {
        location: Location,
        version: TableVersion,
    },
    Table(Database),
}

/// A database, and a table in it.
#[derive(Clone)]
pub(in crate::source) enum Database {
    Sqlite { path: PathBuf, table: Option<String> },
    DuckDb { path: PathBuf, table: Option<String> },
    Server(Box<DatabaseUrl>),
}

impl Address {
    pub fn parse(given: &Path) -> Result<Self> {
        let whole_path = || Self::Object { location: Location::Path(given.to_owned()), member: None };
        let Some(text) = given.to_str() else { return Ok(whole_path()) };
        if text == "-" {
            return Ok(Self::Object { location: Location::Stdin, member: None });
        }
        if let Some(scheme) = Scheme::of(text) {
            if is_web(&scheme) {
                let (url, member) = split_member(text, |_| true);
                return Ok(Self::Object { location: Location::Web(WebAddress::parse(url)?), member });
            }
            return match Cloud::of(&scheme) {
                Some(cloud) => parse_bucket(cloud, &scheme),
                None => parse_database(&scheme).map(Self::Table),
            };
        }
        if given.exists() {
            return Ok(whole_path());
        }
        if let Some(rest) = text.strip_prefix("git:") {
            return parse_git(rest);
        }
        if let Some((table, version)) = TableVersion::split(text) {
            return Ok(Self::Delta { location: Location::Path(table.into()), version });
        }
        let (path, member) = split_member(text, |file| Path::new(file).is_file());
        Ok(Self::Object { location: Location::Path(path.into()), member })
    }

    /// The file or folder on this machine that holds the data.
    pub fn local_path(&self) -> Option<&Path> {
        match self {
            Self::Object { location: Location::Path(path), .. }
            | Self::Delta { location: Location::Path(path), .. }
            | Self::Table(Database::Sqlite { path, .. } | Database::DuckDb { path, .. }) => Some(path),
            Self::Object { .. } | Self::Delta { .. } | Self::Table(Database::Server(_)) => None,
        }
    }
}

impl Database {
    pub(super) fn table(&self) -> Option<&str> {
        match self {
            Self::Sqlite { table, .. } | Self::DuckDb { table, .. } => table.as_deref(),
            Self::Server(url) => Some(&url.table),
        }
    }
}

fn parse_database(scheme: &Scheme<'_>) -> Result<Database> {
    if !scheme.is_database_file() {
        return Ok(Database::Server(Box::new(DatabaseUrl::parse(scheme)?)));
    }
    let name = &scheme.name;
    let (path, table) = split_member(scheme.rest, |_| true);
    let Some(path) = path.strip_prefix('/') else {
        return Err(Error::usage("this address needs three slashes")
            .advise(format_args!("write {name}:///relative.db#table or {name}:////absolute.db#table")));
    };
    let path = PathBuf::from(path);
    if name == "sqlite" { Ok(Database::Sqlite { path, table }) } else { Ok(Database::DuckDb { path, table }) }
}

fn parse_bucket(cloud: Cloud, scheme: &Scheme<'_>) -> Result<Address> {
    let locate = |rest| BucketAddress::parse(cloud, &scheme.name, rest).map(Location::Bucket);
    if let Some((table, version)) = TableVersion::split(scheme.rest) {
        return Ok(Address::Delta { location: locate(table)?, version });
    }
    let (rest, member) = split_member(scheme.rest, |file| is_named_as_file(file) || file.contains("?version"));
    Ok(Address::Object { location: locate(rest)?, member })
}

/// Of a file that is not on the disk, only the extension can tell where the name ends.
pub(super) fn is_named_as_file(name: &str) -> bool {
    split_name(name).1.is_some() || is_zip_name(name) || name.ends_with(".yml") || name.ends_with(".yaml")
}

/// From `REV:path`.
fn parse_git(text: &str) -> Result<Address> {
    let (revision, path) = text.split_once(':').unwrap_or_default();
    if revision.is_empty() || path.is_empty() {
        return Err(Error::usage("a git source needs a revision and a path")
            .advise("write git:REV:path, as in git:HEAD~1:data/orders.csv"));
    }
    let (path, member) = split_member(path, is_named_as_file);
    Ok(Address::Object {
        location: Location::Git { revision: revision.into(), path: path.into(), repository: None },
        member,
    })
}

/// Splits at the first `#` that follows a file's name. Both sides may hold more of them.
fn split_member(text: &str, is_file: impl Fn(&str) -> bool) -> (&str, Option<String>) {
    for (hash, _) in text.match_indices('#') {
        let file = &text[..hash];
        if is_file(file) {
            let member = &text[hash + 1..];
            return (file, if member.is_empty() { None } else { Some(member.to_owned()) });
        }
    }
    (text, None)
}
