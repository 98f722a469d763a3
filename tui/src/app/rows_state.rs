//! What the rows view remembers.

use std::ops::Range;

use super::cursor::Cursor;
use crate::{Comparison, Filter, Host, Query, Row};

#[derive(Default)]
pub struct RowsState {
    pub query: Query,
    /// The rows that pass it.
    pub count: usize,
    /// The column that the user came for. It stands next to the key.
    pub leading: Option<usize>,
    /// Among the shown columns.
    pub column: Cursor,
    /// Among those that scroll.
    pub first_column: usize,
    /// Of each column's values. They only grow, so that the table holds still while it scrolls.
    pub widths: Vec<usize>,
    /// For each column, the rows that differ in it.
    pub mismatches: Vec<u64>,
    pub page: Vec<Row>,
    /// Which rows `page` holds.
    pub(super) loaded: Option<Range<usize>>,
}

impl RowsState {
    pub fn new(comparison: &Comparison, host: &dyn Host) -> Self {
        let (columns, key_length) =
            comparison.rows.as_ref().map_or((0, 0), |rows| (rows.columns.len(), rows.key_length));
        let mut state = Self {
            count: host.count(Filter::All) as usize,
            widths: vec![0; columns],
            mismatches: (0..columns).map(|column| host.count(Filter::Column(column))).collect(),
            ..Self::default()
        };
        state.column.step(key_length as i64, columns);
        state
    }

    pub fn is_narrowed(&self) -> bool {
        self.query != Query::default()
    }
}
