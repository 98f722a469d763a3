//! The border with polars, which panics on some malformed files.
//!
//! Every call that hands it a file's content goes through [`call_decoder`], and nothing of ours does: a panic
//! within is a damaged file, and any other is a bug. What polars returns is checked before it is used as an index.

use std::fmt::Display;

use polars_arrow::array::{Array, new_empty_array};
use polars_arrow::datatypes::ArrowDataType;

use crate::error::{Error, Result, contain_panic};

/// Some rows of an Arrow or Feather file.
pub(super) struct Decoded {
    pub rows: usize,
    /// One for each top-level field.
    pub arrays: Vec<Box<dyn Array>>,
}

pub(super) fn call_decoder<T, E: Display>(call: impl FnOnce() -> Result<T, E>) -> Result<T> {
    contain_panic(|| call().map_err(undecodable))
}

pub(super) fn undecodable(cause: impl Display) -> Error {
    Error::damaged(format_args!("cannot be decoded ({cause})"))
        .advise("the file is cut short, damaged or uses a rare encoding; copy or write it again")
}

/// An array of no rows. A damaged schema can name a type that has none.
pub(super) fn empty_array(dtype: &ArrowDataType) -> Result<Box<dyn Array>> {
    contain_panic(|| Ok(new_empty_array(dtype.clone())))
}

pub(super) fn downcast<T: 'static>(array: &dyn Array) -> Result<&T> {
    array.as_any().downcast_ref().ok_or_else(|| undecodable("the values do not match their declared type"))
}
