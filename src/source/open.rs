//! From an address to the reader of its format.

use std::io::{self, IsTerminal, Read};
use std::path::Path;

use super::address::locator::{Location, sidecar_name};
use super::folder::Folder;
use super::format::arrow::{Ipc, Parquet};
use super::format::csv::Delimited;
use super::format::json::Json;
use super::format::text_input::{TextInput, damage};
use super::format::{InputFormat, split_name, workbook};
use super::reader::Reader;
use super::store::blob::Blob;
use super::store::git;
use super::{Dataset, ReadOptions, Source, database, folder, limits};
use crate::error::{Error, ErrorKind, Result, contain_panic};

const SNIFFED_BYTES: u64 = 512;

pub(crate) enum Opened {
    Dataset(Box<Dataset>),
    /// The text of a stored profile.
    Profile(Vec<u8>),
}

pub(crate) fn open(source: &Source, options: &ReadOptions) -> Result<Opened> {
    let name = source.to_string();
    options.progress.begin("Opening", &name);
    contain_panic(|| open_unnamed(source, &name, options)).map_err(|error| error.of(&name))
}

fn open_unnamed(source: &Source, name: &str, options: &ReadOptions) -> Result<Opened> {
    let table = |reader: Box<dyn Reader>| Ok(Opened::Dataset(Box::new(Dataset::new(name.to_owned(), reader, options))));
    let (blob, file_name, member) = match source.locate()? {
        Location::Server(url) => return table(Box::new(database::read_server(&url, options)?)),
        Location::Sqlite { path, table: wanted } => {
            return table(Box::new(database::read_sqlite(&path, wanted.as_deref(), options)?));
        }
        #[cfg(feature = "duckdb")]
        Location::DuckDb { path, table: wanted } => {
            return table(Box::new(database::read_duckdb(&path, wanted.as_deref(), options)?));
        }
        #[cfg(not(feature = "duckdb"))]
        Location::DuckDb { .. } => return Err(crate::duckdb_library::missing()),
        Location::File { path, .. } if path.is_dir() => {
            return table(Box::new(Folder::open(name, folder::list(&path)?, options)?));
        }
        Location::File { path, member } => (Blob::open(&path)?, path.to_string_lossy().into_owned(), member),
        Location::Git { revision, path, member } => match git::read(&revision, &path)? {
            git::Object::Folder(files) => return table(Box::new(Folder::open(name, files, options)?)),
            git::Object::File(blob) => (blob, path, member),
        },
        Location::Stdin if io::stdin().is_terminal() => {
            return Err(Error::usage("nothing is piped to standard input").advise("pipe the data in, or name a file"));
        }
        Location::Stdin => (Blob::copy_of(io::stdin().lock())?, String::new(), None),
    };
    // A pipe has no name to go by, and most often carries delimited text.
    let unnamed =
        (matches!(blob, Blob::Copy(_)) && Path::new(&file_name).extension().is_none()).then_some(InputFormat::Csv);
    let named = split_name(&file_name).1.or(options.format);
    let format = InputFormat::settle(named, sniff(&blob, options)?)?.or(unnamed).ok_or_else(|| {
        Error::new(ErrorKind::Unsupported, "neither the name nor the content tells the format")
            .advise("name it with --input-format, or use an extension such as .csv, .json, .parquet or .xlsx")
    })?;
    if format == InputFormat::Profile {
        return profile_text(blob).map(Opened::Profile);
    }
    table(open_format(blob, format, member.as_deref(), options)?)
}

/// Opens a file that is expected to be of `format`.
pub(super) fn open_file(
    blob: Blob,
    format: InputFormat,
    member: Option<&str>,
    options: &ReadOptions,
) -> Result<Box<dyn Reader>> {
    InputFormat::settle(Some(format), sniff(&blob, options)?)?;
    open_format(blob, format, member, options)
}

fn open_format(
    blob: Blob,
    format: InputFormat,
    member: Option<&str>,
    options: &ReadOptions,
) -> Result<Box<dyn Reader>> {
    let text = |blob| TextInput::open(blob, options.encoding.as_deref());
    Ok(match format {
        InputFormat::Workbook => Box::new(workbook::open(&blob, member, options)?),
        InputFormat::Json | InputFormat::JsonLines | InputFormat::Profile => {
            Box::new(Json::open(text(blob)?, format == InputFormat::JsonLines, member, options)?)
        }
        _ if member.is_some() => {
            return Err(
                Error::usage("this format has no sheets or tables").advise("leave out the # and what follows it")
            );
        }
        InputFormat::Csv => Box::new(Delimited::open(text(blob)?, b',', options)?),
        InputFormat::Tsv => Box::new(Delimited::open(text(blob)?, b'\t', options)?),
        InputFormat::Parquet => Box::new(Parquet::open(blob, options.batch_bytes)?),
        InputFormat::Arrow => Box::new(Ipc::open(blob)?),
    })
}

