//! What a replay found. It holds no report, so a long history takes little memory.

use serde::Serialize;

use super::advice::Advice;
use crate::report::Standing;
use crate::verdict::Gate;
use crate::{Severity, Version};

pub(crate) struct Log {
    pub(super) name: String,
    /// Its path from the folder of the settings, if there are any.
    pub path_in_settings: Option<String>,
    /// The newest first.
    pub(super) entries: Vec<Entry>,
    pub(super) gate: Gate,
    pub(super) advice: Advice,
    pub(super) notes: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct Entry {
    /// `None` for what is not committed.
    pub commit: Option<String>,
    pub date: String,
    pub bump: Option<Severity>,
    /// `None` for one that cannot be read, and was given no number.
    pub version: Option<Version>,
    pub summary: String,
    pub status: Status,
    pub path: String,
    /// The version is that of a sidecar, and not counted.
    pub recorded: bool,
    /// Only where the recorded version is lower.
    pub deserved: Option<Version>,
    /// By the gate.
    pub refused: bool,
    pub notes: Vec<String>,
    /// Its entry in a changelog, without the heading.
    #[serde(skip)]
    pub changes: Option<String>,
    #[serde(skip)]
    pub findings: Vec<(Standing, String)>,
    /// The number of the version that it was compared with.
    #[serde(skip)]
    pub previous: Option<Version>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Status {
    First,
    Compared,
    Deleted,
    Unreadable,
    NotCompared,
}
