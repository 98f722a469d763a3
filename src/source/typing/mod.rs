//! Gives text its type, from every value.
//!
//! [`Evidence`] records which readings a column's cells allow, [`plan`] chooses one, and
//! [`decode`] applies it. A plan is first made from the opening rows. Decoding checks every cell
//! against it, and one that does not fit has the whole source surveyed and read again.

mod decode;
mod evidence;
mod plan;

pub(super) use decode::decode;
pub(super) use evidence::{Evidence, Survey};
pub(crate) use plan::{ColumnPlan, Variant};
pub(super) use plan::{TypePlan, plan};

use crate::model::value::is_null_word;

/// The one null word that is also a common code: Namibia, North America.
const NOT_AVAILABLE: &[u8] = b"NA";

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
