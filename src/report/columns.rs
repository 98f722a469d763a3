//! Each column of either version, old beside new, and what became of it.

use hashbrown::HashSet;
use serde::Serialize;

use crate::model::value::LogicalType;
use crate::model::{Change, ChangeKind, ColumnProfile};

/// The JSON report lists its columns in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    Added,
    Modified,
    Removed,
    Renamed,
    /// Proven to be as it was.
    Unchanged,
    /// Nothing was found, and nothing proves that its values are the same.
    Unverified,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Modified => "modified",
            Self::Removed => "removed",
            Self::Renamed => "renamed",
            Self::Unchanged => "unchanged",
            Self::Unverified => "unverified",
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct ColumnDiff {
    /// The new name, or the old one of a removed column.
    pub name: String,
    pub renamed_from: Option<String>,
    pub status: Status,
    /// The kept rows in which it differs, as far as is known.
    pub revised_rows: u64,
    /// The type in each version that has the column.
    pub logical: [Option<LogicalType>; 2],
    /// The profile in each version that has the column, if there is data behind it.
    pub old: Option<ColumnProfile>,
    pub new: Option<ColumnProfile>,
}

impl ColumnDiff {
    /// A column of which only names and types are known.
    pub(super) fn declared(status: Status, old_name: &str, name: &str, logical: [Option<&LogicalType>; 2]) -> Self {
        let renamed_from = if old_name == name { None } else { Some(old_name.to_owned()) };
        Self {
            name: name.to_owned(),
            renamed_from,
            status,
            revised_rows: 0,
            logical: logical.map(Option::<&_>::cloned),
            old: None,
            new: None,
        }
    }

    pub(super) fn paired(status: Status, old: &ColumnProfile, new: &ColumnProfile) -> Self {
        let declared = Self::declared(status, &old.name, &new.name, [Some(&old.logical), Some(&new.logical)]);
        Self { old: Some(old.clone()), new: Some(new.clone()), ..declared }
    }

    pub(super) fn added(new: &ColumnProfile) -> Self {
        let declared = Self::declared(Status::Added, &new.name, &new.name, [None, Some(&new.logical)]);
        Self { new: Some(new.clone()), ..declared }
    }

    pub(super) fn removed(old: &ColumnProfile) -> Self {
        let declared = Self::declared(Status::Removed, &old.name, &old.name, [Some(&old.logical), None]);
        Self { old: Some(old.clone()), ..declared }
    }

    pub fn sides(&self) -> [Option<&ColumnProfile>; 2] {
        [self.old.as_ref(), self.new.as_ref()]
    }

    /// Whether its values became another kind of thing, such as text from numbers. No one chart holds both.
    pub(super) fn changed_family(&self) -> bool {
        match &self.logical {
            [Some(old), Some(new)] => old.family() != new.family(),
            _ => false,
        }
    }
}

/// The names of the columns in which something other than the name changed.
pub(super) struct ModifiedColumns<'a> {
    names: HashSet<&'a str>,
}

impl<'a> ModifiedColumns<'a> {
    pub fn named_by(changes: impl IntoIterator<Item = &'a Change>) -> Self {
        let mut names = HashSet::new();
        for change in changes {
            if change.kind != ChangeKind::ColumnRenamed {
                names.extend(change.column.iter().chain(&change.also_about).map(String::as_str));
            }
        }
        Self { names }
    }

    pub fn insert(&mut self, name: &'a str) {
        self.names.insert(name);
    }

    /// The status of a column that both versions have. `is_proven` says that it is as it was.
    pub fn status_of_pair(&self, old_name: &str, new_name: &str, is_proven: bool) -> Status {
        if old_name != new_name {
            Status::Renamed
        } else if self.names.contains(new_name) {
            Status::Modified
        } else if is_proven {
            Status::Unchanged
        } else {
            Status::Unverified
        }
    }
}
