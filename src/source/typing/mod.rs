//! Gives text its type, from every value.
//!
//! [`Evidence`] records which readings a column's cells allow, [`plan`] chooses one, and
//! [`decode`] applies it. A plan is first made from the opening rows. Decoding checks every cell
//! against it, and one that does not fit has the whole source surveyed and read again.

mod decode;
mod evidence;
mod plan;

pub(super) use decode::decode;
pub(crate) use evidence::Stray;
pub(super) use evidence::{Evidence, Survey};
pub(crate) use plan::{ColumnPlan, Variant};
pub(super) use plan::{Plan, plan};

/// The one null word that is also a common code: Namibia, North America.
const NOT_AVAILABLE: &[u8] = b"NA";

/// Whether untyped text means null by this word, unless the user names others.
#[inline]
pub(crate) fn is_null_word(text: &[u8]) -> bool {
    matches!(
        text,
        b"NA"
            | b"N/A"
            | b"n/a"
            | b"NULL"
            | b"null"
            | b"NaN"
            | b"nan"
            | b"\\N"
            | b"<NA>"
            | b"#N/A"
            | b"#NULL!"
            | b"#DIV/0!"
            | b"#VALUE!"
            | b"#REF!"
            | b"#NAME?"
            | b"#NUM!"
            | b"#SPILL!"
            | b"#CALC!"
    )
}

/// The words that mean null in untyped text: the usual ones, or the user's.
#[derive(Debug, Clone, Copy)]
pub(super) struct NullWords<'a>(pub Option<&'a [String]>);

impl NullWords<'_> {
    #[inline(always)]
    fn contains(self, text: &[u8]) -> bool {
        match self.0 {
            // The first letter rules out nearly every cell, without a branch on its length.
            None => matches!(text.first(), Some(b'N' | b'n' | b'\\' | b'<' | b'#')) && is_null_word(text),
            Some(words) => words.iter().any(|word| word.as_bytes() == text),
        }
    }

    fn are_chosen(self) -> bool {
        self.0.is_some()
    }
}
