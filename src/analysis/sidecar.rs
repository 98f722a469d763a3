//! The version that a dataset's `.version` sidecar records.

use crate::error::{Error, Result};
use crate::source::{Source, read_sidecar};
use crate::verdict::Version;

/// `None` if the source has no sidecar.
pub(crate) fn recorded_version(source: &Source) -> Result<Option<Version>> {
    let Some((name, text)) = read_sidecar(source)? else { return Ok(None) };
    let version = text.parse().map_err(|error: Error| error.of(name))?;
    Ok(Some(version))
}
