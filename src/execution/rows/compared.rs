//! All that a row comparison leaves behind.

use std::fmt;
use std::sync::Arc;

use super::Summary;
use super::layout::RecordLayout;
use super::merge::Merged;
use super::store::Store;
use crate::error::Result;
use crate::model::Note;
use crate::progress::Progress;

#[derive(Debug)]
pub(super) struct Compared {
    pub layout: RecordLayout,
    pub merged: Merged,
    pub rows: DifferingRows,
    pub summary: Summary,
    /// Which rows `--bounded` let through.
    pub window_note: Option<Note>,
}

pub(super) enum DifferingRows {
    Here(Arc<Store>),
    /// They come back only to be shown or written.
    InCluster(Box<Fetch>),
}

/// Given a number, it fetches only so many of each kind, and of each column's.
type Fetch = dyn Fn(Option<u64>, &Progress) -> Result<Arc<Store>>
    + Send
    + Sync
    + std::panic::RefUnwindSafe
    + std::panic::UnwindSafe;

impl DifferingRows {
    /// With `most`, the store may lack the rows that come after so many under any filter.
    pub fn store(&self, most: Option<u64>, progress: &Progress) -> Result<Arc<Store>> {
        match self {
            Self::Here(store) => Ok(store.clone()),
            Self::InCluster(fetch) => fetch(most, progress),
        }
    }
}

impl fmt::Debug for DifferingRows {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if matches!(self, Self::Here(_)) { "Here" } else { "InCluster" })
    }
}
