//! What the names of members tell, by the habits of publishers and their tools.

const ROWS: [&str; 11] =
    ["data", "rows", "records", "results", "result", "items", "features", "values", "value", "hits", "observations"];
const COLUMNS: [&str; 9] =
    ["columns", "cols", "fields", "headers", "header", "column_names", "columnNames", "columnHeaders", "meta"];
const METADATA: [&str; 6] = ["metadata", "schema", "errors", "warnings", "facets", "_links"];

fn is_among(name: &str, names: &[&str]) -> bool {
    names.iter().any(|known| known.eq_ignore_ascii_case(name))
}

pub(super) fn says_rows(name: &str) -> bool {
    is_among(name, &ROWS)
}

pub(super) fn says_columns(name: &str) -> bool {
    is_among(name, &COLUMNS)
}

pub(super) fn says_metadata(name: &str) -> bool {
    says_columns(name) || is_among(name, &METADATA)
}

/// A number, a date or a code such as `u017`, as against the name of a column.
pub(crate) fn is_id(name: &str) -> bool {
    let digits = name.bytes().filter(u8::is_ascii_digit).count();
    digits > 0 && digits * 3 >= name.len()
}
