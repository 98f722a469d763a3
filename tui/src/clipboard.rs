//! Copying through the terminal (OSC 52), which also works over SSH.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

/// Terminals drop a longer text without a word.
pub const MOST_BYTES: usize = 74_000;

pub fn sequence(text: &str) -> String {
    format!("\x1b]52;c;{}\x07", STANDARD.encode(text))
}

/// A value that stays one cell of text wherever it is pasted: no line ends in a shell, and no formula in a spreadsheet.
pub fn inert(value: &str) -> String {
    let is_formula = value.trim_start().starts_with(['=', '+', '-', '@']) && value.parse::<f64>().is_err();
    let mut text = String::from(if is_formula { "'" } else { "" });
    for c in value.chars() {
        if c.is_control() { text.extend(c.escape_default()) } else { text.push(c) }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pasted_value_does_nothing() {
        assert_eq!(["=1+1", "-1.5", "a\nb\t", " @x"].map(inert), ["'=1+1", "-1.5", r"a\nb\t", "' @x"]);
        assert_eq!(sequence("é"), "\x1b]52;c;w6k=\x07");
    }
}
