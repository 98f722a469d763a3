//! Questions about a file that are asked before it is opened as a dataset.

use std::io::{self, Read};
use std::path::Path;

use super::address::{Address, Source};
use super::archive::Archive;
use super::file::SNIFFED_BYTES;
use super::format::stream::damage;
use super::format::text_input::TextInput;
use super::format::{InputFormat, workbook};
use super::options::ReadOptions;
use super::store::blob::Blob;
use super::store::{self, file_system};
use crate::error::{ErrorKind, Result};
use crate::progress::Progress;

/// How many times larger than its data a workbook's markup may be.
const WORKBOOK_MARKUP: u64 = 10;

/// Whether there is a file or folder at the source's address.
pub(crate) fn exists(source: &Source, progress: &Progress) -> Result<bool> {
    let address = source.address()?;
    let (Address::Object { location, .. } | Address::Delta { location, .. }) = &*address else { return Ok(true) };
    match store::open(location, progress) {
        Ok(_) => Ok(true),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        Err(error) => Err(error.of(source)),
    }
}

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
