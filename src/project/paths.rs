//! Paths of datasets, as a project writes them.

use crate::source::{is_zip_name, split_name};

/// A path, and the `#Sheet` after it.
pub(super) fn split_sheet(path: &str) -> (&str, &str) {
    let mut splits = path.match_indices('#').map(|(hash, _)| path.split_at(hash));
    splits.find(|(file, _)| split_name(file).1.is_some() || is_zip_name(file)).unwrap_or((path, ""))
}

/// Whether `path` is `folder` or below it. Either may be written with `./`.
pub(super) fn is_within(path: &str, folder: &str) -> bool {
    let parts = |path| str::split(path, ['/', std::path::MAIN_SEPARATOR]).filter(|part| !matches!(*part, "" | "."));
    let mut own = parts(path);
    parts(folder).all(|part| own.next() == Some(part))
}
