//! What a source string names.

use std::fmt;
use std::path::{Path, PathBuf};

use super::url::{DatabaseUrl, redact, scheme_of};
use crate::error::{Error, Result};
use crate::source::format::{PROFILE_SUFFIX, split_name};

/// A dataset's address, as on the command line: a file or folder, `book.xlsx#Sheet`, a database
/// URL, `git:REV:path`, a stored profile, or `-` for standard input.
///
/// It prints without its password, in `Display` and `Debug` alike.
#[derive(Clone, PartialEq, Eq)]
pub struct Source {
    address: PathBuf,
    /// What it prints as, where the address is only a temporary copy or a long way to say the same.
    label: Option<String>,
}

pub(in crate::source) enum Location {
    Stdin,
    File { path: PathBuf, member: Option<String> },
    Git { revision: String, path: String, member: Option<String> },
    Sqlite { path: PathBuf, table: Option<String> },
    DuckDb { path: PathBuf, table: Option<String> },
    Server(Box<DatabaseUrl>),
}

impl Source {
    /// Nothing is checked or opened yet.
    pub fn new(address: impl Into<PathBuf>) -> Self {
        Self { address: address.into(), label: None }
    }

    pub(crate) fn shown_as(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    /// Where this source's profile goes unless told otherwise: `sales.csv` gives
    /// `sales.profile.json` beside it, and a sheet or table gives its own name.
    ///
    /// # Errors
    /// For standard input, which has no name, and for a malformed address.
    pub fn profile_path(&self) -> Result<PathBuf> {
        let (beside, name) = match self.locate()? {
            Location::Stdin => {
                return Err(
                    Error::usage("standard input has no name to give its profile").advise("name a file with -o")
                );
            }
            Location::File { path, member } => {
                let name =
                    member.map_or_else(|| stem(&path), |member| format!("{}-{}", stem(&path), file_safe(&member)));
                (path, name)
            }
            Location::Git { revision, path, .. } => {
                (PathBuf::new(), format!("{}-{}", stem(path.as_ref()), file_safe(&revision)))
            }
            Location::Sqlite { table, .. } | Location::DuckDb { table, .. } => {
                (PathBuf::new(), file_safe(&table.unwrap_or_default()))
            }
            Location::Server(url) => (PathBuf::new(), file_safe(&url.table)),
        };
        Ok(beside.with_file_name(name + PROFILE_SUFFIX))
    }

    /// The file `<source>.version` that records this source's version, if it is a file or folder.
    pub fn sidecar_path(&self) -> Option<PathBuf> {
        let Ok(Location::File { path, member }) = self.locate() else { return None };
        Some(path.with_file_name(sidecar_name(&path.file_name()?.to_string_lossy(), member.as_deref())))
    }

    pub(crate) fn sheet(&self, name: &str) -> Self {
        Self::new(format!("{}#'{name}'", self.address.display())).shown_as(format!("{self}#{name}"))
    }

    /// A database's address, and the table that it names.
    fn split_table(&self) -> Option<(&str, &str)> {
        let text = self.address.to_str().filter(|text| scheme_of(text).is_some())?;
        Some(text.split_once('#').unwrap_or((text, "")))
    }

    /// That table of this database, if the address names none.
    pub(crate) fn or_table(&self, table: &str) -> Option<Self> {
        self.split_table()
            .filter(|(_, named)| named.is_empty())
            .map(|(database, _)| Self::new(format!("{database}#{table}")))
    }

    /// Another table of the same database and, unless it names one, the same schema.
    pub(crate) fn sibling_table(&self, table: &str) -> Option<Self> {
        let (database, own) = self.split_table()?;
        let schema = own.rfind('.').filter(|_| !table.contains('.')).map_or("", |dot| &own[..=dot]);
        Some(Self::new(format!("{database}#{schema}{table}")))
    }

    /// The table's or sheet's name, or else the file's without its extension.
    pub(crate) fn dataset_name(&self) -> String {
        let name = match self.locate() {
            Ok(Location::File { path, member }) => member.or_else(|| Some(stem(&path))),
            Ok(Location::Git { path, member, .. }) => member.or_else(|| Some(stem(path.as_ref()))),
            Ok(Location::Sqlite { table, .. } | Location::DuckDb { table, .. }) => table,
            Ok(Location::Server(url)) => Some(url.table),
            Ok(Location::Stdin) | Err(_) => None,
        };
        name.filter(|name| !name.is_empty()).unwrap_or("dataset".into())
    }

    pub(crate) fn is_stdin(&self) -> bool {
        matches!(self.locate(), Ok(Location::Stdin))
    }

    /// Whether writing to `file` would destroy this source.
    pub(crate) fn is_stored_in(&self, file: &Path) -> bool {
        let Ok(Location::File { path, .. } | Location::Sqlite { path, .. } | Location::DuckDb { path, .. }) =
            self.locate()
        else {
            return false;
        };
        matches!((path.canonicalize(), file.canonicalize()), (Ok(own), Ok(other)) if own == other)
    }

    pub(in crate::source) fn locate(&self) -> Result<Location> {
        self.locate_unnamed().map_err(|error| error.of(self))
    }

    fn locate_unnamed(&self) -> Result<Location> {
        let as_given = || Location::File { path: self.address.clone(), member: None };
        let Some(text) = self.address.to_str() else { return Ok(as_given()) };
        if text == "-" {
            return Ok(Location::Stdin);
        }
        match scheme_of(text).as_deref() {
            Some(scheme @ ("sqlite" | "duckdb")) => {
                let (path, table) = split_member(text.split_once("://").map_or("", |(_, rest)| rest), |_| true);
                let path = PathBuf::from(path.strip_prefix('/').ok_or_else(|| {
                    Error::usage("this address needs three slashes")
                        .advise(format_args!("write {scheme}:///relative.db#table or {scheme}:////absolute.db#table"))
                })?);
                Ok(if scheme == "sqlite" { Location::Sqlite { path, table } } else { Location::DuckDb { path, table } })
            }
            Some(_) => Ok(Location::Server(Box::new(DatabaseUrl::parse(text)?))),
            None if self.address.exists() => Ok(as_given()),
            None if text.starts_with("git:") => {
                let (revision, path) = text["git:".len()..]
                    .split_once(':')
                    .filter(|(revision, path)| !revision.is_empty() && !path.is_empty())
                    .ok_or_else(|| {
                        Error::usage("a git source needs a revision and a path")
                            .advise("write git:REV:path, as in git:HEAD~1:data/orders.csv")
                    })?;
                let (path, member) = split_member(path, |file| {
                    split_name(file).1.is_some() || file.ends_with(".yml") || file.ends_with(".yaml")
                });
                Ok(Location::Git { revision: revision.into(), path: path.into(), member })
            }
            None => {
                let (path, member) = split_member(text, |file| Path::new(file).is_file());
                Ok(Location::File { path: path.into(), member })
            }
        }
    }
}

/// The canonical path, without the prefix that Windows adds and git does not understand.
pub(crate) fn real_path(path: &Path) -> Result<PathBuf> {
    let real = path.canonicalize()?;
    let plain = real.to_str().and_then(|text| text.strip_prefix(r"\\?\"));
    Ok(match plain.map(|plain| (plain, plain.strip_prefix(r"UNC\"))) {
        Some((_, Some(share))) => format!(r"\\{share}").into(),
        Some((drive, None)) => drive.into(),
        None => real,
    })
}

/// A file's name without its extension.
fn stem(path: &Path) -> String {
    split_name(&path.file_name().unwrap_or("dataset".as_ref()).to_string_lossy()).0.to_owned()
}

pub(in crate::source) fn sidecar_name(file: &str, member: Option<&str>) -> String {
    member.map_or_else(|| format!("{file}.version"), |member| format!("{file}.{}.version", file_safe(member)))
}

/// Splits at the first `#` that follows a file's name. Both sides may hold more of them.
fn split_member(text: &str, is_file: impl Fn(&str) -> bool) -> (&str, Option<String>) {
    let split =
        text.match_indices('#').map(|(hash, _)| (&text[..hash], &text[hash + 1..])).find(|(file, _)| is_file(file));
    split.map_or((text, None), |(file, member)| (file, Some(member.to_owned()).filter(|member| !member.is_empty())))
}

fn file_safe(name: &str) -> String {
    let safe: String = name.chars().map(|c| if c.is_alphanumeric() || "-_.".contains(c) { c } else { '-' }).collect();
    Some(safe.trim_matches(['-', '.'])).filter(|name| !name.is_empty()).unwrap_or("dataset").to_owned()
}

impl<T: AsRef<Path> + ?Sized> From<&T> for Source {
    fn from(address: &T) -> Self {
        Self::new(address.as_ref())
    }
}

impl From<String> for Source {
    fn from(address: String) -> Self {
        Self::new(address)
    }
}

impl From<PathBuf> for Source {
    fn from(address: PathBuf) -> Self {
        Self::new(address)
    }
}

impl From<&Source> for Source {
    fn from(source: &Source) -> Self {
        source.clone()
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(label) = &self.label {
            return f.write_str(label);
        }
        let text = self.address.to_string_lossy();
        if text.starts_with("git:") || self.address.exists() { f.write_str(&text) } else { f.write_str(&redact(&text)) }
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Source").field(&self.to_string()).finish()
    }
}
