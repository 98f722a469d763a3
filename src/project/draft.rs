//! A first `datasemver.toml`, from the files below a folder.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use super::recognise::{is_data_file, is_json_table, parted_folder};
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
    let (mut text, mut names) = (TARGETS.to_owned(), BTreeSet::new());
    for path in datasets(root)? {
        let source = Source::new(root.join(&path));
        if split_name(&path).1 == Some(InputFormat::Json) && !is_json_table(&source) {
            continue;
        }
        let plain = |name: &str| name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
        let numbered = (2..).map(|number| format!("{}_{number}", plain(&path)));
        let mut candidates =
            [plain(&source.dataset_name()), plain(split_name(&path).0), plain(&path)].into_iter().chain(numbered);
        let name = candidates.find(|name| names.insert(name.clone())).unwrap_or_default();
        let _ = write!(text, "\n[datasets.{name}]\npath = {}\n", string_literal(&path));
        let is_small = root.join(&path).metadata().is_ok_and(|file| file.is_file() && file.len() <= MOST_BYTES_READ);
        let columns = is_small
            .then(|| profile(&source, options).ok())
            .flatten()
            .map(|profile| profile.columns)
            .unwrap_or_default();
        if let Some(key) = columns.iter().find(|column| key_rank(column, column) == Some(0)) {
            let _ = writeln!(text, "key = {}", string_literal(&key.name));
        }
        if let Some((folder, _)) = path.split_once('/') {
            let _ = writeln!(text, "tags = [{}]", string_literal(folder));
        }
    }
    Ok((text, names.len()))
}

/// Links to folders are not followed.
fn datasets(root: &Path) -> Result<BTreeSet<String>> {
    let (mut found, mut pending) = (BTreeSet::new(), vec![String::new()]);
    while let Some(prefix) = pending.pop() {
        let folder = root.join(&prefix);
        for entry in folder.read_dir().map_err(|error| Error::from(error).of(folder.display()))? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            let path = format!("{prefix}{}", name.strip_suffix(".dvc").unwrap_or(&name));
            if !entry.file_type()?.is_dir() {
                found.extend(is_data_file(&path).then(|| parted_folder(&path).unwrap_or(&path).to_owned()));
            } else if !name.starts_with('.') && !NEVER_DATA.contains(&&*name) {
                pending.push(format!("{prefix}{name}/"));
            }
        }
    }
    Ok(found)
}
