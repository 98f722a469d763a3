//! Words and numbers as people read them. Whatever comes from data is made safe to print here.

use std::borrow::Cow;
use std::fmt::Write;

const LONGEST_QUOTE: usize = 60;
const LONGEST_LIST: usize = 5;
const MOST_CHOICES: usize = 12;
/// A name that is less alike than this, from 0 to 1, is another name and no misspelling.
const LEAST_SIMILARITY: f64 = 0.4;

/// Whether a terminal would act on the character, hide it, or reorder the text around it.
/// The browser's crate has the same list, in its `text::safe`.
fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// Makes text safe for a terminal: control and direction characters are spelled out.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if is_unprintable(c) {
            safe.extend(c.escape_default());
        } else {
            safe.push(c);
        }
    }
    Cow::Owned(safe)
}

/// A value or name from the data, in quotes and of bounded length.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(LONGEST_QUOTE) {
        Some((cut, _)) => format!("'{}…'", printable(&text[..cut])),
        None => format!("'{}'", printable(text)),
    }
}

/// In double quotes, with the escapes that YAML and TOML share, and safe to print.
pub(crate) fn string_literal(text: &str) -> String {
    let mut literal = String::from('"');
    for c in text.chars() {
        if c == '"' || c == '\\' {
            literal.push('\\');
            literal.push(c);
        } else if is_unprintable(c) {
            let _ = write!(literal, "\\u{:04x}", u32::from(c));
        } else {
            literal.push(c);
        }
    }
    literal.push('"');
    literal
}

/// A name or a text as SQL has it: between `quote`s, with any inside it doubled.
pub(crate) fn enclosed(text: &str, quote: char) -> String {
    let escaped = text.replace(quote, &format!("{quote}{quote}"));
    format!("{quote}{escaped}{quote}")
}

/// The first few names in quotes, and a count of the rest.
pub(crate) fn some_quoted<S: AsRef<str>>(names: &[S]) -> String {
    some_of(names.iter().map(|name| quoted(name.as_ref())), LONGEST_LIST)
}

/// Up to `most` items joined by commas, and a count of the rest.
pub(crate) fn some_of(items: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    let rest = items.len().saturating_sub(most);
    let mut list = items.take(most).collect::<Vec<_>>().join(", ");
    if rest > 0 {
        let _ = write!(list, " and {rest} more");
    }
    list
}

/// The words of a list that the user typed, without the spaces around them.
pub(crate) fn split_at_commas(list: &str) -> Vec<String> {
    list.split(',').map(str::trim).filter(|word| !word.is_empty()).map(String::from).collect()
}

/// `1234567` as `1,234,567`.
pub(crate) fn grouped(count: u64) -> String {
    let digits = count.to_string();
    let mut text = String::new();
    for (index, digit) in digits.char_indices() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `1 row`, `2,000 rows`.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// A number to four significant digits, with every digit before the point.
pub(crate) fn brief(value: f64) -> String {
    let size = value.abs();
    if size == 0.0 {
        return "0".into();
    }
    if !(1e-4..1e15).contains(&size) {
        return format!("{value:.3e}");
    }
    let decimals = (3 - size.log10().floor() as i32).max(0) as usize;
    let text = format!("{value:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').into() }
}

/// A share as a percentage that reads 0% or 100% only when it is exactly that.
pub(crate) fn percent(share: f64) -> String {
    match share * 100.0 {
        value if value > 0.0 && value < 0.05 => "under 0.1%".into(),
        value if (99.95..100.0).contains(&value) => "over 99.9%".into(),
        value => format!("{}%", format!("{value:.1}").trim_end_matches(".0")),
    }
}

/// The local date, or that of `SOURCE_DATE_EPOCH`, which makes output reproducible.
pub(crate) fn today() -> String {
    let now = match source_date_epoch() {
        Some(instant) => instant.to_zoned_datetime(jiff::tz::TimeZone::UTC),
        None => jiff::ZonedDateTime::now(),
    };
    now.date().to_string()
}

fn source_date_epoch() -> Option<jiff::Timestamp> {
    let seconds = std::env::var("SOURCE_DATE_EPOCH").ok()?.parse().ok()?;
    jiff::Timestamp::from_second(seconds).ok()
}

/// The candidate that `wanted` is most likely a misspelling of.
pub(crate) fn nearest<'a>(wanted: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wanted = wanted.to_lowercase();
    candidates
        .into_iter()
        .map(|name| (strsim::normalized_damerau_levenshtein(&wanted, &name.to_lowercase()), name))
        .filter(|(similarity, _)| *similarity >= LEAST_SIMILARITY)
        .min_by(|a, b| b.0.total_cmp(&a.0))
        .map(|(_, name)| name)
}

/// The way out of a wrong name: the nearest right one, or those that exist.
pub(crate) fn suggestion(wanted: &str, candidates: &[&str]) -> String {
    match nearest(wanted, candidates.iter().copied()) {
        Some(name) => format!("did you mean {}?", quoted(name)),
        None => format!("choose from {}", some_of(candidates.iter().map(|name| quoted(name)), MOST_CHOICES)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_well() {
        assert_eq!(grouped(1_234_567), "1,234,567");
        assert_eq!([49.987_65, 1200.4, 0.001_5, 100.0].map(brief), ["49.99", "1200", "0.0015", "100"]);
        assert_eq!([0.0, 1e-6, 0.25, 0.999_99, 1.0].map(percent), ["0%", "under 0.1%", "25%", "over 99.9%", "100%"]);
    }

    #[test]
    fn direction_overrides_are_spelled_out() {
        assert_eq!(printable("a\u{202e}b\u{9b}é"), r"a\u{202e}b\u{9b}é");
    }
}
