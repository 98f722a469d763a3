//! A first `datasemver.toml`, from the files below a folder.

use std::collections::BTreeSet;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use super::sections::Draft;
use crate::Options;
use crate::error::{Error, Result};
use crate::model::key_rank;
use crate::profile;
use crate::project::recognise::{is_data_file, is_json_table, parted_folder, shard_pattern};
use crate::source::{InputFormat, Source, split_name, with_slashes};

/// Larger files are not read just to guess a key.
const MOST_BYTES_READ: u64 = 64 << 20;
const NEVER_DATA: [&str; 5] = ["node_modules", "target", "venv", "site-packages", "__pycache__"];

const TARGETS: &str = r#"# Paths start at this file. `datasemver diff prod:dev` compares two targets, each a folder or a database.
# [targets]
# prod = "postgresql://reader:${PROD_PASSWORD}@localhost/shop"
# dev = "."
"#;

pub(super) fn draft(root: &Path, options: &Options) -> Result<Draft> {
    let mut draft = Draft::new(TARGETS.into());
    for path in datasets(root)? {
        let file = root.join(&path);
        let source = Source::new(&file);
        if split_name(&path).1 == Some(InputFormat::Json) && matches!(is_json_table(&source, &path), Ok(false)) {
            continue;
        }
        draft.add_dataset(&[&source.dataset_name(), split_name(&path).0, &path]);
        draft.set("path", &path);
        draft.set_key(guess_key(&file, options).as_slice());
        if let Some((folder, _)) = path.split_once('/') {
            draft.set_list("tags", &[folder.into()]);
        }
    }
    Ok(draft)
}

fn guess_key(file: &Path, options: &Options) -> Option<String> {
    let metadata = file.metadata().ok()?;
    if !metadata.is_file() || metadata.len() > MOST_BYTES_READ {
        return None;
    }
    let columns = profile(Source::new(file), options).ok()?.columns;
    let key = columns.into_iter().find(|column| key_rank(column, column) == Some(0))?;
    Some(key.name)
}

/// Their paths from `root`. Links to folders are not followed.
fn datasets(root: &Path) -> Result<BTreeSet<String>> {
    // The walk would take a file for an empty tree, and say nothing.
    root.read_dir().map_err(|cause| folder_error(cause, root))?;
    let mut found = BTreeSet::new();
    for entry in WalkDir::new(root).min_depth(1).into_iter().filter_entry(may_hold_data) {
        let entry = entry.map_err(|error| unreadable(error, root))?;
        if entry.file_type().is_dir() {
            continue;
        }
        let relative = entry.path().strip_prefix(root).unwrap_or(entry.path());
        let relative = with_slashes(relative);
        // Data in DVC counts even where it was never pulled.
        let path = relative.strip_suffix(".dvc").unwrap_or(&relative);
        if let Some(folder) = parted_folder(path) {
            found.insert(folder.to_owned());
        } else if is_data_file(path) {
            found.insert(shard_pattern(path).unwrap_or(path.into()));
        }
    }
    Ok(found)
}

fn may_hold_data(entry: &DirEntry) -> bool {
    if !entry.file_type().is_dir() {
        return true;
    }
    let name = entry.file_name().to_string_lossy();
    !name.starts_with('.') && !NEVER_DATA.contains(&&*name)
}

fn unreadable(error: walkdir::Error, root: &Path) -> Error {
    let folder = error.path().unwrap_or(root).to_owned();
    // The one other cause is a loop of links, and links are not followed.
    let cause = error.into_io_error().unwrap_or_else(|| std::io::ErrorKind::Other.into());
    folder_error(cause, &folder)
}

/// Names the folder with a separator at its end.
fn folder_error(cause: std::io::Error, folder: &Path) -> Error {
    Error::from(cause).of(folder.join("").display())
}
