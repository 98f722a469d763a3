//! Each column of either version, old beside new.

use hashbrown::{HashMap, HashSet};
use serde::Serialize;

use super::{Comparison, Report, Standing};
use crate::model::{ChangeKind, ColumnProfile};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    Added,
    Modified,
    Removed,
    Renamed,
    Unchanged,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Modified => "modified",
            Self::Removed => "removed",
            Self::Renamed => "renamed",
            Self::Unchanged => "unchanged",
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct ColumnDiff {
    pub name: String,
    /// Unchanged means that nothing was found, not that the values are the same.
    pub status: Status,
    pub old: Option<ColumnProfile>,
    pub new: Option<ColumnProfile>,
}

impl ColumnDiff {
    pub fn sides(&self) -> [Option<&ColumnProfile>; 2] {
        [self.old.as_ref(), self.new.as_ref()]
    }

    pub fn renamed_from(&self) -> Option<&str> {
        self.old.as_ref().map(|old| old.name.as_str()).filter(|name| *name != self.name)
    }
}

impl Report {
    /// Those with the gravest findings first.
    pub(super) fn changed_columns(&self) -> Vec<&ColumnDiff> {
        let mut changed: Vec<_> = self.columns.iter().filter(|column| column.status != Status::Unchanged).collect();
        let mut gravest = HashMap::new();
        for finding in self.findings() {
            for column in finding.change.column.iter().chain(&finding.change.also_about) {
                let standing = gravest.entry(column).or_insert(Standing::Ignored);
                *standing = Standing::of(finding).min(*standing);
            }
        }
        changed.sort_by_key(|column| gravest.get(&column.name).copied().unwrap_or(Standing::Ignored));
        changed
    }
}

/// In the new version's order, with the removed columns last.
pub(super) fn list(comparison: &Comparison<'_>) -> Vec<ColumnDiff> {
    let Comparison { pairing, changes, rows, .. } = comparison;
    let on_values = changes.iter().filter(|change| change.kind != ChangeKind::ColumnRenamed);
    let named = on_values.flat_map(|change| change.column.iter().chain(&change.also_about));
    let modified: HashSet<&String> =
        named.chain(rows.iter().flat_map(|rows| &rows.summary().columns).map(|column| &column.name)).collect();
    let column = |status, named: &ColumnProfile, old: Option<&ColumnProfile>, new: Option<&ColumnProfile>| ColumnDiff {
        name: named.name.clone(),
        status,
        old: old.cloned(),
        new: new.cloned(),
    };
    let paired = pairing.pairs.iter().map(|pair| {
        let status = match (pair.is_renamed(), modified.contains(&pair.new.name)) {
            (true, _) => Status::Renamed,
            (false, true) => Status::Modified,
            (false, false) => Status::Unchanged,
        };
        (pair.new_view.column, column(status, pair.new, Some(pair.old), Some(pair.new)))
    });
    let mut present: Vec<_> = paired
        .chain(pairing.added.iter().map(|(index, new)| (*index, column(Status::Added, new, None, Some(new)))))
        .collect();
    present.sort_by_key(|(index, _)| *index);
    present
        .into_iter()
        .map(|(_, column)| column)
        .chain(pairing.removed.iter().map(|(_, old)| column(Status::Removed, old, Some(old), None)))
        .collect()
}
