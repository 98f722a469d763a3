//! A first `datasemver.toml`, from the files below a folder.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use super::recognise::{is_data_file, is_json_table, parted_folder, shard_pattern};
use crate::Options;
use crate::error::{Error, Result};
use crate::model::key_rank;
use crate::profile;
use crate::source::{InputFormat, Source, split_name};
use crate::text::string_literal;

/// Larger files are not read just to guess a key.
const MOST_BYTES_READ: u64 = 64 << 20;
const NEVER_DATA: [&str; 5] = ["node_modules", "target", "venv", "site-packages", "__pycache__"];

const TARGETS: &str = r#"# Paths start at this file. `datasemver diff prod:dev` compares two targets, each a folder or a database.
# [targets]
# prod = "postgresql://reader:${PROD_PASSWORD}@localhost/shop"
# dev = "."
"#;

/// The text, and how many datasets it names.
pub(crate) fn draft(root: &Path, options: &Options) -> Result<(String, usize)> {
    let mut text = TARGETS.to_owned();
    let mut names = BTreeSet::new();
    for path in datasets(root)? {
        let file = root.join(&path);
        let source = Source::new(&file);
        if split_name(&path).1 == Some(InputFormat::Json) && matches!(is_json_table(&source, &path), Ok(false)) {
            continue;
        }
        let name = free_name(&source, &path, &names);
        let _ = write!(text, "\n[datasets.{name}]\npath = {}\n", string_literal(&path));
        names.insert(name);
        if let Some(key) = guess_key(&file, options) {
            let _ = writeln!(text, "key = {}", string_literal(&key));
        }
        if let Some((folder, _)) = path.split_once('/') {
            let _ = writeln!(text, "tags = [{}]", string_literal(folder));
        }
    }
    Ok((text, names.len()))
}

/// The shortest name that is not taken, and that TOML needs no quotes for.
fn free_name(source: &Source, path: &str, taken: &BTreeSet<String>) -> String {
    let bare = |name: &str| name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
    let plain = [bare(&source.dataset_name()), bare(split_name(path).0), bare(path)];
    let numbered = (2..).map(|number| format!("{}_{number}", bare(path)));
    plain.into_iter().chain(numbered).find(|name| !taken.contains(name)).unwrap_or_default()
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
        let relative = relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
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
