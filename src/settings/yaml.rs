//! Reads YAML into a struct, within limits that keep a short file from using up the stack or the memory.

use std::ops::Range;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_saphyr::budget::BudgetBreach;
use serde_saphyr::granit_parser::{Scanner, StrInput, TokenType};
use serde_saphyr::{Error as YamlError, Location, MergeKeyPolicy, NonFiniteFloatPolicy, Options, Spanned};

use crate::error::{Error, ErrorKind, Result};
use crate::text::{quoted, suggestion};

const DEEPEST: usize = 32;
/// Aliases can repeat one another, so a short file could stand for billions of values.
const MOST_VALUES: usize = 4_000_000;
/// A list or a mapping takes two of the parser's events.
const MOST_EVENTS: usize = 2 * MOST_VALUES;
const MOST_EXPANDED_BYTES: usize = 128 << 20;

/// How the errors of one kind of file are classed and worded.
pub(crate) struct Wording {
    pub kind: ErrorKind,
    /// What to call an unknown key, given the keys that could stand in its place.
    pub key_noun: fn(known: &[&str]) -> &'static str,
}

/// A value with its place in the file, for mistakes that show only after parsing.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(from = "Spanned<T>")]
pub(crate) struct Located<T> {
    pub value: T,
    pub line: u64,
    /// For a scalar, the bytes that spell it in the text [`without_tags`].
    pub span: Range<usize>,
}

impl<T> From<Spanned<T>> for Located<T> {
    fn from(spanned: Spanned<T>) -> Self {
        Self { value: spanned.value, line: spanned.defined.line(), span: byte_span(spanned.defined) }
    }
}

fn byte_span(location: Location) -> Range<usize> {
    let start = location.span().byte_offset().unwrap_or_default() as usize;
    let length = location.span().byte_len().unwrap_or_default() as usize;
    start..start + length
}

/// The one document in `text`. An empty file gives the default.
pub(crate) fn parse<T: DeserializeOwned + Default>(text: &str, wording: &Wording) -> Result<Located<T>> {
    let text = &without_tags(text);
    let documents: Vec<Located<T>> =
        serde_saphyr::from_str_multiple_with_options(text, options()).map_err(|error| {
            let line = error.locations().map_or(1, |locations| locations.defined_location.line());
            explain(error.original_error(), text, wording).on_line(line.max(1))
        })?;
    if let Some(second) = documents.get(1) {
        let error = Error::new(wording.kind, "a second document begins");
        return Err(error.on_line(second.line).advise("keep one document in a file"));
    }
    Ok(documents.into_iter().next().unwrap_or_else(|| Located { value: T::default(), line: 1, span: 0..0 }))
}

/// Type tags such as `!!int` are ignored, since what reads a value decides its type. The library cannot be told so.
///
/// Every line keeps its number.
pub(crate) fn without_tags(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut resume_at = 0;
    // A mistake ends the scan, and the parser reports it.
    for token in Scanner::new(StrInput::new(text)).map_while(|token| token.ok()) {
        if let TokenType::Tag { .. } = token.token_type()
            && let Some(tag) = token.span().byte_range()
            && let Some(before) = text.get(resume_at..tag.start)
            && let Some(after) = text.get(tag.end..)
        {
            kept.push_str(before);
            // The spaces go too, or a tagged key would be indented further than its neighbours.
            resume_at = text.len() - after.trim_start_matches([' ', '\t']).len();
        }
    }
    kept.push_str(&text[resume_at..]);
    kept
}

fn options() -> Options {
    serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_depth: DEEPEST,
            max_nodes: MOST_VALUES,
            max_events: MOST_EVENTS,
            max_aliases: MOST_VALUES,
            max_anchors: MOST_VALUES,
            max_recorded_anchor_events: MOST_EVENTS,
            max_total_scalar_bytes: MOST_EXPANDED_BYTES,
            // Hundreds of columns may well share one list of values.
            enforce_alias_anchor_ratio: false,
        },
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: MOST_EVENTS },
        merge_keys: MergeKeyPolicy::AsOrdinary,
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        non_finite_float_policy: NonFiniteFloatPolicy::PassThrough,
        with_snippet: false,
    }
}

