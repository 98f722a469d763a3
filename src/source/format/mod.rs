//! Formats turn bytes into batches of raw columns.

pub(super) mod arrow;
pub(super) mod chunks;
pub(super) mod conflict;
pub(super) mod csv;
mod encoding;
mod input_format;
pub(super) mod json;
pub(super) mod spool;
pub(super) mod stream;
pub(super) mod text_input;
pub(super) mod workbook;

pub use input_format::InputFormat;
pub(crate) use input_format::{PROFILE_SUFFIX, extensions, is_zip_name, split_name};
pub(crate) use json::observe_items;
