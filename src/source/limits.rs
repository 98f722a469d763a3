//! The stated limits on input. `docs/sources.md` lists them.

use crate::error::{Error, Result};
use crate::text::grouped;

pub(super) const COLUMNS: usize = 100_000;
pub(super) const RECORD_BYTES: usize = 256 << 20;
pub(super) const JSON_DEPTH: usize = 128;
pub(super) const PROFILE_BYTES: u64 = 1 << 30;
pub(super) const WORKBOOK_BYTES: u64 = 4 << 30;
/// Real workbooks expand 5 to 50 times. Small ones are let through whatever their ratio.
pub(super) const WORKBOOK_EXPANSION: u64 = 200;
pub(super) const SMALL_WORKBOOK_BYTES: u64 = 64 << 20;

pub(super) fn check_columns(count: usize) -> Result<()> {
    if count > COLUMNS {
        return Err(Error::limit(format_args!("more than {} columns, which is the limit", grouped(COLUMNS as u64)))
            .advise("check that rows and columns are not transposed, and that no key or header holds data"));
    }
    Ok(())
}

pub(super) fn check_record(bytes: usize) -> Result<()> {
    if bytes > RECORD_BYTES {
        return Err(Error::limit(format_args!("a row is longer than {} MiB, which is the limit", RECORD_BYTES >> 20))
            .advise("look there for a quote or a bracket that is never closed"));
    }
    Ok(())
}