/// Says what is wrong in the words of someone who writes the file, and not in those of Rust's types.
fn explain(error: &YamlError, text: &str, wording: &Wording) -> Error {
    let mistake = |cause: &str| Error::new(wording.kind, cause);
    let expected = |wanted: &str| mistake(&format!("expected {wanted}, found {}", found_at(error, text)));
    match error {
        YamlError::SerdeUnknownField { field, expected: known, .. } => {
            let noun = (wording.key_noun)(known);
            mistake(&format!("unknown {noun} {}", quoted(field))).advise(suggestion(field, known))
        }
        YamlError::DuplicateMappingKey { key, .. } => {
            let key = key.as_deref().map_or("a key".into(), quoted);
            mistake(&format!("{key} appears twice")).advise("merge the two into one")
        }
        YamlError::Unexpected { expected: "sequence start", .. } => {
            expected("a list").advise("write [a, b], or one item on each line after a dash")
        }
        YamlError::Unexpected { expected: "mapping start", .. } => expected("a mapping").advise("write name: value"),
        YamlError::Unexpected { expected: "string scalar", .. } => expected("a name"),
        YamlError::NullIntoString { .. } => mistake("expected a name, found nothing"),
        YamlError::SerdeInvalidType { expected: wanted, unexpected, .. } => {
            let found = if unexpected == "sequence" { "a list" } else { "nothing" };
            mistake(&format!("expected {wanted}, found {found}"))
        }
        YamlError::RecursiveReferencesRequireWeakTypes { .. } => mistake("an alias stands inside its own anchor"),
        YamlError::Budget { breach: BudgetBreach::Depth { .. }, .. } => {
            mistake(&format!("it is nested more than {DEEPEST} levels deep"))
        }
        YamlError::Budget { .. } | YamlError::AliasReplayLimitExceeded { .. } => {
            mistake("it expands to millions of values").advise("use fewer aliases")
        }
        other => {
            // The library appends the place, which our error gives by itself.
            let message = other.to_string();
            let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
            mistake(&format!("not valid YAML: {cause}"))
                .advise("indent with spaces, and quote names that hold a colon or a bracket")
        }
    }
}

/// Describes the value at which `error` points. Only a scalar spans more than its first mark.
fn found_at(error: &YamlError, text: &str) -> String {
    let span = error.location().map(byte_span).unwrap_or_default();
    let rest = text.get(span.start..).unwrap_or_default();
    match text.get(span).unwrap_or_default() {
        "[" | "-" => "a list".into(),
        "" if rest.starts_with('-') => "a list".into(),
        "" if rest.lines().next().is_some_and(|line| line.contains(':')) => "a mapping".into(),
        "{" => "a mapping".into(),
        "" | "~" | "null" => "nothing".into(),
        scalar => quoted(scalar.trim_matches(['"', '\''])),
    }
}

#[cfg(test)]
mod tests {
    use serde::de::IgnoredAny;

    use super::*;

    const WORDING: Wording = Wording { kind: ErrorKind::Rules, key_noun: |_| "key" };

    fn failure(text: &str) -> String {
        parse::<IgnoredAny>(text, &WORDING).unwrap_err().to_string()
    }

    #[test]
    fn scalars_keep_their_spelling() {
        let names = parse::<Vec<String>>("[no, 007, 1.10, 2026-01-31, 'null', 0x1F]", &WORDING).unwrap();
        assert_eq!(names.value, ["no", "007", "1.10", "2026-01-31", "null", "0x1F"]);
    }

    #[test]
    fn type_tags_are_ignored() {
        let text = "!!map # é !!int\n!!str a: !!seq [!!int 007, &x !!float 1.10, *x]\nb: ['!!int 7', x !y, !own z]\n";
        let lists = parse::<std::collections::BTreeMap<String, Vec<String>>>(text, &WORDING).unwrap().value;
        assert_eq!(lists["a"], ["007", "1.10", "1.10"]);
        assert_eq!(lists["b"], ["!!int 7", "x !y", "z"]);
        assert_eq!(failure("a: !!int\n  1\n!!str a: 3\n"), "line 3: 'a' appears twice");
    }

    #[test]
    fn nesting_is_bounded() {
        assert_eq!(
            failure(&format!("{}{}", "[".repeat(33), "]".repeat(33))),
            "line 1: it is nested more than 32 levels deep"
        );
    }

    #[test]
    fn a_repeated_key_would_drop_the_first_and_is_refused() {
        assert_eq!(failure("a: 1\nb: 2\na: 3\n"), "line 3: 'a' appears twice");
    }

    #[test]
    fn aliases_cannot_multiply_without_bound() {
        let levels: String =
            (1..12).map(|n| format!("a{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 9].join(", "))).collect();
        assert!(failure(&format!("a0: &a0 {}\n{levels}", "x".repeat(9000))).contains("millions of values"));
    }
}
