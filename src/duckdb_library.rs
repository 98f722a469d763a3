//! The DuckDB library, which both an engine and a source use, and which a build may lack.

#[cfg(feature = "duckdb")]
use duckdb::{Config, Connection};

use crate::error::{Error, ErrorKind, Result};

/// What using it gives in a build without it.
#[cfg(not(feature = "duckdb"))]
pub(crate) fn missing() -> Error {
    Error::new(ErrorKind::Unsupported, "this build has no DuckDB")
        .advise("every released executable has it; to build one, add --features duckdb-bundled")
}

/// `None` in a build without it.
#[cfg(not(feature = "duckdb"))]
pub(crate) fn version() -> Result<Option<String>> {
    Ok(None)
}

#[cfg(feature = "duckdb")]
pub(crate) fn version() -> Result<Option<String>> {
    let connection = sealed().and_then(Connection::open_in_memory_with_flags).map_err(failure)?;
    connection.version().map(Some).map_err(failure)
}

/// Settings under which no extension is downloaded or loaded.
#[cfg(feature = "duckdb")]
pub(crate) fn sealed() -> duckdb::Result<Config> {
    Config::default().enable_autoload_extension(false)?.with("allow_community_extensions", "false")
}

/// Its error in our words, with a way out where there is one.
#[cfg(feature = "duckdb")]
pub(crate) fn failure(error: duckdb::Error) -> Error {
    let message = error.to_string();
    let signs_of_full_disk = ["No space left", "max_temp_directory_size", "not enough space"];
    if signs_of_full_disk.iter().any(|sign| message.contains(sign)) {
        return std::io::Error::from(std::io::ErrorKind::StorageFull).into();
    }
    if message.contains("Out of Memory") {
        return Error::limit("DuckDB cannot work within its memory limit")
            .advise("raise DATASEMVER_DUCKDB_MEMORY_LIMIT to 128MB or more");
    }
    Error::new(ErrorKind::Database, message.lines().next().unwrap_or_default())
}
