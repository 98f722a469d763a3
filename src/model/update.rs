//! What happened to the rows between two versions, as a report tells it.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

use crate::error::{Error, Result};
use crate::text::{quoted, suggestion};

/// How a new version was made from the old one. It decides which changes are routine.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum UpdateKind {
    /// Old rows stay, and new ones follow.
    Append,
    /// The oldest periods go as new ones come.
    Window,
    /// The same keys, and most measures moved together.
    Snapshot,
    /// Some rows were edited, added or retired.
    Revision,
    /// The rows do not align, so the versions are compared as two samples.
    Sample,
}

impl UpdateKind {
    pub(crate) const ALL: [Self; 5] = [Self::Append, Self::Window, Self::Snapshot, Self::Revision, Self::Sample];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Append => "append",
            Self::Window => "window",
            Self::Snapshot => "snapshot",
            Self::Revision => "revision",
            Self::Sample => "sample",
        }
    }
}

impl fmt::Display for UpdateKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for UpdateKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let known = Self::ALL.into_iter().find(|kind| name.trim().eq_ignore_ascii_case(kind.name()));
        known.ok_or_else(|| {
            Error::usage(format_args!("unknown kind of update {}", quoted(name)))
                .advise(suggestion(name, &Self::ALL.map(Self::name)))
        })
    }
}

/// Which rows were kept, added and removed, and what kind of update that makes.
#[derive(Debug, Clone, PartialEq)]
pub struct Update {
    pub(crate) kind: UpdateKind,
    /// The user named the kind.
    pub(crate) is_declared: bool,
    pub(crate) key: Vec<String>,
    pub(crate) key_inferred: bool,
    /// Some rows of either version share a key.
    pub(crate) key_repeats: bool,
    /// `None` for two samples.
    pub(crate) counts: Option<RowCounts>,
    pub(crate) period_column: Option<String>,
    /// The periods of the added rows, if they follow the old ones.
    pub(crate) added_periods: Option<PeriodSpan>,
    /// The periods of the removed rows, if they are the oldest.
    pub(crate) dropped_periods: Option<PeriodSpan>,
    /// Each column in which kept rows differ, with the number of those rows, the greatest first.
    pub(crate) revised_columns: Vec<(String, u64)>,
    /// The columns that have one value in each version, and another in the new: a release's date or name.
    pub(crate) stamps: Vec<Stamp>,
}

/// The old version has `kept + removed` rows, and the new one `kept + added`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct RowCounts {
    pub kept: u64,
    /// The kept rows that differ. `None` where a stored profile cannot tell how many do.
    pub revised: Option<u64>,
    /// Some kept rows are known to differ, even if not how many.
    pub some_differ: bool,
    pub added: u64,
    pub removed: u64,
    /// The removed rows that were copies of rows that stay.
    pub removed_copies: u64,
}

/// Both ends are spelled as the data has them, and are equal for a single period.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct PeriodSpan {
    pub first: String,
    pub last: String,
    /// How many distinct periods it holds, as far as is known.
    pub periods: u64,
}

impl fmt::Display for PeriodSpan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&crate::text::printable(&self.first))?;
        if self.first != self.last {
            write!(f, " to {}", crate::text::printable(&self.last))?;
        }
        Ok(())
    }
}

/// The values are ready to print.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Stamp {
    pub column: String,
    pub old: String,
    pub new: String,
}

impl Update {
    /// The declared kind, or else the one that the rows show.
    pub fn kind(&self) -> UpdateKind {
        self.kind
    }

    /// The columns on which rows were aligned. Empty if whole rows or whole periods were, or none.
    pub fn key(&self) -> &[String] {
        &self.key
    }

    /// Whether the key was found in the data, and not named.
    pub fn key_inferred(&self) -> bool {
        self.key_inferred
    }

    /// The number of rows in both versions. `None`, like the other counts, for two samples.
    pub fn kept(&self) -> Option<u64> {
        Some(self.counts?.kept)
    }

    /// The number of kept rows that differ. `None` also where a stored profile cannot tell.
    pub fn revised(&self) -> Option<u64> {
        self.counts?.revised
    }

    /// The number of rows in the new version only.
    pub fn added(&self) -> Option<u64> {
        Some(self.counts?.added)
    }

    /// The number of rows in the old version only.
    pub fn removed(&self) -> Option<u64> {
        Some(self.counts?.removed)
    }

    /// The column that says which period a row belongs to.
    pub fn period_column(&self) -> Option<&str> {
        self.period_column.as_deref()
    }
}
