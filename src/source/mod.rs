//! Turns a source string into a stream of typed batches.
//!
//! A [`reader::Reader`] knows one format and yields raw columns. A [`Table`] wraps any reader and
//! gives each column one type, so that the typing of text lives in one place.

mod arrow;
mod blob;
mod chunks;
mod csv;
mod folder;
mod format;
mod git;
mod json;
mod limits;
mod locator;
mod open;
mod options;
mod reader;
mod spool;
mod sql;
mod table;
mod text_input;
mod typing;
mod workbook;

pub use format::InputFormat;
pub(crate) use format::{PROFILE_SUFFIX, extensions, split_name};
pub(crate) use git::{Git, no_repository};
pub use locator::Source;
pub(crate) use locator::real_path;
pub(crate) use open::{Opened, expands_past, open, open_document, read_sidecar, sheet_names};
pub use options::ReadOptions;
pub(crate) use reader::{Footer, Halt, Layout, Scan};
pub(crate) use sql::tls_provider;
pub(crate) use table::{Batch, Table, View};
pub(crate) use typing::{Stray, Variant, is_null_word};
