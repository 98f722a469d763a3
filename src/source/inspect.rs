//! Questions about a file that are asked before it is opened as a dataset.

use std::io::{self, Read};
use std::path::Path;

use super::address::{Address, Source};
use super::archive::Archive;
use super::file::{self, SNIFFED_BYTES};
use super::format::stream::damage;
use super::format::text_input::TextInput;
use super::format::{InputFormat, is_zip_name, split_name, workbook};
use super::options::ReadOptions;
use super::store::blob::Blob;
use super::store::{self, file_system};
use crate::error::Result;

/// How many times larger than its data a workbook's markup may be.
const WORKBOOK_MARKUP: u64 = 10;

/// Whether a file unpacks to more than `most` bytes of data.
pub(crate) fn expands_past(path: &Path, most: u64) -> Result<bool> {
    let blob = file_system::open_file(path)?;
    let Some(mut archive) = Archive::of(&blob, path)? else { return blob_expands_past(blob, most) };
    let members = archive.members.clone();
    if members.iter().fold(0, |total, member| member.size.saturating_add(total)) > most {
        return Ok(true);
    }
    for member in &members {
        // It may be packed once more. If it cannot be read, opening it will say so.
        let unpacked = archive.unpack(member, &ReadOptions::default())?;
        if matches!(blob_expands_past(unpacked, most), Ok(true)) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn blob_expands_past(blob: Blob, most: u64) -> Result<bool> {
    match InputFormat::sniff(&blob.slice(0, SNIFFED_BYTES)?)? {
        Some(InputFormat::Workbook) => Ok(workbook::unpacked_size(&blob)? / WORKBOOK_MARKUP > most),
        Some(format) if format.is_binary() => Ok(false),
        _ => {
            let mut unpacked = TextInput::open(blob, None)?.stream()?.take(most.saturating_add(1));
            let length = io::copy(&mut unpacked, &mut io::sink()).map_err(damage)?;
            Ok(length > most)
        }
    }
}

/// The sheets of a workbook whose address names none. Nothing for any other source.
pub(crate) fn sheet_names(source: &Source) -> Result<Vec<String>> {
    let address = source.address()?;
    sheets_at(&address).map_err(|error| error.of(source))
}

fn sheets_at(address: &Address) -> Result<Vec<String>> {
    let Address::Object { location, member: None } = address else { return Ok(Vec::new()) };
    let name = location.path().to_string_lossy();
    if split_name(&name).1 != Some(InputFormat::Workbook) || is_zip_name(&name) {
        return Ok(Vec::new());
    }
    let Some(blob) = store::open(location)?.into_file() else { return Ok(Vec::new()) };
    file::check_format(&blob, InputFormat::Workbook, &ReadOptions::default())?;
    workbook::sheet_names(&blob)
}

/// Whether that sheet of a workbook has no value at all.
pub(crate) fn is_empty_sheet(source: &Source, sheet: &str) -> Result<bool> {
    let address = source.address()?;
    let Address::Object { location, .. } = &*address else { return Ok(false) };
    let Some(blob) = store::open(location)?.into_file() else { return Ok(false) };
    workbook::is_empty(&blob, sheet).map_err(|error| error.of(source))
}
