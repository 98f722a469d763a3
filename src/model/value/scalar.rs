//! Small rules about single values, which every reader and the profiler must apply alike.

/// Strips the spaces that pad a value, no-break ones included.
#[inline]
pub(crate) fn trim(text: &[u8]) -> &[u8] {
    const NO_BREAK_SPACE: &[u8] = "\u{a0}".as_bytes();
    if let (Some(first), Some(last)) = (text.first(), text.last())
        && first.is_ascii_graphic()
        && last.is_ascii_graphic()
    {
        return text;
    }
    let mut rest = text.trim_ascii();
    while let Some(shorter) = rest.strip_prefix(NO_BREAK_SPACE).or_else(|| rest.strip_suffix(NO_BREAK_SPACE)) {
        rest = shorter.trim_ascii();
    }
    rest
}

/// `true` or `false` in any case.
#[inline]
pub(crate) fn parse_bool(text: &[u8]) -> Option<bool> {
    if text.eq_ignore_ascii_case(b"true") {
        Some(true)
    } else if text.eq_ignore_ascii_case(b"false") {
        Some(false)
    } else {
        None
    }
}

/// Flipping this bit makes signed integers sort as unsigned ones.
pub(crate) const SIGN: u64 = 1 << 63;

/// A key that sorts as the float does. Both zeros get one.
#[inline]
pub(crate) fn float_key(value: f64) -> u64 {
    // Adding zero turns -0.0 into 0.0.
    let bits = (value + 0.0).to_bits();
    // A negative float has every bit flipped, and any other only its sign.
    let ones_if_negative = (bits as i64 >> 63) as u64;
    bits ^ (ones_if_negative | SIGN)
}

/// The reverse of [`float_key`].
#[inline]
pub(crate) fn float_of_key(key: u64) -> f64 {
    f64::from_bits(if key & SIGN == 0 { !key } else { key ^ SIGN })
}

/// The words by which untyped text means null, unless the user names others.
pub(crate) const NULL_WORDS: [&str; 18] = [
    "NA", "N/A", "n/a", "NULL", "null", "NaN", "nan", "\\N", "<NA>", "#N/A", "#NULL!", "#DIV/0!", "#VALUE!", "#REF!",
    "#NAME?", "#NUM!", "#SPILL!", "#CALC!",
];

#[inline]
pub(crate) fn is_null_word(text: &[u8]) -> bool {
    // The first letter rules out nearly every cell, without a branch on its length.
    matches!(text.first(), Some(b'N' | b'n' | b'\\' | b'<' | b'#'))
        && NULL_WORDS.iter().any(|word| word.as_bytes() == text)
}
