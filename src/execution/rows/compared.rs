//! All that a row comparison leaves behind.

use super::Summary;
use super::layout::RecordLayout;
use super::merge::Merged;
use crate::model::Note;

#[derive(Debug)]
pub(super) struct Compared {
    pub layout: RecordLayout,
    pub merged: Merged,
    pub summary: Summary,
    /// Which rows `--bounded` let through.
    pub window_note: Option<Note>,
}
