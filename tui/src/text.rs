//! Text fitted to cells. All that is drawn passes through here, so data never acts on the terminal.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// No screen shows more of one value, and a field can be megabytes long.
const LONGEST: usize = 8000;

/// Spells out control and direction characters. The main crate has the same list, in its `text::is_unprintable`.
pub fn safe(text: &str) -> String {
    let mut shown = String::new();
    for c in text.chars().take(LONGEST) {
        let steers = matches!(c, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}');
        if c.is_control() || steers { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown + if text.chars().nth(LONGEST).is_some() { "…" } else { "" }
}

pub fn width(text: &str) -> usize {
    safe(text).width()
}

/// The longest start of `text` that fits, in bytes.
fn fitting(text: &str, cells: usize) -> usize {
    let mut used = 0;
    for (at, c) in text.char_indices() {
        used += c.width().unwrap_or(0);
        if used > cells {
            return at;
        }
    }
    text.len()
}

/// At most `cells` wide.
pub fn cut(text: &str, cells: usize) -> String {
    let text = safe(text);
    match cells {
        _ if text.width() <= cells => text,
        0 => String::new(),
        _ => format!("{}…", &text[..fitting(&text, cells - 1)]),
    }
}

/// At most `cells` wide. It keeps both ends, since long names often begin alike.
pub fn cut_name(name: &str, cells: usize) -> String {
    let name = safe(name);
    if name.width() <= cells {
        return name;
    }
    let start = cut(&name, cells.div_ceil(2));
    let backwards: String = name.chars().rev().collect();
    let end = &backwards[..fitting(&backwards, cells - start.width())];
    start + &end.chars().rev().collect::<String>()
}

/// Exactly `cells` wide.
pub fn fit(text: &str, cells: usize) -> String {
    let text = cut(text, cells);
    let padding = cells.saturating_sub(text.width());
    text + &" ".repeat(padding)
}

/// Breaks at spaces where it can. There is always at least one line.
pub fn wrap(text: &str, cells: usize) -> Vec<String> {
    let text = safe(text);
    let mut lines = Vec::new();
    let mut rest = text.as_str();
    loop {
        let end = fitting(rest, cells.max(2));
        if end == rest.len() {
            lines.push(rest.to_owned());
            return lines;
        }
        let space = if rest[end..].starts_with(' ') { Some(end) } else { rest[..end].rfind(' ') };
        let (line, next) = match space.filter(|space| *space > 0) {
            Some(space) => (&rest[..space], &rest[space + 1..]),
            None => rest.split_at(end.max(rest.ceil_char_boundary(1))),
        };
        lines.push(line.to_owned());
        rest = next;
    }
}

pub fn grouped(count: u64) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

/// At most about six digits, for an axis.
pub fn brief(number: f64) -> String {
    match number.abs() {
        0.0 => "0".into(),
        size if !(1e-3..1e15).contains(&size) => format!("{number:.2e}"),
        1e9.. => format!("{:.2}G", number / 1e9),
        1e6.. => format!("{:.2}M", number / 1e6),
        1e4.. => format!("{:.1}k", number / 1e3),
        size if size >= 1e3 || number.fract() == 0.0 => format!("{number:.0}"),
        10.0.. => format!("{number:.1}"),
        1.0.. => format!("{number:.2}"),
        _ => format!("{number:.4}"),
    }
}

/// `needle` is in lower case.
pub fn mentions(text: &str, needle: &str) -> bool {
    text.to_lowercase().contains(needle)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_and_control_characters_keep_to_their_cells() {
        assert_eq!(fit("東京都庁", 6), "東京… ");
        assert_eq!(fit("a\x1b[2J", 12), r"a\u{1b}[2J  ");
        assert_eq!([0, 1, 9].map(|cells| cut_name("Basic Stats 東京", cells)), ["", "…", "Basi…東京"]);
        assert_eq!(wrap("one two 東京都庁", 7), ["one two", "東京都", "庁"]);
    }
}