fn sniff(blob: &Blob, options: &ReadOptions) -> Result<Option<InputFormat>> {
    if let Some(format) = InputFormat::sniff(&blob.slice(0, SNIFFED_BYTES)?)? {
        return Ok(Some(format));
    }
    match InputFormat::sniff(&TextInput::open(blob.clone(), options.encoding.as_deref())?.head(SNIFFED_BYTES)?)? {
        Some(format) if format.is_binary() => {
            Err(Error::new(ErrorKind::Unsupported, "only text formats are read through gzip or zstd")
                .advise("unpack the file first"))
        }
        format => Ok(format),
    }
}

fn profile_text(blob: Blob) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    let stored = blob.len();
    if stored <= limits::PROFILE_BYTES {
        TextInput::open(blob, None)?
            .stream()?
            .take(limits::PROFILE_BYTES + 1)
            .read_to_end(&mut text)
            .map_err(damage)?;
    }
    if stored.max(text.len() as u64) > limits::PROFILE_BYTES {
        return Err(Error::limit("a profile is at most 1 GiB").advise("check that it is a profile and not data"));
    }
    Ok(text)
}

/// The name and the text of the sidecar that records a source's version, if it has one.
pub(crate) fn read_sidecar(source: &Source) -> Result<Option<(String, String)>> {
    let (name, blob) = match (source.locate()?, source.sidecar_path()) {
        (Location::Git { revision, path, member }, _) => {
            let path = sidecar_name(path.trim_end_matches('/'), member.as_deref());
            let blob = git::read(&revision, &path)
                .map(|object| if let git::Object::File(blob) = object { Some(blob) } else { None });
            (format!("git:{revision}:{path}"), blob)
        }
        (_, Some(path)) => {
            (path.display().to_string(), if path.exists() { Blob::open(&path).map(Some) } else { Ok(None) })
        }
        _ => return Ok(None),
    };
    // PowerShell writes UTF-16, and Notepad a byte-order mark.
    let text = blob.and_then(|blob| blob.map(|blob| TextInput::open(blob, None)?.head(SNIFFED_BYTES)).transpose());
    match text {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        text => {
            Ok(text.map_err(|error| error.of(&name))?.map(|text| (name, String::from_utf8_lossy(&text).into_owned())))
        }
    }
}

/// A file that is no dataset, such as a contract, and what follows the `#` in its address.
pub(crate) fn open_document(source: &Source) -> Result<(impl Read, Option<String>)> {
    let no_file = || Error::usage("this must be a file").advise("name one, or git:REV:path");
    let (blob, member) = match source.locate()? {
        Location::File { path, member } if !path.is_dir() => (Blob::open(&path)?, member),
        Location::Git { revision, path, member } => match git::read(&revision, &path)? {
            git::Object::File(blob) => (blob, member),
            git::Object::Folder(_) => return Err(no_file()),
        },
        Location::Stdin => (Blob::copy_of(io::stdin().lock())?, None),
        _ => return Err(no_file()),
    };
    Ok((blob.reader()?, member))
}

/// Whether a file unpacks to more than `most` bytes. A workbook's markup may be ten times that.
pub(crate) fn expands_past(path: &Path, most: u64) -> Result<bool> {
    let blob = Blob::open(path)?;
    match InputFormat::sniff(&blob.slice(0, SNIFFED_BYTES)?)? {
        Some(InputFormat::Workbook) => Ok(workbook::unpacked_size(&blob)? / 10 > most),
        Some(format) if format.is_binary() => Ok(false),
        _ => {
            let mut unpacked = TextInput::open(blob, None)?.stream()?.take(most.saturating_add(1));
            Ok(io::copy(&mut unpacked, &mut io::sink()).map_err(damage)? > most)
        }
    }
}

/// The sheets of a workbook whose address names none. Nothing for any other source.
pub(crate) fn sheet_names(source: &Source) -> Result<Vec<String>> {
    let is_workbook = |path: &str| split_name(path).1 == Some(InputFormat::Workbook);
    let read = || {
        let blob = match source.locate()? {
            Location::File { path, member: None } if is_workbook(&path.to_string_lossy()) => Blob::open(&path)?,
            Location::Git { revision, path, member: None } if is_workbook(&path) => {
                match git::read(&revision, &path)? {
                    git::Object::File(blob) => blob,
                    git::Object::Folder(_) => return Ok(Vec::new()),
                }
            }
            _ => return Ok(Vec::new()),
        };
        InputFormat::settle(Some(InputFormat::Workbook), sniff(&blob, &ReadOptions::default())?)?;
        workbook::sheet_names(&blob)
    };
    contain_panic(read).map_err(|error| error.of(source))
}
