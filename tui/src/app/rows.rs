//! Moving about the rows view, which holds only the rows in sight.

use std::cmp::Reverse;
use std::ops::Range;

use super::state::App;
use crate::clipboard::{MOST_BYTES, inert};
use crate::keys::Screen;
use crate::{Row, RowColumn};

impl App<'_> {
    pub(crate) fn load_page(&mut self, range: Range<usize>) {
        if self.rows.loaded.as_ref() == Some(&range) {
            return;
        }
        self.rows.loaded = Some(range.clone());
        match self.host.page(&self.rows.query, range.start as u64, range.len()) {
            Ok(page) => self.rows.page = page,
            Err(failure) => {
                self.rows.page.clear();
                self.failure = Some(failure);
            }
        }
    }

    /// Keys can come faster than frames, so the selected row need not be one that was drawn.
    pub(crate) fn load_selected_row(&mut self) {
        if self.selected_row().is_none() {
            let at = self.at(Screen::Rows);
            self.load_page(at..at + 1);
        }
    }

    pub(crate) fn key_length(&self) -> usize {
        self.comparison.rows.as_ref().map_or(0, |rows| rows.key_length)
    }

    pub(crate) fn row_columns(&self) -> &[RowColumn] {
        self.comparison.rows.as_ref().map_or(&[], |rows| &rows.columns)
    }

    /// Places in the rows' columns: the key, the leading column, those that changed in the most rows, and the rest.
    pub(crate) fn shown_columns(&self) -> Vec<usize> {
        let key_length = self.key_length();
        let rank = |column: usize| match column {
            _ if column < key_length => 0,
            _ if self.rows.leading == Some(column) => 1,
            _ if self.rows.mismatches[column] > 0 => 2,
            _ => 3,
        };
        let hides_rest = self.hides_unchanged && key_length > 0;
        let mut columns: Vec<usize> =
            (0..self.rows.mismatches.len()).filter(|column| !hides_rest || rank(*column) < 3).collect();
        columns.sort_by_key(|column| (rank(*column), Reverse(self.rows.mismatches[*column])));
        columns
    }

    /// The columns that the detail of the selected row lists.
    pub(crate) fn fields_of_row(&self) -> Vec<usize> {
        match self.selected_row().filter(|row| self.hides_unchanged && !row.changed.is_empty()) {
            Some(row) => (0..self.key_length()).chain(row.changed.iter().copied()).collect(),
            None => (0..self.rows.mismatches.len()).collect(),
        }
    }

    pub(crate) fn selected_row(&self) -> Option<&Row> {
        let place_in_page = self.at(Screen::Rows).checked_sub(self.rows.loaded.as_ref()?.start)?;
        self.rows.page.get(place_in_page)
    }

    pub(super) fn selected_row_column(&self) -> Option<usize> {
        if self.screen == Screen::Row {
            return self.fields_of_row().get(self.at(Screen::Row)).copied();
        }
        self.shown_columns().get(self.rows.column.at).copied()
    }

    pub(super) fn select_row_column(&mut self, column: usize) {
        let shown = self.shown_columns();
        let place = shown.iter().position(|shown| *shown == column).unwrap_or(self.key_length());
        self.rows.column.at = place.min(shown.len().saturating_sub(1));
    }

    pub(super) fn step_sideways(&mut self, by: i64) {
        if self.screen == Screen::Row {
            self.cursors[Screen::Rows as usize].step(by, self.rows.count);
        } else {
            self.rows.column.step(by, self.shown_columns().len());
        }
    }

    pub(super) fn copy_cell(&mut self) {
        self.load_selected_row();
        let Some((row, column)) = self.selected_row().zip(self.selected_row_column()) else { return };
        let text = pasteable(row, column);
        self.copy(text, &format!("the value of '{}'", self.row_columns()[column].name));
    }

    /// In the table's own order, with tabs between, as a spreadsheet takes it.
    pub(super) fn copy_row(&mut self) {
        self.load_selected_row();
        let Some(row) = self.selected_row() else { return };
        let cells: Vec<String> = (0..self.row_columns().len()).map(|column| pasteable(row, column)).collect();
        self.copy(cells.join("\t"), "the row");
    }

    fn copy(&mut self, text: String, what: &str) {
        if text.len() > MOST_BYTES {
            self.message = Some("This is too long for a terminal to copy. Export it with e.".into());
        } else {
            self.copied = Some(text);
            self.message = Some(format!("Sent {what} to the terminal's clipboard."));
        }
    }
}

fn pasteable(row: &Row, column: usize) -> String {
    row.standing(column).and_then(Option::as_deref).map(inert).unwrap_or_default()
}
