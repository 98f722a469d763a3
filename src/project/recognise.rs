//! Tells datasets from the other files of a repository.

use std::io::Read;

use serde_json::{Map, Value};

use super::paths::is_within;
use crate::error::Result;
use crate::source::{
    DELTA_LOG, InputFormat, PROFILE_SUFFIX, Pattern, Source, is_hidden, is_id, open_document, split_name, with_slashes,
    without_wildcards,
};

/// No settings file is larger.
const LARGEST_SETTINGS_BYTES: u64 = 16 << 20;

pub(super) fn profile_names(path: &str) -> [String; 2] {
    let path = without_wildcards(path);
    [&path, split_name(&path).0].map(|name| format!("{name}{PROFILE_SUFFIX}"))
}

fn is_in_sight(path: &str) -> bool {
    !path.split('/').any(|part| part.starts_with('.'))
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Whether a name alone makes a file a dataset. Plain text is too often something else.
pub(super) fn is_data_file(path: &str) -> bool {
    is_in_sight(path)
        && !path.to_lowercase().ends_with(".txt")
        && split_name(path).1.is_some_and(|format| format != InputFormat::Profile)
}

/// Hive and Trino give their parts a number and no extension. A `Makefile` has neither.
pub(super) fn may_be_a_part(path: &str) -> bool {
    let name = file_name(path);
    is_data_file(path)
        || (is_in_sight(path) && !is_hidden(name) && !name.contains('.') && name.contains(|c: char| c.is_ascii_digit()))
}

/// Whether its name is that of data which a run over files cannot compare.
pub(super) fn is_unreadable_data(path: &str) -> bool {
    const EXTENSIONS: [&str; 12] =
        ["sqlite", "sqlite3", "db", "duckdb", "avro", "orc", "dta", "sav", "sas7bdat", "rds", "h5", "nc"];
    let extension = file_name(path).rsplit_once('.').map(|(_, extension)| extension.to_lowercase());
    is_in_sight(path) && extension.is_some_and(|extension| EXTENSIONS.contains(&extension.as_str()))
}

/// The folder that a file is a part of, going by the names that Hive, Spark, Delta and Arrow give.
pub(super) fn parted_folder(path: &str) -> Option<&str> {
    if !may_be_a_part(path) {
        return None;
    }
    for (slash, _) in path.match_indices('/') {
        let rest = &path[slash + 1..];
        let is_part = match rest.split_once('/') {
            Some((subfolder, _)) => subfolder.contains('=') || [DELTA_LOG, "_change_data"].contains(&subfolder),
            None => is_numbered_part(rest),
        };
        if is_part {
            return Some(&path[..slash]);
        }
    }
    None
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// `part-00000.csv`, `part.0.parquet` or `000000_0`.
fn is_numbered_part(name: &str) -> bool {
    let number = name.strip_prefix("part-").or(name.strip_prefix("part."));
    let is_of_hive =
        name.split_once('_').is_some_and(|(task, attempt)| task.len() == 6 && is_number(task) && is_number(attempt));
    is_of_hive || number.is_some_and(|number| number.starts_with(|c: char| c.is_ascii_digit()))
}

/// For `train-00001-of-00002.parquet`, a pattern for all the shards of `train`, however many they are.
pub(super) fn shard_pattern(path: &str) -> Option<String> {
    let (stem, _) = split_name(path);
    let (before, after) = stem.rsplit_once("-of-")?;
    let (name, number) = before.rsplit_once('-')?;
    // A hash may follow the count.
    let count = after.split('-').next()?;
    if !is_number(number) || !is_number(count) || after.contains('/') || path.contains(['*', '?']) {
        return None;
    }
    Some(format!("{name}-{}-of-*{}", "?".repeat(number.len()), &path[stem.len()..]))
}

/// The folder before the first name with a `*`, and the pattern of the paths from there.
pub(super) fn pattern_in(path: &str) -> Option<(String, Pattern)> {
    let (folder, pattern) = Pattern::split(path.as_ref())?;
    Some((with_slashes(&folder), pattern))
}

/// Whether `file` is the dataset at `path`, or a part of it.
pub(super) fn covers(path: &str, file: &str) -> bool {
    is_within(file, path) || Pattern::new(path).is_some_and(|pattern| pattern.matches(file))
}

/// Most JSON in a repository is settings. It is a table if rows or columns make up most of it. What is no
/// JSON at all may be a damaged one, or JSON Lines, and is left for the reader to tell.
pub(super) fn is_json_table(source: &Source, path: &str) -> Result<bool> {
    let mut bytes = Vec::new();
    open_document(source)?.0.take(LARGEST_SETTINGS_BYTES).read_to_end(&mut bytes)?;
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    Ok(match serde_json::from_slice::<Value>(text) {
        Ok(Value::Object(_)) if is_well_known_json(file_name(path)) => false,
        Ok(document) => values_in_records(&document) * 2 > count_values(&document),
        Err(_) => !is_written_by_hand(text),
    })
}

/// Settings with comments, a template, or an empty file.
fn is_written_by_hand(text: &[u8]) -> bool {
    let text = String::from_utf8_lossy(text);
    let has_comments =
        text.contains("/*") || text.lines().any(|line| line.trim_start().starts_with("//") || line.contains(" // "));
    let is_short = (text.len() as u64) < LARGEST_SETTINGS_BYTES;
    text.trim().is_empty()
        || (is_short
            && !text.trim_start().starts_with('[')
            && !text.contains("}\n{")
            && (has_comments || text.contains("{{")))
}

/// The files of package managers and of API descriptions, which may hold long lists.
fn is_well_known_json(name: &str) -> bool {
    const NAMES: [&str; 8] = [
        "package.json",
        "package-lock.json",
        "npm-shrinkwrap.json",
        "composer.json",
        "bower.json",
        "datapackage.json",
        "openapi.json",
        "swagger.json",
    ];
    NAMES.contains(&name) || name.starts_with("tsconfig")
}

fn count_values(value: &Value) -> usize {
    match value {
        Value::Array(items) => items.iter().map(count_values).sum(),
        Value::Object(fields) => fields.values().map(count_values).sum(),
        _ => 1,
    }
}

fn values_in_records(value: &Value) -> usize {
    match value {
        Value::Array(items) if items.iter().any(|item| item.is_object() || item.is_array()) => count_values(value),
        Value::Object(fields) if is_keyed_table(fields) || are_column_lists(fields) => count_values(value),
        Value::Object(fields) => fields.values().map(values_in_records).sum(),
        _ => 0,
    }
}

/// Rows by id, or columns of values by id. Settings have objects that are alike too, but name them with words.
fn is_keyed_table(fields: &Map<String, Value>) -> bool {
    let has_ids = |object: &Map<String, Value>| object.len() > 1 && object.keys().all(|key| is_id(key));
    let Some(Value::Object(first)) = fields.values().next() else { return false };
    let is_like_first =
        |value: &Value| value.as_object().is_some_and(|other| other.keys().any(|key| first.contains_key(key)));
    fields.values().all(is_like_first) && (has_ids(fields) || has_ids(first))
}

/// Lists of one length, which is more than settings have by chance.
fn are_column_lists(fields: &Map<String, Value>) -> bool {
    const FEWEST_ROWS: usize = 5;
    let length = |value: &Value| value.as_array().map_or(0, Vec::len);
    let rows = fields.values().next().map_or(0, length);
    fields.len() > 1 && rows >= FEWEST_ROWS && fields.values().all(|value| length(value) == rows)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tables_of_every_shape_are_told_from_settings() {
        let is_table = |text: &str| values_in_records(&serde_json::from_str(text).unwrap()) > 0;
        assert!(is_table(r#"{"17": {"a": 1}, "18": {"a": 2}}"#));
        assert!(is_table(r#"{"a": {"0": 1, "1": 2}, "b": {"0": 3, "1": 4}}"#));
        assert!(is_table(r#"{"a": [1, 2, 3, 4, 5], "b": [1, 2, 3, 4, 5]}"#));
        assert!(!is_table(r#"{"dev": {"port": 1}, "live": {"port": 2}}"#));
        assert!(!is_table(r#"{"include": ["src"], "exclude": ["out"]}"#));
    }

    #[test]
    fn shards_are_known_by_their_numbers() {
        let pattern = shard_pattern("d/train-00001-of-00002-9f3a.parquet").unwrap();
        assert_eq!(pattern, "d/train-?????-of-*.parquet");
        let files =
            ["d/train-00000-of-00007.parquet", "d/test-00000-of-00001.parquet", "d/e/train-00000-of-00001.parquet"];
        assert_eq!(files.map(|file| covers(&pattern, file)), [true, false, false]);
        assert_eq!(
            ["cost-of-living.csv", "top-10-of-all.csv", "a-1-of-2/b.csv"].map(shard_pattern),
            [None, None, None]
        );
    }
}
