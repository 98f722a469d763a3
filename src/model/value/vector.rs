//! A list of numbers, or of such lists, as its canonical JSON.

/// Its elements as they are written, in order.
pub(crate) fn elements(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(is_punctuation).filter(|element| !element.is_empty())
}

/// Whether both are lists, nested alike and of the same lengths.
pub(crate) fn have_one_shape(a: &[u8], b: &[u8]) -> bool {
    let [a_marks, b_marks] = [a, b].map(|text| text.iter().copied().filter(is_punctuation));
    let [a_gaps, b_gaps] = [a, b].map(|text| text.split(is_punctuation).map(<[u8]>::is_empty));
    a.starts_with(b"[") && a_marks.eq(b_marks) && a_gaps.eq(b_gaps)
}

/// The same list, with each element for which `replace` gives another.
pub(crate) fn with_elements(text: &[u8], replace: impl Fn(&[u8]) -> Option<String>) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len());
    for piece in text.chunk_by(|a, b| is_punctuation(a) == is_punctuation(b)) {
        match replace(piece) {
            Some(element) => out.extend_from_slice(element.as_bytes()),
            None => out.extend_from_slice(piece),
        }
    }
    out
}

fn is_punctuation(byte: &u8) -> bool {
    matches!(byte, b'[' | b']' | b',')
}
