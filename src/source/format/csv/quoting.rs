//! Finds another meaning for the quotes of a text, once the usual one has led to something odd.

use memchr::memmem;

use super::tokenizer::{Dialect, Quoting, Tokenizer};
use crate::source::limits;

/// Whether `text`, some whole rows of `width` fields, has escaped quotes and is sound if they are read so.
pub(super) fn has_backslash_escapes(text: &[u8], dialect: Dialect, width: usize) -> bool {
    memmem::find(text, b"\\\"").is_some() && is_sound(text, Dialect { quoting: Quoting::Backslash, ..dialect }, width)
}

fn is_sound(text: &[u8], dialect: Dialect, width: usize) -> bool {
    let mut tokenizer = Tokenizer::new(text, dialect);
    let mut fields = Vec::new();
    loop {
        fields.clear();
        match tokenizer.record(&mut fields, width + 1) {
            Ok(true) if fields.get(width).is_none_or(|surplus| surplus.is_empty()) => {}
            Ok(false) => return !tokenizer.seen.text_after_quote,
            Ok(true) | Err(_) => return false,
        }
    }
}

/// Whether a quote runs over lines, or over fields, that are whole rows as they stand.
pub(super) fn has_stray_quote(text: &[u8], dialect: Dialect, width: usize) -> bool {
    // Quoted prose holds commas often enough to pass for rows, but not tabs.
    if dialect.delimiter != b'\t' || width < 2 || !text.contains(&b'"') {
        return false;
    }
    let is_row = |line: &&[u8]| memchr::memchr_iter(b'\t', line).count() + 1 == width;
    let mut tokenizer = Tokenizer::new(text, dialect);
    let mut fields = Vec::new();
    loop {
        fields.clear();
        let start = tokenizer.position();
        match tokenizer.record(&mut fields, limits::COLUMNS) {
            Ok(false) => return false,
            Ok(true) => {
                let record = &text[start..tokenizer.position()];
                let count = lines(record).count();
                // One of many rows may be short for reasons of its own.
                let mostly_rows = lines(record).filter(is_row).count() * 10 > count * 9;
                if mostly_rows && (count > 1 || fields.len() < width) {
                    return true;
                }
            }
            Err(_) => return lines(&text[start..]).take(2).filter(is_row).count() == 2,
        }
    }
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| matches!(byte, b'\n' | b'\r')).filter(|line| !line.is_empty())
}
