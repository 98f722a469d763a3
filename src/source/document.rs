//! Files that are no dataset, and are found in the same stores: a contract, or the sidecar that records a version.

use std::io::Read;
use std::path::Path;

use super::address::{Address, Location, Source, sidecar_of};
use super::format::text_input::TextInput;
use super::store;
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

/// The name and the text of the sidecar that records a source's version, if it has one.
pub(crate) fn read_sidecar(source: &Source) -> Result<Option<(String, String)>> {
    let address = source.address()?;
    let Some(location) = sidecar_of(&address) else { return Ok(None) };
    // If its folder cannot be read, or its name is too long, opening the data tells more than this could.
    if matches!(&location, Location::Path(path) if !path.exists()) {
        return Ok(None);
    }
    match sidecar_text(&location) {
        Ok(Some(text)) => Ok(Some((location.to_string(), text))),
        Ok(None) => Ok(None),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error.of(&location)),
    }
}

pub(crate) fn read_sidecar_at(path: &Path) -> Result<String> {
    Ok(sidecar_text(&Location::Path(path.to_owned()))?.unwrap_or_default())
}

fn sidecar_text(location: &Location) -> Result<Option<String>> {
    let Some(blob) = store::open(location)?.into_file() else { return Ok(None) };
    // PowerShell writes UTF-16, and Notepad a byte-order mark.
    let text = TextInput::open(blob, None)?.head(SIDECAR_BYTES)?;
    Ok(Some(String::from_utf8_lossy(&text).into_owned()))
}
