//! Whether writing a file would change a source: by replacing it, or by replacing or adding one of its parts.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::address::{Pattern, Source};
use super::folder::is_named_as_part;
use super::format::InputFormat;
use super::store::bookkeeping::is_hidden;
use super::store::file_system::with_slashes;
use crate::atomic_file;

pub(crate) enum Overlap {
    Whole,
    Part,
}

/// `target` is a path without links, and need not exist. `format` is the one that the user named, if any.
pub(crate) fn overlap(source: &Source, target: &Path, format: Option<InputFormat>) -> Option<Overlap> {
    let address = source.address().ok()?;
    let path = address.local_path()?;
    if path.canonicalize().is_ok_and(|own| own == target) {
        return Some(Overlap::Whole);
    }
    let names = if path.is_dir() {
        names_within(path, target, usize::MAX)
    } else if path.exists() {
        return None;
    } else {
        let (folder, pattern) = Pattern::split(path)?;
        let mut names = names_within(&Path::new(".").join(folder), target, pattern.depth.unwrap_or(usize::MAX));
        names.retain(|name| pattern.matches(name));
        names
    };
    if names.iter().any(|name| is_named_as_part(name, format)) { Some(Overlap::Part) } else { None }
}

/// Each path by which a listing of `folder` would come to `target`: straight, or through a link at most `depth` down.
fn names_within(folder: &Path, target: &Path, depth: usize) -> Vec<String> {
    let mut starts = vec![PathBuf::new()];
    let walk = WalkDir::new(folder).min_depth(1).max_depth(depth).follow_links(true).into_iter();
    // What cannot be listed is reported when the source is read.
    for entry in walk.filter_entry(|entry| !is_hidden(&entry.file_name().to_string_lossy())).flatten() {
        if entry.path_is_symlink() {
            starts.push(entry.relative_path().to_owned());
        }
    }
    let mut names = Vec::new();
    for start in starts {
        if let Ok(real) = atomic_file::target(&folder.join(&start))
            && let Ok(rest) = target.strip_prefix(real)
        {
            names.push(with_slashes(&start.iter().chain(rest).collect::<PathBuf>()));
        }
    }
    names
}
