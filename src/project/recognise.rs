//! Tells datasets from the other files of a repository.

use std::io::{BufReader, Read};

use crate::source::{InputFormat, PROFILE_SUFFIX, Source, open_document, split_name};
use crate::{Options, profile};

pub(super) fn profile_names(path: &str) -> [String; 2] {
    [path, split_name(path).0].map(|name| format!("{name}{PROFILE_SUFFIX}"))
}

/// Whether a name alone makes a file a dataset. Plain text is too often something else.
pub(super) fn is_data_file(path: &str) -> bool {
    let is_hidden = path.split('/').any(|part| part.starts_with('.'));
    !is_hidden
        && !path.to_lowercase().ends_with(".txt")
        && split_name(path).1.is_some_and(|format| format != InputFormat::Profile)
}

/// The folder that a file is a part of, going by the names that Hive, Spark and Arrow give.
pub(super) fn parted_folder(path: &str) -> Option<&str> {
    if !is_data_file(path) {
        return None;
    }
    for (slash, _) in path.match_indices('/') {
        let rest = &path[slash + 1..];
        let is_part = match rest.split_once('/') {
            Some((subfolder, _)) => subfolder.contains('='),
            None => is_numbered_part(rest),
        };
        if is_part {
            return Some(&path[..slash]);
        }
    }
    None
}

fn is_numbered_part(name: &str) -> bool {
    let number = name.strip_prefix("part-").or(name.strip_prefix("part."));
    number.is_some_and(|number| number.starts_with(|c: char| c.is_ascii_digit()))
}

/// Most JSON in a repository is settings. A table is an array of objects, or has several rows.
pub(super) fn is_json_table(source: &Source) -> bool {
    starts_as_array_of_objects(source)
        || profile(source, &Options::default()).is_ok_and(|profile| profile.row_count() > 1)
}

fn starts_as_array_of_objects(source: &Source) -> bool {
    const MOST_BYTES_READ: usize = 4096;
    let Ok((file, _)) = open_document(source) else { return false };
    let bytes = BufReader::new(file).bytes().map_while(Result::ok).take(MOST_BYTES_READ);
    bytes.filter(u8::is_ascii_graphic).take(2).eq(*b"[{")
}
