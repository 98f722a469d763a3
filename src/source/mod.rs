//! From an address to a dataset that yields typed batches.

mod address;
mod database;
mod dataset;
mod folder;
mod format;
mod limits;
mod open;
mod options;
mod reader;
mod store;
mod typing;

pub use address::locator::Source;
pub(crate) use address::locator::real_path;
pub(crate) use database::tls_provider;
pub(crate) use dataset::{Batch, Dataset};
pub use format::InputFormat;
pub(crate) use format::{PROFILE_SUFFIX, extensions, split_name};
pub(crate) use open::{Opened, expands_past, open, open_document, read_sidecar, sheet_names};
pub use options::ReadOptions;
pub(crate) use reader::{Halt, Scan};
pub(crate) use store::git::{Git, no_repository};
pub(crate) use typing::Variant;
