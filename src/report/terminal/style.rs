//! Colours that read on dark and light terminals, and text fitted to a width.

use anstyle::{AnsiColor, Style};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::verdict::Severity;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const OLD: Style = AnsiColor::Magenta.on_default();
pub const NEW: Style = AnsiColor::Cyan.on_default();
pub const ERROR: Style = AnsiColor::Red.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub const SUCCESS: Style = AnsiColor::Green.on_default().bold();

pub fn of_severity(severity: Option<Severity>) -> Style {
    let colour = match severity {
        Some(Severity::Major) => AnsiColor::Red,
        Some(Severity::Minor) => AnsiColor::Yellow,
        Some(Severity::Patch) => AnsiColor::Blue,
        None => AnsiColor::Green,
    };
    colour.on_default().bold()
}

pub fn paint(style: Style, text: impl std::fmt::Display) -> String {
    format!("{style}{text}{style:#}")
}

/// Breaks at spaces. A word that is wider than a line keeps one to itself, so paths stay whole.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut().filter(|line| line.width() + 1 + word.width() <= width) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(word.into()),
        }
    }
    lines
}

/// Exactly `width` cells: padded, or cut with an ellipsis.
pub fn fit(text: &str, width: usize) -> String {
    let mut fitted = String::new();
    if text.width() <= width {
        fitted.push_str(text);
    } else {
        let mut used = 0;
        for c in text.chars() {
            used += c.width().unwrap_or(0);
            if used >= width {
                break;
            }
            fitted.push(c);
        }
        fitted.push('…');
    }
    let padding = width.saturating_sub(fitted.width());
    fitted + &" ".repeat(padding)
}
