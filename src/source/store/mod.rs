//! Stores give bytes.

pub(super) mod blob;
pub(super) mod git;
