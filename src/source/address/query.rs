//! A query in place of a table's name: `URL#(select …)`.
//!
//! It is taken as it is written, with nothing percent-encoded, so it is cut off before the rest of the URL is looked at.

/// Only these begin a query. Any other text after `#(` may be the name of a table, or a part of a password.
const OPENINGS: [&str; 5] = ["select", "with", "values", "table", "from"];

/// Whether what follows a `#` is meant as a query. Only the database can tell whether it is a sound one.
pub(crate) fn is_query(text: &str) -> bool {
    if !text.starts_with('(') {
        return false;
    }
    let start = text.trim_start_matches(|letter: char| letter == '(' || letter.is_whitespace());
    let mut words = start.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let word = words.next().unwrap_or_default();
    let is_comment = start.starts_with("--") || start.starts_with("/*");
    is_comment || OPENINGS.iter().any(|opening| word.eq_ignore_ascii_case(opening))
}

/// What comes before the `#`, and the query with its parentheses.
pub(super) fn split_query(text: &str) -> Option<(&str, &str)> {
    let (hash, _) = text.match_indices('#').find(|(hash, _)| is_query(&text[hash + 1..]))?;
    Some((&text[..hash], &text[hash + 1..]))
}

/// For a report, which gives a source one line.
pub(super) fn on_one_line(query: &str) -> String {
    query.lines().map(str::trim).collect::<Vec<_>>().join(" ")
}
