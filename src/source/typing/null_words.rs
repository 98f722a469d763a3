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
            None => is_null_word(text),
            Some(words) => words.iter().any(|word| word.as_bytes() == text),
        }
    }

    /// The bytes that a cell may start with if it is blank or one of the words, padded or not.
    pub(super) fn initials(self) -> [bool; 256] {
        let mut initials = [false; 256];
        // The last is the first byte of a no-break space.
        let padding = b" \t\n\r\x0c\xc2".iter().copied();
        let of_words: Vec<u8> = match self.0 {
            None => br"Nn\<#".to_vec(),
            Some(words) => words.iter().filter_map(|word| word.bytes().next()).collect(),
        };
        for byte in padding.chain(of_words) {
            initials[usize::from(byte)] = true;
        }
        initials
    }

    pub(super) fn are_chosen(self) -> bool {
        self.0.is_some()
    }
}
