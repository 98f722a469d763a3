//! What the text of a source means. Stores and databases work from the [`Address`], and never see the text.
//!
//! Parsing looks at the disk, because `#` and `git:` are legal in file names: a file that exists is taken at its word.

use std::fmt;
use std::path::{Path, PathBuf};

use super::url::DatabaseUrl;
use super::url_parts::Scheme;
use crate::error::{Error, Result};
use crate::source::format::{is_zip_name, split_name};
use crate::source::store::git_command::Git;

pub(in crate::source) enum Address {
    /// A file or folder in a store.
    Object {
        location: Location,
        /// What follows the `#`: a sheet, a key of a JSON object, or a table of a contract.
        member: Option<String>,
    },
    Table(Database),
}

/// A store, and a place in it.
pub(in crate::source) enum Location {
    Stdin,
    Path(PathBuf),
    Git {
        revision: String,
        path: String,
        /// Git at the top of the repository, if that is known, as it is for the many versions of a history.
        repository: Option<Git>,
    },
}

/// A database, and a table in it.
#[derive(Clone)]
pub(in crate::source) enum Database {
    Sqlite { path: PathBuf, table: Option<String> },
    DuckDb { path: PathBuf, table: Option<String> },
    Server(Box<DatabaseUrl>),
}

impl Address {
    pub(super) fn parse(given: &Path) -> Result<Self> {
        let whole_path = || Self::Object { location: Location::Path(given.to_owned()), member: None };
        let Some(text) = given.to_str() else { return Ok(whole_path()) };
        if text == "-" {
            return Ok(Self::Object { location: Location::Stdin, member: None });
        }
        if let Some(scheme) = Scheme::of(text) {
            return parse_database(&scheme).map(Self::Table);
        }
        if given.exists() {
            return Ok(whole_path());
        }
        if let Some(rest) = text.strip_prefix("git:") {
            return parse_git(rest);
        }
        let (path, member) = split_member(text, |file| Path::new(file).is_file());
        Ok(Self::Object { location: Location::Path(path.into()), member })
    }

    /// The file or folder on this machine that holds the data.
    pub fn local_path(&self) -> Option<&Path> {
        match self {
            Self::Object { location: Location::Path(path), .. }
            | Self::Table(Database::Sqlite { path, .. } | Database::DuckDb { path, .. }) => Some(path),
            Self::Object { .. } | Self::Table(Database::Server(_)) => None,
        }
    }
}

impl Location {
    /// The path within the store, whose extension tells the format. Empty for standard input.
    pub fn path(&self) -> &Path {
        match self {
            Self::Stdin => Path::new(""),
            Self::Path(path) => path,
            Self::Git { path, .. } => Path::new(path),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stdin => f.write_str("-"),
            Self::Path(path) => write!(f, "{}", path.display()),
            Self::Git { revision, path, .. } => write!(f, "git:{revision}:{path}"),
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

/// From `REV:path`.
fn parse_git(text: &str) -> Result<Address> {
    let (revision, path) = text.split_once(':').unwrap_or_default();
    if revision.is_empty() || path.is_empty() {
        return Err(Error::usage("a git source needs a revision and a path")
            .advise("write git:REV:path, as in git:HEAD~1:data/orders.csv"));
    }
    // The file need not be on the disk, so only its extension can tell where its name ends.
    let is_file = |name: &str| {
        split_name(name).1.is_some() || is_zip_name(name) || name.ends_with(".yml") || name.ends_with(".yaml")
    };
    let (path, member) = split_member(path, is_file);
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
