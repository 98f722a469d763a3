//! Reads TOML into a struct.
//!
//! Every scalar arrives as the text that was written, so a field is a `String` that its user parses.
//! That makes `header_row = 3` and `"3"` the same, and keeps `null_values = [-9.90]` exact.

use std::ops::Range;

use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue, Deserializer};

use crate::error::{Error, Result};
use crate::text::{quoted, suggestion};

pub(crate) fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    let line = |error: &toml::de::Error| line_of(text, error.span().unwrap_or_default());
    let mut document = DeTable::parse(text).map_err(|error| {
        Error::usage(format_args!("not valid TOML: {}", error.message()))
            .on_line(line(&error))
            .advise("quote text, and write Windows paths with / or in single quotes")
    })?;
    for (_, value) in document.get_mut().iter_mut() {
        make_scalars_text(value.get_mut());
    }
    T::deserialize(Deserializer::from(document)).map_err(|error| explain(error.message()).on_line(line(&error)))
}

/// The line of `text` on which a [`toml::Spanned`] value begins.
pub(crate) fn line_of(text: &str, span: Range<usize>) -> u64 {
    text.bytes().take(span.start).filter(|byte| *byte == b'\n').count() as u64 + 1
}

/// The parser's own limit on nesting bounds the recursion.
fn make_scalars_text(value: &mut DeValue<'_>) {
    match value {
        DeValue::String(_) => {}
        DeValue::Integer(number) => *value = DeValue::String(number.to_string().into()),
        DeValue::Float(number) => *value = DeValue::String(number.to_string().into()),
        DeValue::Boolean(flag) => *value = DeValue::String(flag.to_string().into()),
        DeValue::Datetime(time) => *value = DeValue::String(time.to_string().into()),
        DeValue::Array(items) => {
            for item in items.iter_mut() {
                make_scalars_text(item.get_mut());
            }
        }
        DeValue::Table(table) => {
            for (_, item) in table.iter_mut() {
                make_scalars_text(item.get_mut());
            }
        }
    }
}

/// The `toml` crate keeps only serde's message, such as "unknown field `a`, expected `b` or `c`".
fn explain(message: &str) -> Error {
    for (prefix, noun) in [("unknown field `", "key"), ("unknown variant `", "choice")] {
        if let Some(rest) = message.strip_prefix(prefix)
            && let Some((name, expected)) = rest.rsplit_once("`, expected ")
        {
            let known: Vec<_> = expected.split('`').skip(1).step_by(2).collect();
            return Error::usage(format_args!("unknown {noun} {}", quoted(name))).advise(suggestion(name, &known));
        }
    }
    if let Some(rest) = message.strip_prefix("invalid type: ")
        && let Some((found, expected)) = rest.rsplit_once(", expected ")
    {
        return Error::usage(format_args!("expected {}, found {}", plain_words(expected), plain_words(found)));
    }
    Error::usage(message)
}

fn plain_words(serde_words: &str) -> String {
    match serde_words {
        "a string" => "a name".into(),
        "sequence" => "a list".into(),
        "map" | "a map" => "a mapping".into(),
        other => match other.strip_prefix("string ") {
            Some(text) => quoted(text.trim_matches('"')),
            None => other.into(),
        },
    }
}
