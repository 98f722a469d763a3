//! Signed releases: checking one, and replacing this executable with it.
//!
//! A release is an archive and its `.minisig`, side by side under a fixed name. The version comes
//! from the signed comment alone, so a mirror is a plain copy of files and need not be trusted.

mod build;
mod install;
mod signature;

pub(crate) use build::{TARGET, own_version};
pub(crate) use install::{Offer, home};
pub(crate) use signature::{Key, Signed};
