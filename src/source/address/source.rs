//! The public name of a dataset: the text that the user gave, which prints without its password.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use super::file_names::{self, Companion, UNNAMED, companion_of};
use super::location::Location;
use super::parse::Address;
use super::query::is_query;
use super::redact::redact;
use super::remote::is_remote;
use super::url_parts::Scheme;
use crate::error::Result;
use crate::source::format::workbook::Workbook;
use crate::source::format::{InputFormat, split_name};
use crate::source::store::file_system::with_slashes;
use crate::source::store::git_command::Git;

/// A dataset's address, as on the command line: a file or folder, `book.xlsx#Sheet`, the URL of a file, a
/// bucket or a database, `git:REV:path`, a Delta `table@v12`, a stored profile, or `-` for standard input.
///
/// It prints without its password or signature, in `Display` and `Debug` alike.
#[derive(Clone)]
pub struct Source {
    given: PathBuf,
    /// What it prints as, where the address is only a temporary copy or a long way to say the same.
    label: Option<String>,
    parsed: OnceLock<Arc<Address>>,
    /// The workbook that it is a sheet of, if that is open already.
    workbook: Option<Arc<Mutex<Workbook>>>,
}

impl Source {
    /// Nothing is checked or opened yet.
    pub fn new(address: impl Into<PathBuf>) -> Self {
        Self { given: address.into(), label: None, parsed: OnceLock::new(), workbook: None }
    }

    /// A file or folder in the commit with this id. `git` runs at the top, where `path` starts.
    pub(crate) fn committed(git: &Git, commit: &str, path: &str, member: Option<&str>) -> Self {
        let suffix = member.map(|member| format!("#{member}")).unwrap_or_default();
        let source = Self::new(format!("git:{commit}:{}{suffix}", git.folder().join(path).display()));
        let location = Location::Git { revision: commit.into(), path: path.into(), repository: Some(git.clone()) };
        let address = Address::Object { location, member: member.map(String::from) };
        Self { parsed: Arc::new(address).into(), ..source }.shown_as(format!("{commit:.7}:{path}{suffix}"))
    }

