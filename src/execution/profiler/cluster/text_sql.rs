//! What a text spells, and its shape, in SQL. A shape is as `shape.rs` defines it, and a test holds the two together.

use crate::execution::profiler::shape::{EXAMINED_BYTES, SHORTEST_DIGEST, SYMBOLS};
use crate::source::{CellSql, sql};

/// Before a word that may mean null, in place of a kind.
pub(super) const WORD: &str = "word ";

/// The name of what a trimmed text spells, or [`WORD`] and the text if it is one of `words`.
pub(super) fn kind(text: &str, words: &[String]) -> String {
    let spells = |pattern: &str| format!("regexp_like({text}, '^{pattern}$')");
    let words: Vec<String> = words.iter().map(|word| sql::text(word)).collect();
    let timestamp = format!("{}{}", CellSql::DATE, CellSql::CLOCK);
    format!(
        "CASE WHEN {text} = '' THEN 'blank' WHEN {text} IN ({}) THEN '{WORD}' || {text}
      WHEN length({text}) > 40 THEN 'text'
      WHEN {text} >= ':' THEN CASE WHEN lower({text}) IN ('true', 'false') THEN 'bool'
        WHEN lower({text}) IN ('inf', 'infinity') THEN 'number' WHEN {} THEN 'code' ELSE 'text' END
      WHEN {} THEN IF(TRY_CAST({text} AS bigint) IS NULL, 'text', 'integer') WHEN {} THEN 'number'
      WHEN {} THEN 'date' WHEN {} THEN 'timestamp'
      WHEN {} THEN 'zoned' ELSE 'text' END",
        words.join(", "),
        spells("[A-Z][A-Z0-9]{1,3}"),
        spells(CellSql::INTEGER),
        spells(CellSql::NUMBER),
        spells(CellSql::DATE),
        spells(&timestamp),
        spells(&format!("{timestamp}{}", CellSql::ZONE)),
    )
}

fn replaced(text: &str, steps: &[(&str, &str)]) -> String {
    steps.iter().fold(text.to_owned(), |text, (pattern, by)| format!("regexp_replace({text}, '{pattern}', '{by}')"))
}

/// The part of a text that its shape is taken from.
pub(super) fn head(text: &str) -> String {
    format!("from_utf8(substr(to_utf8({text}), 1, {EXAMINED_BYTES}))")
}

/// The first half of the work, done for every value: each run of one class of letters becomes one symbol. Far fewer
/// outlines than values are left for [`shape`].
pub(super) fn outline(head: &str) -> String {
    let is_digest =
        format!("length({head}) >= {SHORTEST_DIGEST} AND regexp_like({head}, '\\A[-0-9]*[a-fA-F][-0-9a-fA-F]*\\z')");
    let of_digest = replaced(head, &[("[0-9a-fA-F]+", "h")]);
    let of_words = replaced(head, &[("[a-z]+", "a"), ("[A-Z]+", "A"), ("[0-9]+", "9")]);
    format!("IF({is_digest}, {of_digest},\n        {of_words})")
}

/// The symbols of the shape, from an outline.
pub(super) fn shape(outline: &str) -> String {
    // The local profiler stops at a full shape, so its last two symbols are never joined with what follows.
    let first_symbols = format!("^((?>[aAw](?: [aAw])*|.){{0,{}}}.{{0,2}}).*", SYMBOLS - 2);
    replaced(
        outline,
        &[
            // A letter outside ASCII has the case of those beside it.
            (r"[\x00-\x20\x7F]", " "),
            ("[^ -~]+", "f"),
            ("f(?=[aA])|(?<=[aA])f", ""),
            (r"(.)\1+", "$1"),
            ("[aA]{2,}|f", "w"),
            ("[aAw9]{3,}", "x"),
            // Words with only a space between them are one. An `s` keeps apart the letters that digits follow.
            (" (?=[aAw]9)", "s"),
            (&first_symbols, "$1"),
            (r"([aA])(?: \1)+", "$1"),
            ("[aAw](?: [aAw])+", "w"),
            ("s", " "),
        ],
    )
}
