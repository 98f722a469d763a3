//! Tells the folder of a table format from a plain folder of parts.
//!
//! Such a folder also holds files whose rows were deleted or rewritten. Read as plain parts, it gives a wrong verdict.

use std::path::Path;

use super::address::Location;
use super::store::table_format::{DELTA_LOG, HUDI_TIMELINE, TableFormat, is_iceberg_metadata};
use super::store::{self, Entry};
use crate::error::{ErrorKind, Result};
use crate::progress::Progress;

pub(super) fn is_delta_table(folder: &Location, progress: &Progress) -> Result<bool> {
    let Some(log) = folder.join(DELTA_LOG) else { return Ok(false) };
    Ok(store::open_folder(&log, progress)?.is_some())
}

/// Refuses a folder or a pattern within a table, such as its `data` folder or one of its partitions.
pub(super) fn check_is_not_in_table(location: &Location, progress: &Progress) -> Result<()> {
    let mut folder = store::pattern_in(location).map_or(location.clone(), |(folder, _)| folder);
    if let Location::Path(path) = &folder {
        folder = Location::Path(path.canonicalize().unwrap_or_else(|_| path.clone()));
    }
    for (height, path) in folder.path().ancestors().enumerate() {
        let Some(around) = folder.at(path) else { break };
        match format_of(&around, progress) {
            Ok(Some(format)) => return Err(format.refusal()),
            // A login may reach no further than the folder that was named.
            Err(error) if error.kind() != ErrorKind::Denied => return Err(error),
            Ok(None) | Err(_) => {}
        }
        // In a bucket each step takes requests, so the search ends where no table would put its files.
        if height > 0 && !may_be_within_table(path) {
            break;
        }
    }
    Ok(())
}

/// Refuses a folder with a table anywhere below it.
pub(super) fn check_holds_no_table(entries: &[Entry]) -> Result<()> {
    match entries.iter().find_map(|entry| TableFormat::marked_by(&entry.path)) {
        Some((format, _)) => Err(format.refusal()),
        None => Ok(()),
    }
}

fn may_be_within_table(folder: &Path) -> bool {
    let is_partition = folder.file_name().is_some_and(|name| name.as_encoded_bytes().contains(&b'='));
    is_partition || folder.iter().any(|name| name == "data" || name == "_change_data")
}

fn format_of(folder: &Location, progress: &Progress) -> Result<Option<TableFormat>> {
    let open = |name| folder.join(name).map_or(Ok(None), |inner| store::open_folder(&inner, progress));
    if open(DELTA_LOG)?.is_some() {
        return Ok(Some(TableFormat::Delta));
    }
    if open(HUDI_TIMELINE)?.is_some() {
        return Ok(Some(TableFormat::Hudi));
    }
    let Some(metadata) = open("metadata")? else { return Ok(None) };
    let is_iceberg = !metadata.list_top(&is_iceberg_metadata)?.is_empty();
    Ok(is_iceberg.then_some(TableFormat::Iceberg))
}
