//! Fingerprints of the lines that are no rows.

use xxhash_rust::xxh3::xxh3_64;

use crate::model::{Aside, Fingerprint, SetAside};

/// One entry for each line of `text` that holds something.
pub(super) fn lines(text: &[u8], delimiter: u8) -> impl Iterator<Item = SetAside> {
    let lines = text.split(|byte| matches!(byte, b'\n' | b'\r')).map(move |line| words(line, delimiter));
    lines.filter(|words| !words.is_empty()).map(|words| SetAside::of(Aside::Lines, &words))
}

/// What a line or a cell is recognised by in another version.
pub(super) fn fingerprint(text: &[u8], delimiter: u8) -> Fingerprint {
    Fingerprint(xxh3_64(&words(text, delimiter)))
}

/// A sentence is split into cells by one delimiter and not by another, so none of them has a say.
fn words(text: &[u8], delimiter: u8) -> Vec<u8> {
    let parts = text.split(|byte| *byte == delimiter || b",;|\"".contains(byte) || byte.is_ascii_whitespace());
    parts.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(&b' ')
}
