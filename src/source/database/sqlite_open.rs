//! Opens a SQLite file for reading, even where SQLite cannot put its own files beside it.

use std::path::Path;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use crate::source::store::file_system;

/// SQLite's way to a file that takes no locks.
const WITHOUT_LOCKS: &str = if cfg!(windows) { "vfs=win32-none" } else { "vfs=unix-none" };

/// A connection, and whether SQLite's locks guard what it reads.
pub(super) fn open(path: &Path, has_pending_log: bool) -> rusqlite::Result<(Connection, bool)> {
    let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    match probe(&connection) {
        Ok(()) => Ok((connection, true)),
        // A database in WAL mode needs a shared index beside it, which cannot be made in a read-only folder.
        Err(error) if lacks_shared_index(&error) && is_in_wal_mode(path) => {
            Ok((open_alone(path, has_pending_log).map_err(|_| error)?, false))
        }
        Err(error) => Err(error),
    }
}

fn lacks_shared_index(error: &rusqlite::Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly))
}

/// In any other mode, the same errors mean that a journal waits to be rolled back, and the file is half written.
fn is_in_wal_mode(path: &Path) -> bool {
    const READ_VERSION_OFFSET: u64 = 19;
    let Ok(file) = file_system::open_file(path) else { return false };
    file.slice(READ_VERSION_OFFSET, 1).is_ok_and(|version| version == [2])
}

fn open_alone(path: &Path, has_pending_log: bool) -> rusqlite::Result<Connection> {
    // An immutable file is read without its log, so that will do only if the log holds nothing.
    let parameter = if has_pending_log { WITHOUT_LOCKS } else { "immutable=1" };
    let uri = format!("file:{}?{parameter}", percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC));
    let connection = Connection::open_with_flags(uri, OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    // In this mode the index of the log is kept in memory.
    connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE")?;
    probe(&connection)?;
    Ok(connection)
}

/// SQLite touches no file until the first query.
fn probe(connection: &Connection) -> rusqlite::Result<()> {
    connection.query_row("PRAGMA schema_version", [], |_| Ok(()))
}
