//! Where a dataset is.

pub(super) mod locator;
pub(super) mod url;
