//! The border with calamine, zip and quick-xml, which panic on some malformed workbooks.
//!
//! Every call that hands them a file's content goes through [`call_decoder`], and nothing of ours does.

use std::fmt::Display;

use crate::error::{Error, Result, contain_panic};

pub(super) fn call_decoder<T, E: Display>(call: impl FnOnce() -> Result<T, E>) -> Result<T> {
    contain_panic(|| call().map_err(unreadable))
}

pub(super) fn unreadable(cause: impl Display) -> Error {
    Error::damaged(format_args!("the workbook cannot be read ({cause})"))
        .advise("if it has a password, remove it; otherwise save or copy it again")
}