    pub(crate) fn shown_as(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    /// What the text means. It is parsed at the first call and kept, so the data and its sidecar cannot disagree.
    pub(in crate::source) fn address(&self) -> Result<Arc<Address>> {
        if let Some(address) = self.parsed.get() {
            return Ok(address.clone());
        }
        let address = Arc::new(Address::parse(&self.given).map_err(|error| error.of(self))?);
        // Until the file is written, nothing tells whether a `#` is part of its name.
        if address.local_path().is_some_and(|path| !path.exists()) {
            return Ok(address);
        }
        Ok(self.parsed.get_or_init(|| address).clone())
    }

    /// Where this source's profile goes unless told otherwise: `sales.csv` gives
    /// `sales.profile.json` beside it, and a sheet or table gives its own name.
    ///
    /// # Errors
    /// For standard input and a query, which have no name, and for a malformed address.
    pub fn profile_path(&self) -> Result<PathBuf> {
        let address = self.address()?;
        file_names::profile_path(&address)
    }

    /// The file `<source>.version` that records this source's version, if it is a file or folder.
    pub fn sidecar_path(&self) -> Option<PathBuf> {
        self.companion_path(Companion::Version)
    }

    /// Its file or folder from the top of the git repository, with `/` between the parts. `None` if it is in none.
    pub(crate) fn path_in_repository(&self) -> Option<String> {
        let address = self.address().ok()?;
        let path = match &*address {
            Address::Object { location: location @ Location::Git { .. }, .. } => location.path(),
            other => other.local_path()?,
        };
        let path = std::path::absolute(path).ok()?;
        // It may have been deleted, along with its folder.
        let (folder, real) = path.ancestors().skip(1).find_map(|folder| Some((folder, folder.canonicalize().ok()?)))?;
        let path = real.join(path.strip_prefix(folder).ok()?);
        let top_of = |path: &Path| path.ancestors().find(|folder| folder.join(".git").exists()).map(Path::to_owned);
        // A file in a submodule is named from the repository in which the command runs.
        let here = Path::new(".").canonicalize().ok().and_then(|here| top_of(&here));
        let top = here.filter(|top| path.starts_with(top)).or_else(|| top_of(&path))?;
        Some(with_slashes(path.strip_prefix(top).ok()?))
    }

    /// Whether files can be written beside it, on this machine or in a commit.
    pub(crate) fn has_companions(&self) -> bool {
        let sidecar = self.address().ok().and_then(|address| companion_of(&address, Companion::Version));
        sidecar.is_some_and(|sidecar| !sidecar.is_remote())
    }

    /// `None` unless it is a file or folder on this machine.
    pub(crate) fn companion_path(&self, companion: Companion) -> Option<PathBuf> {
        let address = self.address().ok()?;
        match companion_of(&address, companion)? {
            Location::Path(path) => Some(path),
            Location::Stdin | Location::Git { .. } | Location::Web(_) | Location::Bucket(_) => None,
        }
    }

    /// The path of a file beside it, within its store.
    pub(crate) fn companion_name(&self, companion: Companion) -> Option<String> {
        let address = self.address().ok()?;
        Some(companion_of(&address, companion)?.path().to_string_lossy().into_owned())
    }

    /// The table's or sheet's name, or else the file's without its extension.
    pub(crate) fn dataset_name(&self) -> String {
        match self.address() {
            Ok(address) => file_names::dataset_name(&address),
            Err(_) => UNNAMED.to_owned(),
        }
    }

    /// Its path, on this machine or in a revision, and the sheet or member that it names there.
    pub(crate) fn path_and_member(&self) -> Option<(PathBuf, Option<String>)> {
        match &*self.address().ok()? {
            Address::Object { location: Location::Stdin, .. } | Address::Table(_) => None,
            Address::Object { location, .. } | Address::Delta { location, .. } if location.is_remote() => None,
            Address::Object { location, member } => Some((location.path().to_owned(), member.clone())),
            Address::Delta { location, .. } => Some((location.path().to_owned(), None)),
        }
    }

    /// Whether its name is that of a stored profile, in whatever store.
    pub(crate) fn is_named_as_profile(&self) -> bool {
        let Ok(address) = self.address() else { return false };
        let Address::Object { location, .. } = &*address else { return false };
        split_name(&location.path().to_string_lossy()).1 == Some(InputFormat::Profile)
    }

    /// One version of this Delta table.
    pub(in crate::source) fn at_version(&self, number: u64) -> Self {
        Self::new(format!("{}@v{number}", self.given.display()))
    }

    pub(crate) fn is_stdin(&self) -> bool {
        matches!(self.address().as_deref(), Ok(Address::Object { location: Location::Stdin, .. }))
    }

    pub(crate) fn is_in_database(&self) -> bool {
        matches!(self.address().as_deref(), Ok(Address::Table(_)))
    }

    /// Whether it can be read only once: standard input, a named pipe or a device.
    pub(crate) fn is_pipe(&self) -> bool {
        match self.address().as_deref() {
            Ok(Address::Object { location: Location::Path(path), .. }) => {
                path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
            }
            _ => self.is_stdin(),
        }
    }

    /// Whether both name the same data, by whatever path.
    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        let (Ok(own), Ok(others)) = (self.address(), other.address()) else { return false };
        let real = |address: &Address| address.local_path()?.canonicalize().ok();
        self.given == other.given
            || (real(&own).is_some()
                && real(&own) == real(&others)
                && self.dataset_name_within() == other.dataset_name_within())
    }

    /// The sheet or table that it names in its file, or the version of its table.
    fn dataset_name_within(&self) -> Option<String> {
        match &*self.address().ok()? {
            Address::Object { member, .. } => member.clone(),
            Address::Delta { version, .. } => Some(format!("{version:?}")),
            Address::Table(database) => database.table().map(String::from),
        }
    }

