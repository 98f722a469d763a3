//! Choosing which rows are shown, and in what order.

use super::cursor::Cursor;
use super::state::App;
use crate::keys::Screen;
use crate::{Condition, Filter, Kind, Lead, Query, Sort, Tally, Task};

impl App<'_> {
    /// The rows that are shown stay until the host has found the new ones.
    pub(super) fn choose_rows(&mut self, query: Query) {
        if !query.is_plain() {
            return self.start(Task::Choose(query));
        }
        if self.work.take_if(|work| matches!(work.task, Task::Choose(_))).is_some() {
            self.host.cancel();
        }
        let count = self.host.count(query.filter);
        self.show_rows(query, count);
    }

    pub(super) fn show_rows(&mut self, query: Query, count: u64) {
        self.rows.query = query;
        self.rows.count = count as usize;
        self.rows.loaded = None;
        self.rows.widths.fill(0);
        self.cursors[Screen::Rows as usize] = Cursor::default();
        self.scan = None;
        match self.screen {
            Screen::Rows => {}
            Screen::Row | Screen::Tally => self.screen = self.trail.pop().unwrap_or(Screen::Rows),
            Screen::Overview | Screen::Findings if count == 0 => {
                self.rows.query = Query::default();
                self.rows.count = self.host.count(Filter::All) as usize;
                self.open_column_of_finding();
                self.message = Some("No one differing row shows this; it is seen in the column as a whole.".into());
            }
            _ => self.enter(Screen::Rows),
        }
    }

    pub(super) fn follow(&mut self, Lead { query, column }: Lead) {
        self.rows.leading = column;
        self.rows.first_column = 0;
        self.select_row_column(column.unwrap_or(usize::MAX));
        self.choose_rows(query);
    }

    /// Goes to the rows that differ in the column that is selected in the columns view.
    pub(super) fn follow_selected_column(&mut self) {
        let Some(column) = self.selected_column().map(|column| &self.comparison.columns[column]) else { return };
        if let Some((place, _)) = column.mismatches {
            return self.follow(Lead { query: Query::of(Filter::Column(place)), column: Some(place) });
        }
        self.message = Some(format!("No row that is in both versions differs in '{}'.", column.name));
        if self.host.count(Filter::All) > 0 {
            let place = self.row_columns().iter().position(|of_rows| of_rows.name == column.name);
            self.follow(Lead { query: Query::default(), column: place });
        }
    }

    /// That which the host is at, so that two quick keys add up.
    fn latest_query(&self) -> Query {
        match self.work.as_ref().map(|work| &work.task) {
            Some(Task::Choose(query)) => query.clone(),
            _ => self.rows.query.clone(),
        }
    }

    pub(super) fn cycle_kind(&mut self) {
        let query = self.latest_query();
        let filter = match query.filter {
            Filter::All => Filter::Kind(Kind::Changed),
            Filter::Kind(Kind::Changed) => Filter::Kind(Kind::Removed),
            Filter::Kind(Kind::Removed) => Filter::Kind(Kind::Added),
            Filter::Kind(Kind::Added) | Filter::Column(_) => Filter::All,
        };
        self.choose_rows(Query { filter, ..query });
    }

    pub(super) fn toggle_column_filter(&mut self) {
        let query = self.latest_query();
        let filter = match self.selected_row_column() {
            Some(column) if query.filter == Filter::Column(column) => Filter::All,
            Some(column) if self.rows.mismatches[column] > 0 => Filter::Column(column),
            _ => return self.refuse_unchanged_column(),
        };
        self.choose_rows(Query { filter, ..query });
    }

    fn refuse_unchanged_column(&mut self) {
        self.message = Some("No row differs in this column. Move to another with h and l.".into());
    }

    pub(super) fn narrow(&mut self, condition: Condition) {
        let mut query = self.latest_query();
        if !query.conditions.contains(&condition) {
            query.conditions.push(condition);
        }
        self.choose_rows(query);
    }

    pub(super) fn filter_by_value(&mut self) {
        self.load_selected_row();
        let Some(column) = self.selected_row_column() else { return };
        if let Some(value) = self.selected_row().and_then(|row| row.standing(column)).cloned() {
            self.narrow(Condition::Value { column, value });
        }
    }

    pub(super) fn filter_by_transition(&mut self) {
        if let Some((transition, _)) = self.tally.counts.get(self.at(Screen::Tally)).cloned() {
            self.narrow(Condition::Transition { column: self.tally.column, transition });
        }
    }

    pub(super) fn drop_last_narrowing(&mut self) {
        let mut query = self.latest_query();
        if query.conditions.pop().is_none() && query.sort.take().is_none() {
            query.filter = Filter::All;
        }
        self.choose_rows(query);
    }

    /// Values rise first, and differences fall first. The third press gives the keys' order back.
    pub(super) fn cycle_sort(&mut self, by_difference: bool) {
        let Some(column) = self.selected_row_column() else { return };
        if by_difference && self.rows.mismatches[column] == 0 {
            return self.refuse_unchanged_column();
        }
        let query = self.latest_query();
        let first = Sort { column, by_difference, is_descending: by_difference };
        let second = Sort { is_descending: !by_difference, ..first };
        let sort = match query.sort {
            Some(sort) if sort == first => Some(second),
            Some(sort) if sort == second => None,
            _ => Some(first),
        };
        self.choose_rows(Query { sort, ..query });
    }

    pub(super) fn ask_for_tally(&mut self) {
        if let Some(column) = self.selected_row_column() {
            self.start(Task::Tally { query: Query { sort: None, ..self.latest_query() }, column });
        }
    }

    pub(super) fn show_tally(&mut self, tally: Tally) {
        self.tally = tally;
        self.cursors[Screen::Tally as usize] = Cursor::default();
        if self.screen == Screen::Rows {
            self.enter(Screen::Tally);
        }
    }
}
