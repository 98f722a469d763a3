//! Files that are no dataset, and are found in the same stores: a contract, or a sidecar.

use std::io::Read;
use std::path::Path;

use super::address::{Address, Companion, Location, Source, companion_of};
use super::format::text_input::TextInput;
use super::{limits, store};
use crate::error::{Error, ErrorKind, Result};

/// Far more than any version needs.
const SIDECAR_BYTES: u64 = 512;

/// The file's bytes, and what follows the `#` in its address.
pub(crate) fn open_document(source: &Source) -> Result<(impl Read, Option<String>)> {
    let address = source.address()?;
    if let Address::Object { location, member } = &*address
        && let Some(blob) = store::open(location)?.into_file()
    {
        return Ok((blob.reader()?, member.clone()));
    }
    Err(Error::usage("this must be a file").advise("name one, or git:REV:path"))
}

/// The name and the text of a file beside a source, if it has that file.
pub(crate) fn read_companion(source: &Source, companion: Companion) -> Result<Option<(String, String)>> {
    let address = source.address()?;
    let Some(location) = companion_of(&address, companion) else { return Ok(None) };
    // If its folder cannot be read, or its name is too long, opening the data tells more than this could.
    if matches!(&location, Location::Path(path) if !path.exists()) {
        return Ok(None);
    }
    let most_bytes = if companion == Companion::Version { SIDECAR_BYTES } else { limits::PROFILE_BYTES };
    match sidecar_text(&location, most_bytes) {
        Ok(Some(text)) => Ok(Some((location.to_string(), text))),
        Ok(None) => Ok(None),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error.of(&location)),
    }
}

pub(crate) fn read_sidecar_at(path: &Path) -> Result<String> {
    Ok(sidecar_text(&Location::Path(path.to_owned()), SIDECAR_BYTES)?.unwrap_or_default())
}

fn sidecar_text(location: &Location, most_bytes: u64) -> Result<Option<String>> {
    let Some(blob) = store::open(location)?.into_file() else { return Ok(None) };
    // PowerShell writes UTF-16, and Notepad a byte-order mark.
    let text = TextInput::open(blob, None)?.head(most_bytes)?;
    Ok(Some(String::from_utf8_lossy(&text).into_owned()))
}
