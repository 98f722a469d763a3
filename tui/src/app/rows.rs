//! Moving about the rows view, which holds only the rows in sight.

use std::ops::Range;

use super::cursor::Cursor;
use super::state::App;
use crate::keys::Screen;
use crate::{Filter, Row};

impl App<'_> {
    pub(crate) fn load_page(&mut self, range: Range<usize>) {
        let wanted = Some((self.rows.filter, range.clone()));
        if self.rows.loaded == wanted {
            return;
        }
        self.rows.loaded = wanted;
        match self.host.page(self.rows.filter, range.start as u64, range.len()) {
            Ok(page) => self.rows.page = page,
            Err(failure) => {
                self.rows.page.clear();
                self.failure = Some(failure);
            }
        }
    }

    pub(crate) fn key_length(&self) -> usize {
        self.comparison.rows.as_ref().map_or(0, |rows| rows.key_length)
    }

    /// Places in the rows' columns, the key aside.
    pub(crate) fn scrolling_columns(&self) -> Vec<usize> {
        let all = self.key_length()..self.rows.mismatches.len();
        all.filter(|column| !self.hides_unchanged || self.key_length() == 0 || self.rows.mismatches[*column] > 0)
            .collect()
    }

    /// The columns that the detail of the selected row lists.
    pub(crate) fn fields_of_row(&self) -> Vec<usize> {
        match self.selected_row().filter(|row| self.hides_unchanged && !row.changed.is_empty()) {
            Some(row) => (0..self.key_length()).chain(row.changed.iter().copied()).collect(),
            None => (0..self.rows.mismatches.len()).collect(),
        }
    }

    pub(crate) fn selected_row(&self) -> Option<&Row> {
        let (_, loaded) = self.rows.loaded.as_ref()?;
        let place_in_page = self.at(Screen::Rows).checked_sub(loaded.start)?;
        self.rows.page.get(place_in_page)
    }

    pub(super) fn selected_row_column(&self) -> Option<usize> {
        self.scrolling_columns().get(self.rows.column.at).copied()
    }

    pub(super) fn select_row_column(&mut self, column: usize) {
        self.rows.column.at = self.scrolling_columns().partition_point(|listed| *listed < column);
    }

    pub(super) fn step_sideways(&mut self, by: i64) {
        if self.screen == Screen::Row {
            self.cursors[Screen::Rows as usize].step(by, self.host.count(self.rows.filter) as usize);
        } else {
            self.rows.column.step(by, self.scrolling_columns().len());
        }
    }

    pub(super) fn set_filter(&mut self, filter: Filter) {
        if self.rows.filter != filter {
            self.rows.filter = filter;
            self.cursors[Screen::Rows as usize] = Cursor::default();
        }
    }

    pub(super) fn toggle_column_filter(&mut self) {
        match self.selected_row_column() {
            Some(column) if self.rows.filter == Filter::Column(column) => self.set_filter(Filter::All),
            Some(column) if self.rows.mismatches[column] > 0 => self.set_filter(Filter::Column(column)),
            _ => self.message = Some("No row differs in this column. Move to another with h and l.".into()),
        }
    }

    /// Returns whether there are rows to show for the column that is selected in the columns view.
    pub(super) fn filter_by_selected_column(&mut self) -> bool {
        let Some(column) = self.selected_column().map(|column| &self.comparison.columns[column]) else { return false };
        match column.mismatches {
            Some((place, _)) => {
                self.set_filter(Filter::Column(place));
                self.select_row_column(place);
            }
            None => {
                self.message = Some(format!("No row that is in both versions differs in '{}'.", column.name));
                let place = self
                    .comparison
                    .rows
                    .as_ref()
                    .and_then(|rows| rows.columns.iter().position(|name| *name == column.name));
                self.select_row_column(place.unwrap_or(0));
                self.set_filter(Filter::All);
            }
        }
        self.host.count(self.rows.filter) > 0
    }
}
