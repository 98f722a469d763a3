//! The views of a table's columns, as the cluster is asked about them.

use crate::model::value::Typing;
use crate::model::{ColumnProfile, ListProfile, View};
use crate::source::{CellSql, ClusterTable, Reading};

pub(super) struct Viewed {
    pub view: View,
    pub cell: CellSql,
    /// It is filled in as the answers come.
    pub profile: ColumnProfile,
}

impl Viewed {
    /// In the order of the columns' names, so that a row's hash does not depend on where they stand.
    pub fn stated(table: &ClusterTable) -> Vec<Self> {
        let mut views = Vec::new();
        for (place, column) in table.columns.iter().enumerate() {
            let bare = ColumnProfile::bare(column.name.clone(), column.logical.clone(), Typing::Declared, 0);
            let list = ListProfile { declared: column.items.clone(), ..ListProfile::default() };
            views.push(Self {
                view: View { column: place, untyped: false },
                cell: table.cell(place, &Reading::Stated),
                profile: ColumnProfile { required: column.required, list, ..bare },
            });
        }
        views.sort_by(|a, b| a.profile.name.cmp(&b.profile.name));
        views
    }
}

/// The array of these views' cells.
pub(super) fn cells_of<'a>(views: impl IntoIterator<Item = &'a Viewed>) -> String {
    CellSql::row(&views.into_iter().map(|viewed| viewed.cell.clone()).collect::<Vec<_>>())
}
