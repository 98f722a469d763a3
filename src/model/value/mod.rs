//! Values as every reader delivers them, whatever the format: the types, the columns of a batch,
//! and the one definition of when two values are the same.

mod cell;
mod column;
pub(crate) mod hash;
pub(crate) mod literal;
pub(crate) mod number;
mod scalar;
mod texts;
pub(crate) mod time;
mod types;
pub(crate) mod vector;

pub(crate) use cell::Cell;
pub(crate) use column::{Column, Values};
pub(crate) use scalar::{NULL_WORDS, SIGN, float_key, float_of_key, is_null_word, parse_bool, trim};
pub(crate) use texts::{Span, Texts};
pub(crate) use types::{Family, LogicalType, Typing};
