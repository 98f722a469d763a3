//! Values as every reader delivers them, whatever the format: the types, the columns of a batch,
//! and the one definition of when two values are the same.

mod column;
pub(crate) mod hash;
pub(crate) mod literal;
pub(crate) mod number;
mod scalar;
pub(crate) mod time;
mod types;
pub(crate) mod vector;

pub(crate) use column::{Cell, Column, Span, Texts, Values};
pub(crate) use scalar::{NULL_WORDS, SIGN, float_key, float_of_key, is_null_word, parse_bool, trim};
pub(crate) use types::{Family, LogicalType, Typing};
