//! Work that goes on between events: the host's task, and a search through the rows.

use std::time::Duration;

use super::cursor::Cursor;
use super::state::{App, RowsState};
use crate::keys::Screen;
use crate::{Comparison, Update};

impl App<'_> {
    /// How long to wait for an event before the next [`Self::tick`]. `None` is for ever.
    pub fn patience(&self, while_busy: Duration) -> Option<Duration> {
        if self.scan.is_some() {
            Some(Duration::ZERO)
        } else if self.work.is_some() {
            Some(while_busy)
        } else {
            None
        }
    }

    /// Takes in what the background has done.
    pub fn tick(&mut self) {
        self.continue_scan();
        if self.work.take().is_none() {
            return;
        }
        match self.host.poll() {
            Update::Working { stage, share } => self.work = Some((stage, share)),
            Update::Compared(comparison) => self.adopt(*comparison),
            Update::Written(message) => self.message = Some(message),
            Update::Failed(failure) => self.failure = Some(failure),
        }
    }

    /// Shows a new comparison, and drops all that pointed into the rows of the one before.
    fn adopt(&mut self, comparison: Comparison) {
        if self.screen == Screen::Waiting {
            self.judgement = comparison.first_judgement;
            self.screen = Screen::Findings;
        }
        self.comparison = comparison;
        self.scan = None;
        self.rows = RowsState::new(&self.comparison, &*self.host);
        self.cursors[Screen::Rows as usize] = Cursor::default();
        self.trail.retain(|screen| !matches!(screen, Screen::Rows | Screen::Row | Screen::Keys));
        if matches!(self.screen, Screen::Keys | Screen::Row) {
            self.screen = Screen::Rows;
            if self.trail.last() == Some(&Screen::Columns) {
                self.filter_by_selected_column();
            }
        }
    }
}
