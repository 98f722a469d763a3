//! The version that a dataset's `.version` sidecar records. It is only ever raised.

use std::path::Path;

use crate::error::{Error, Result};
use crate::source::{Companion, Source, read_companion, read_sidecar_at};
use crate::verdict::Version;
use crate::{atomic_file, file_lock};

/// `None` if the source has no sidecar.
pub(crate) fn recorded_version(source: &Source) -> Result<Option<Version>> {
    let Some((name, text)) = read_companion(source, Companion::Version)? else { return Ok(None) };
    let version = text.parse().map_err(|error: Error| error.of(name))?;
    Ok(Some(version))
}

/// An error unless the file is there and holds a version.
pub(crate) fn version_in(sidecar: &Path) -> Result<Version> {
    read_sidecar_at(sidecar)?.parse()
}

/// Writes `version`, unless the sidecar has a greater one. Returns the one that it has afterwards.
pub(crate) fn raise_version(sidecar: &Path, version: Version) -> Result<Version> {
    file_lock::while_locked(sidecar, |target| {
        if let Ok(recorded) = version_in(target)
            && recorded > version
        {
            return Ok(recorded);
        }
        atomic_file::write(sidecar, format!("{version}\n").as_bytes())?;
        Ok(version)
    })
}
