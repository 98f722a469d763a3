//! The versions of one dataset, wherever they are kept.

use crate::model::Acceptance;
use crate::source::DeltaHistory;
use crate::{Source, Version};

pub(crate) struct Timeline {
    pub name: String,
    /// The oldest first.
    pub snapshots: Vec<Snapshot>,
    /// The place of the first that is asked for. Those before it are there to be compared with and counted from.
    pub first_shown: usize,
    /// There were earlier versions, which are not at hand.
    pub is_cut_short: bool,
    pub notes: Vec<String>,
    /// Only held, so that a remote table's log is not downloaded again for its versions.
    pub _delta_history: Option<DeltaHistory>,
}

pub(crate) struct Snapshot {
    /// What its store calls it, such as the id of a commit. `None` if it is not stored yet.
    pub label: Option<String>,
    /// As `2026-12-20`.
    pub date: String,
    /// `None` where the dataset was deleted.
    pub source: Option<Source>,
    pub path: String,
    /// The number that it was given.
    pub recorded: Option<Version>,
    pub accepted: Vec<Acceptance>,
    pub notes: Vec<String>,
}

impl Timeline {
    /// Shows only those from this day on.
    pub fn show_since(&mut self, day: jiff::civil::Date) {
        let day = day.to_string();
        let first = self.snapshots.iter().position(|snapshot| snapshot.date >= day);
        self.first_shown = self.first_shown.max(first.unwrap_or(self.snapshots.len()));
    }

    /// Shows no more than the latest `count`.
    pub fn show_latest(&mut self, count: usize) {
        self.first_shown = self.first_shown.max(self.snapshots.len().saturating_sub(count));
    }
}
