//! Allowances for the profiles that DataSemver 0.8.2 writes, which is a Python program.

use std::borrow::Cow;

use crate::model::value::LogicalType;

/// The type that a pandas `dtype` stands for.
pub(super) fn logical_type(dtype: &str) -> LogicalType {
    match dtype {
        "bool" => LogicalType::Bool,
        "int64" => LogicalType::INT64,
        "float64" => LogicalType::FLOAT64,
        _ if dtype.starts_with("datetime") || dtype.starts_with("timestamp") => LogicalType::timestamp(None),
        _ => LogicalType::STRING,
    }
}

/// Python writes `NaN` and `Infinity`, which are not JSON. Outside strings, they become null.
pub(super) fn without_non_finite(text: &str) -> Cow<'_, str> {
    const WORDS: [&str; 3] = ["NaN", "Infinity", "-Infinity"];
    if !WORDS.iter().any(|word| text.contains(word)) {
        return text.into();
    }
    let mut mended = String::with_capacity(text.len());
    let mut rest = text;
    let mut in_string = false;
    let mut is_escaped = false;
    while let Some(next) = rest.chars().next() {
        if !in_string && let Some(after) = WORDS.iter().find_map(|word| rest.strip_prefix(word)) {
            mended.push_str("null");
            rest = after;
            continue;
        }
        if next == '"' && !is_escaped {
            in_string = !in_string;
        }
        is_escaped = next == '\\' && !is_escaped;
        mended.push(next);
        rest = &rest[next.len_utf8()..];
    }
    mended.into()
}
