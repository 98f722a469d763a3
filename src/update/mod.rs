//! Signed releases: checking one, and replacing this executable with it.
//!
//! A release is an archive and its `.minisig`, side by side under a fixed name. The version comes
//! from the signed comment alone, so a mirror is a plain copy of files and need not be trusted.

mod install;
mod signature;

pub(crate) use install::{Offer, home};
pub(crate) use signature::{Key, Signed};

use crate::verdict::Version;

pub(crate) const TARGET: &str = env!("DATASEMVER_TARGET");

pub(crate) fn own_version() -> Version {
    Version::parse_short(env!("CARGO_PKG_VERSION")).unwrap_or_default()
}
