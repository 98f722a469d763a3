//! Which files in a dataset's folder belong to the tool that wrote it, such as `_SUCCESS` or `.part.crc`.
//!
//! Every store leaves them out of its listing, so they are never opened or fetched.

use super::table_format::TableFormat;
use crate::error::Result;
use crate::source::format::split_name;

/// A partition such as `_day=1` is data, whatever it starts with.
pub(crate) fn is_hidden(name: &str) -> bool {
    name.starts_with(['.', '_']) && !name.contains('=')
}

/// Whether a path within a dataset is passed over without a word. Refuses the log of a table format.
pub(super) fn is_bookkeeping(path: &str) -> Result<bool> {
    if let Some((format, _)) = TableFormat::marked_by(path) {
        return Err(format.refusal());
    }
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    if folders.split('/').any(is_hidden) {
        return Ok(true);
    }
    // A name such as `_b.csv` may be data, so it is listed, and a note tells that it was skipped.
    let may_be_data = !name.starts_with('.') && split_name(name).1.is_some();
    Ok(is_hidden(name) && !may_be_data)
}
