//! Text from the data, as a browser must be told to show it: in its own direction, and with its spaces.

use std::fmt::Write;

use crate::report::markup::escape;

/// A longer value is cut, since a table of them is read by its beginnings.
const LONGEST_VALUE: usize = 160;
/// In a shorter one the eye finds the difference unaided.
const LEAST_TO_MARK: usize = 24;
const SHOWN_BEFORE_DIFFERENCE: usize = 30;

/// A sentence of ours with names and values in it. Those that run from right to left are isolated, or a
/// browser would turn `'old' → 'new'` around.
pub(super) fn sentence(text: &str) -> String {
    let mut html = String::new();
    let mut follows_quote = false;
    for piece in text.split_inclusive(['\'', '→']) {
        let first = piece.find(is_right_to_left);
        let last = piece.char_indices().rfind(|(_, c)| is_right_to_left(*c));
        if let (Some(first), Some((last, letter))) = (first, last) {
            let is_quoted = follows_quote && piece.ends_with('\'');
            let (start, end) = if is_quoted { (0, piece.len() - 1) } else { (first, last + letter.len_utf8()) };
            let [before, own, after] = [&piece[..start], &piece[start..end], &piece[end..]].map(escape);
            let _ = write!(html, "{before}<bdi>{own}</bdi>{after}");
        } else {
            html += &escape(piece);
        }
        follows_quote = piece.ends_with('\'');
    }
    html
}

/// The blocks that Unicode keeps for Hebrew, Arabic and the other scripts of that direction.
fn is_right_to_left(c: char) -> bool {
    matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
        || matches!(c, '\u{10800}'..='\u{10fff}' | '\u{1e800}'..='\u{1efff}')
}

/// A cell's value or a column's name. Null and empty text are set apart from any text that spells them.
pub(super) fn value(text: Option<&str>) -> String {
    match text {
        None => "<i>null</i>".into(),
        Some("") => "<i>empty</i>".into(),
        Some(text) => excerpt(&text.chars().collect::<Vec<_>>(), 0..0),
    }
}

/// The two values of a cell that changed. In long ones the part that differs is marked, and its start is never cut off.
pub(super) fn change(old: Option<&str>, new: Option<&str>) -> [String; 2] {
    let sides = [old, new].map(|text| text.unwrap_or_default().chars().collect::<Vec<_>>());
    let [before, after] = &sides;
    if before.len().min(after.len()) < LEAST_TO_MARK {
        return [old, new].map(value);
    }
    let head = before.iter().zip(after).take_while(|(old, new)| old == new).count();
    let tail = before[head..].iter().rev().zip(after[head..].iter().rev()).take_while(|(old, new)| old == new).count();
    sides.each_ref().map(|letters| excerpt(letters, head..letters.len() - tail))
}

fn excerpt(letters: &[char], marked: std::ops::Range<usize>) -> String {
    let start = if marked.start > LONGEST_VALUE / 2 { marked.start - SHOWN_BEFORE_DIFFERENCE } else { 0 };
    let end = letters.len().min(start + LONGEST_VALUE);
    let marked_end = marked.end.min(end);
    let spell = |from, to| with_spaces(letters, from, to);
    let mut html = String::from(if start > 0 { "<bdi>…" } else { "<bdi>" });
    html += &spell(start, marked.start);
    if !marked.is_empty() {
        let _ = write!(html, "<mark>{}</mark>", spell(marked.start, marked_end));
    }
    html += &spell(marked_end, end);
    html + if end < letters.len() { "…</bdi>" } else { "</bdi>" }
}

/// Marks each space but a single plain one between two words.
fn with_spaces(letters: &[char], from: usize, to: usize) -> String {
    let is_word = |place: Option<usize>| place.and_then(|place| letters.get(place)).is_some_and(|c| !c.is_whitespace());
    let mut html = String::new();
    let mut plain = String::new();
    for (place, &letter) in letters.iter().enumerate().take(to).skip(from) {
        let is_ordinary = letter == ' ' && is_word(place.checked_sub(1)) && is_word(Some(place + 1));
        if letter.is_whitespace() && !letter.is_control() && !is_ordinary {
            let _ = write!(html, r#"{}<span class="space">{}</span>"#, escape(&plain), escape(&letter.to_string()));
            plain.clear();
        } else {
            plain.push(letter);
        }
    }
    html + &escape(&plain)
}
