//! Differing rows as a table: the key, then the columns that changed, then the rest.

use std::fmt::Write;

use hashbrown::HashMap;

use super::data;
use crate::execution::rows::{DifferingRow, RowDiff, RowFilter, RowKind};
use crate::report::columns::{ColumnDiff, Status};
use crate::text::{counted, grouped};

/// A browser lays out more than this only slowly.
const MOST_COLUMNS: usize = 200;

pub(crate) struct RowTable<'a> {
    columns: Vec<Column<'a>>,
    left_out: usize,
}

struct Column<'a> {
    /// Among [`RowDiff::columns`].
    place: usize,
    name: &'a str,
    is_key: bool,
    /// `Added` or `Removed`, if only one version has it.
    status: Option<Status>,
}

impl<'a> RowTable<'a> {
    /// The order depends on the filter alone, so that no column moves from one page to the next.
    pub fn new(diff: &'a RowDiff, columns: &[ColumnDiff], filter: RowFilter) -> Self {
        let one_sided = columns.iter().filter(|column| matches!(column.status, Status::Added | Status::Removed));
        let statuses: HashMap<_, _> = one_sided.map(|column| (column.name.as_str(), column.status)).collect();
        let mut columns = Vec::new();
        for (place, name) in diff.columns().enumerate() {
            columns.push(Column { place, name, is_key: place < diff.key().len(), status: statuses.get(name).copied() });
        }
        let shows_changes = !matches!(filter, RowFilter::Kind(RowKind::Added | RowKind::Removed));
        columns.sort_by_cached_key(|column| {
            let own = RowFilter::Column(column.place);
            let changes = if shows_changes { diff.count(own) } else { 0 };
            (!column.is_key, own != filter, std::cmp::Reverse(changes))
        });
        let left_out = columns.len().saturating_sub(MOST_COLUMNS);
        columns.truncate(MOST_COLUMNS);
        Self { columns, left_out }
    }

    /// It scrolls within the page, by keyboard too.
    pub fn draw(&self, rows: &[DifferingRow]) -> String {
        let mut html = String::from(
            r#"<div class="scroll rows" role="region" aria-label="Differing rows" tabindex="0"><table><thead><tr><th scope="col">Row</th>"#,
        );
        for column in &self.columns {
            let status = column.status.map(|status| format!(" <i>{}</i>", status.name())).unwrap_or_default();
            let _ = write!(html, r#"<th scope="col">{}{status}</th>"#, data::value(Some(column.name)));
        }
        html.push_str("</tr></thead><tbody>");
        for row in rows {
            let _ = write!(html, r#"<tr class="{0}"><td>{0}</td>"#, row.kind.name());
            html.extend(self.columns.iter().map(|column| column.cell(row)));
            html.push_str("</tr>\n");
        }
        html.push_str("</tbody></table></div>");
        if self.left_out > 0 {
            let shown = grouped(MOST_COLUMNS as u64);
            let rest = counted(self.left_out as u64, "more column");
            let _ = write!(html, r#"<p class="facts">It shows {shown} columns. An export has {rest}.</p>"#);
        }
        html
    }
}

impl Column<'_> {
    fn cell(&self, row: &DifferingRow) -> String {
        let old = row.old.get(self.place).filter(|_| self.status != Some(Status::Added)).map(Option::as_deref);
        let new = row.new.get(self.place).filter(|_| self.status != Some(Status::Removed)).map(Option::as_deref);
        if row.changed.contains(&self.place) {
            let [old, new] = data::change(old.flatten(), new.flatten());
            return format!(r#"<td class="differs"><del>{old}</del><ins>{new}</ins></td>"#);
        }
        let value = new.or(old).map(data::value).unwrap_or_default();
        if self.is_key { format!(r#"<th scope="row">{value}</th>"#) } else { format!("<td>{value}</td>") }
    }
}
