//! A dataset's history, replayed: each version is compared with the one before.
//!
//! ```text
//! git or a Delta log ─▶ Timeline ─▶ replay ─▶ Log ─▶ text, Markdown, JSON, a changelog
//! ```
//!
//! Only a [`Timeline`] is known of where the versions are kept.

mod advice;
mod commits;
mod entry;
mod in_delta;
mod in_git;
mod listing;
mod numbering;
mod render;
mod replay;
mod settings;
mod stretch;
mod timeline;

pub(crate) use in_delta::delta_timeline;
pub(crate) use in_git::Tracked;
pub(crate) use listing::LogStep;
pub(crate) use replay::replay;
pub(crate) use settings::{InSettings, options_for};
pub(crate) use timeline::Timeline;
