//! The limits on input, which make a hostile or mistaken file an error before it exhausts the machine.
//!
//! `docs/sources.md` lists them.

use crate::error::{Error, Result};
use crate::text::grouped;

pub(super) const COLUMNS: usize = 100_000;
pub(super) const RECORD_BYTES: usize = 256 << 20;
pub(super) const JSON_DEPTH: usize = 128;
pub(super) const FOLDER_DEPTH: usize = 32;
pub(super) const PROFILE_BYTES: u64 = 1 << 30;
pub(super) const WORKBOOK_BYTES: u64 = 4 << 30;
/// Real workbooks expand 5 to 50 times. Small ones are let through whatever their ratio.
pub(super) const WORKBOOK_EXPANSION: u64 = 200;
pub(super) const SMALL_WORKBOOK_BYTES: u64 = 64 << 20;

/// The most that a zip archive of this size may give.
pub(super) fn most_unpacked(stored_bytes: u64) -> u64 {
    stored_bytes.saturating_mul(WORKBOOK_EXPANSION).clamp(SMALL_WORKBOOK_BYTES, WORKBOOK_BYTES)
}

pub(super) fn check_columns(count: usize) -> Result<()> {
    if count > COLUMNS {
        return Err(Error::limit(format_args!("more than {} columns, which is the limit", grouped(COLUMNS as u64)))
            .advise("check that rows and columns are not transposed, and that no key or header holds data"));
    }
    Ok(())
}

pub(super) fn check_merged_cells(covered: u64) -> Result<()> {
    const MOST: u64 = 50_000_000;
    if covered > MOST {
        return Err(Error::limit(format_args!(
            "merged cells cover more than {} cells, which is the limit",
            grouped(MOST)
        ))
        .advise("choose a range, as in #Sheet!B3:F40, or export the sheet as CSV"));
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

pub(super) fn check_profile(bytes: u64) -> Result<()> {
    if bytes > PROFILE_BYTES {
        return Err(Error::limit("a profile is at most 1 GiB").advise("check that it is a profile and not data"));
    }
    Ok(())
}

pub(super) fn folders_too_deep() -> Error {
    Error::limit(format_args!("folders nest more than {FOLDER_DEPTH} deep"))
        .advise("look for a link that leads in a circle")
}

/// Keys that are data, such as one for each user, make a table that grows with the square of the file.
pub(super) fn check_sparseness(rows: usize, keys: usize, filled: usize) -> Result<()> {
    const MANY_KEYS: usize = 10_000;
    const SPARSEST: usize = 5000;
    if keys > MANY_KEYS && filled.saturating_mul(SPARSEST) < rows.saturating_mul(keys) {
        return Err(Error::limit(
            "there are over 10,000 keys, and a row has under 1 in 5,000 of them, which is the limit",
        )
        .advise("keys must name columns; move any id or date out of the keys and into a value"));
    }
    Ok(())
}
