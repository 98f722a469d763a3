//! The section on rows: how many differ, where they gather, the rows themselves, and each column's share.

use std::fmt::Write;

use super::data::{self, sentence};
use super::elements::{fold, list};
use super::row_table::RowTable;
use crate::error::Result;
use crate::execution::rows::{Mismatches, RowDiff, RowFilter, RowKind};
use crate::progress::Progress;
use crate::report::columns::ColumnDiff;
use crate::report::words;
use crate::text::{counted, grouped};

/// Of each kind, so that the file stays small enough to mail.
const MOST_HELD: usize = 100;
const MOST_COLUMNS_UNFOLDED: usize = 6;

/// Where a reader finds the rows themselves.
#[derive(Clone, Copy)]
pub(super) enum Rows {
    /// The first ones are in the file.
    Held,
    /// The dashboard fills an empty element with one page of them at a time.
    Paged,
}

pub(super) fn content(diff: &RowDiff, columns: &[ColumnDiff], rows: Rows) -> String {
    let summary = diff.summary();
    let mut html = format!("<p>{}</p>", words::row_counts(summary));
    html += &list(&summary.segments.iter().map(words::segment).collect::<Vec<_>>());
    if diff.count(RowFilter::All) == 0 {
        return html;
    }
    html += &match rows {
        Rows::Paged => r#"<div id="rows-place"></div>"#.into(),
        Rows::Held => first_rows(diff, columns).unwrap_or_else(|error| {
            let failure = sentence(&error.with_hint());
            format!("<p>The rows could not be fetched: {failure}</p>{}", list(&words::unmatched(summary)))
        }),
    };
    if !summary.columns.is_empty() {
        let mut columns: Vec<_> = summary.columns.iter().collect();
        columns.sort_by_key(|column| std::cmp::Reverse(column.mismatches));
        let cards: Vec<_> = columns.into_iter().map(mismatches).collect();
        html += "<h3>By column</h3>";
        html += &fold(&cards, MOST_COLUMNS_UNFOLDED);
    }
    html
}

fn first_rows(diff: &RowDiff, columns: &[ColumnDiff]) -> Result<String> {
    let held = diff.hold(&Progress::default())?;
    let mut html = String::new();
    for kind in RowKind::ALL {
        let filter = RowFilter::Kind(kind);
        let total = diff.count(filter);
        if total == 0 {
            continue;
        }
        let rows = held.page(filter, 0, MOST_HELD)?;
        let mut title = counted(total, &format!("{} row", kind.name()));
        if (rows.len() as u64) < total {
            title = format!("The first {} of {title}", grouped(rows.len() as u64));
        }
        let _ = write!(html, "<h3>{title}</h3>{}", RowTable::new(diff, columns, filter).draw(&rows));
    }
    Ok(html)
}

fn mismatches(column: &Mismatches) -> String {
    let mut examples = words::examples(column);
    let rest = column.mismatches.saturating_sub(examples.len() as u64);
    if rest > 0 && !examples.is_empty() {
        examples.push(format!("and {} more", grouped(rest)));
    }
    let name = data::value(Some(&column.name));
    format!("<article><h4>{name}</h4><p>{}</p>{}</article>\n", sentence(&words::mismatches(column)), list(&examples))
}
