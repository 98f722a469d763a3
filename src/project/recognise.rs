//! Tells datasets from the other files of a repository.

use crate::source::{InputFormat, PROFILE_SUFFIX, Source, split_name};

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
    let mut starts = path.match_indices('/').map(|(slash, _)| (&path[..slash], &path[slash + 1..]));
    let is_numbered = |name: &str| {
        ["part-", "part."]
            .iter()
            .any(|start| name.strip_prefix(start).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit())))
    };
    let is_part = |rest: &str| rest.split_once('/').map_or(is_numbered(rest), |(folder, _)| folder.contains('='));
    starts.find(|(_, rest)| is_part(rest)).map(|(folder, _)| folder).filter(|_| is_data_file(path))
}

/// Most JSON in a repository is settings. A table is an array of objects, or has several rows.
pub(super) fn is_json_table(source: &Source) -> bool {
    let starts_as_array = crate::source::open_document(source).is_ok_and(|(file, _)| {
        let bytes = std::io::Read::bytes(std::io::BufReader::new(file)).map_while(Result::ok);
        bytes.take(4096).filter(u8::is_ascii_graphic).take(2).eq(*b"[{")
    });
    starts_as_array || crate::profile(source, &crate::Options::default()).is_ok_and(|profile| profile.row_count() > 1)
}