    /// That sheet of this workbook. The quotes keep a name of digits from being taken for an index.
    pub(in crate::source) fn sheet(&self, name: &str, workbook: Arc<Mutex<Workbook>>) -> Self {
        let sheet = Self::new(format!("{}#'{name}'", self.given.display())).shown_as(format!("{self}#{name}"));
        Self { workbook: Some(workbook), ..sheet }
    }

    /// A part of this local file, as after a `#`. The text is not parsed, so no `member` can lead to another file.
    pub(crate) fn within(&self, member: &str) -> Self {
        let address = Address::Object { location: Location::Path(self.given.clone()), member: Some(member.into()) };
        let source = Self::new(format!("{}#{member}", self.given.display()));
        Self { parsed: Arc::new(address).into(), ..source }.shown_as(format!("{self}#{member}"))
    }

    pub(in crate::source) fn open_workbook(&self) -> Option<&Mutex<Workbook>> {
        self.workbook.as_deref()
    }

    /// The file, if `#*` follows it.
    pub(crate) fn of_every_sheet(&self) -> Option<Self> {
        let address = self.address().ok()?;
        let Address::Object { member: Some(member), .. } = &*address else { return None };
        if member != "*" {
            return None;
        }
        self.given.to_str()?.strip_suffix("#*").map(Self::new)
    }

    /// Whether it is a database's URL with no table, or with `*` or `schema.*` in place of one.
    pub(crate) fn leaves_table_open(&self) -> bool {
        self.split_table().is_some_and(|(_, table)| matches!(table, "" | "*") || table.ends_with(".*"))
    }

    /// That table of this database, if the address names none.
    pub(crate) fn or_table(&self, table: &str) -> Option<Self> {
        if self.leaves_table_open() { self.sibling_table(table) } else { None }
    }

    /// Its path, if it is a folder on this machine.
    pub(crate) fn as_folder(&self) -> Option<&Path> {
        Some(self.given.as_path()).filter(|path| path.is_dir())
    }

    /// Another table of the same database and, unless it names one, the same schema.
    pub(crate) fn sibling_table(&self, table: &str) -> Option<Self> {
        let (database, own_table) = self.split_table()?;
        let own_name = if is_query(own_table) { own_table } else { own_table.split('@').next().unwrap_or_default() };
        let address = match own_name.rsplit_once('.') {
            Some((schema, _)) if !table.contains('.') && !is_query(own_table) && !is_query(table) => {
                format!("{database}#{schema}.{table}")
            }
            _ => format!("{database}#{table}"),
        };
        Some(Self::new(address))
    }

    /// A database's URL before and after its `#`. It goes by the text, since a URL without a table does not parse.
    pub(crate) fn split_table(&self) -> Option<(&str, &str)> {
        let text = self.given.to_str()?;
        Scheme::of(text).filter(|_| !is_remote(text))?;
        Some(text.split_once('#').unwrap_or((text, "")))
    }
}

impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        self.given == other.given && self.label == other.label
    }
}

impl Eq for Source {}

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
        // It goes by the text, since an address that does not parse may still hold a password.
        let text = self.given.to_string_lossy();
        if text.starts_with("git:") || self.given.exists() { f.write_str(&text) } else { f.write_str(&redact(&text)) }
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Source").field(&self.to_string()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_settled_once_its_file_exists() {
        let folder = tempfile::tempdir().unwrap();
        let source = Source::new(folder.path().join("book.xlsx#Q3"));
        let unused = source.clone();
        assert_eq!(source.dataset_name(), "book.xlsx#Q3");

        std::fs::write(folder.path().join("book.xlsx"), "").unwrap();
        assert_eq!(source.dataset_name(), "Q3");
        assert!(Arc::ptr_eq(&source.address().unwrap(), &source.address().unwrap()));
        assert_eq!(source, unused);
    }
}
