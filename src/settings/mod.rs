//! Reads the files that people write by hand: rules, contracts and `datasemver.toml`.
//!
//! Each file is a `#[derive(Deserialize)]` struct beside the code that uses it. This module gives them
//! all the same manners: an error names its line, an unknown key gets the nearest known one as a hint,
//! and a scalar reaches a `String` as it was written, so that `no`, `007` and `1.10` can name columns.

mod shapes;
mod text;
pub(crate) mod toml;
pub(crate) mod yaml;

pub(crate) use shapes::{OneOrMany, ScalarOrMap, present};
pub(crate) use text::{ReadText, decode_text, read_all, read_text};
