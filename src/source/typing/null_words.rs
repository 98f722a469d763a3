//! The words that stand for null in text, such as `N/A`. Surveying and decoding share them, so they always agree.

use crate::model::value::is_null_word;

/// The one null word that is also a common code: Namibia, North America.
pub(super) const NOT_AVAILABLE: &[u8] = b"NA";

/// The words that mean null in untyped text: the usual ones, or the user's.
#[derive(Debug, Clone, Copy)]
pub(in crate::source) struct NullWords<'a>(pub Option<&'a [String]>);

impl NullWords<'_> {
    #[inline(always)]
    pub(super) fn contains(self, text: &[u8]) -> bool {
        match self.0 {
            // The first letter rules out nearly every cell, without a branch on its length.
            None => matches!(text.first(), Some(b'N' | b'n' | b'\\' | b'<' | b'#')) && is_null_word(text),
            Some(words) => words.iter().any(|word| word.as_bytes() == text),
        }
    }

    pub(super) fn are_chosen(self) -> bool {
        self.0.is_some()
    }
}
