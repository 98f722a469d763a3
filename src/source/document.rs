//! Files that are no dataset, and are found in the same stores: a contract, or a sidecar.

use std::io::Read;
use std::path::Path;

use super::address::{Address, Companion, Location, Source, companion_of};
use super::format::text_input::TextInput;
use super::store::blob::Blob;
use super::store::file_system;
use super::{limits, store};
use crate::error::{Error, ErrorKind, Result};
use crate::progress::Progress;

/// Far more than any version needs.
const SIDECAR_BYTES: u64 = 512;

/// The file's bytes, and what follows the `#` in its address.
pub(crate) fn open_document(source: &Source) -> Result<(impl Read, Option<String>)> {
    let address = source.address()?;
    if let Address::Object { location, member } = &*address
        && let Some(blob) = store::open(location, &Progress::default())?.into_file()
    {
        blob.expect_whole();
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
    let is_web = matches!(location, Location::Web(_));
    match sidecar_text(&location, most_bytes) {
        Ok(Some(text)) if is_web && stands_for_absence(&text, companion) => Ok(None),
        Ok(Some(text)) => Ok(Some((location.to_string(), text))),
        Ok(None) => Ok(None),
        // A bucket that may not be listed refuses a key that it lacks, and so do many web servers.
        Err(error) if error.kind() == ErrorKind::Denied => Ok(None),
        Err(error) if is_web => Err(error
            .of(&location)
            .advise("it is looked for beside the data, unless --current-version and --accepted are given")),
        Err(error) => Err(error.of(&location)),
    }
}

pub(crate) fn read_sidecar_at(path: &Path) -> Result<String> {
    text_of(file_system::open_file(path)?, SIDECAR_BYTES)
}

fn sidecar_text(location: &Location, most_bytes: u64) -> Result<Option<String>> {
    store::open_file(location, &Progress::default())?.map(|blob| text_of(blob, most_bytes)).transpose()
}

/// Some sites answer 200 for any file that they lack, with a page or with an error in JSON.
fn stands_for_absence(text: &str, companion: Companion) -> bool {
    text.trim_start().starts_with('<') || (companion != Companion::Profile && text.starts_with('{'))
}

fn text_of(blob: Blob, most_bytes: u64) -> Result<String> {
    // PowerShell writes UTF-16, and Notepad a byte-order mark.
    let text = TextInput::open(blob, None)?.head(most_bytes)?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}
