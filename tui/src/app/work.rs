//! Work that goes on between events: the host's task, and a search through the rows.

use std::time::Duration;

use super::cursor::Cursor;
use super::rows_state::RowsState;
use super::state::{App, Prompt, Purpose, Work};
use crate::keys::Screen;
use crate::{Comparison, Condition, Failure, Judgement, Listing, Task, Update};

pub(super) const BUSY: &str = "Wait for the work at hand, or cancel it with Esc.";

impl App<'_> {
    /// Any other task gives way to it, unless that one writes a file.
    pub(super) fn start(&mut self, task: Task) {
        if self.work.as_ref().is_some_and(|work| work.task.writes()) {
            self.message = Some(BUSY.into());
            return;
        }
        self.host.start(task.clone());
        self.work = Some(Work { task, stage: "Starting".into(), share: 0.0 });
    }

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
        let Some(Work { task, .. }) = self.work.take() else { return };
        match self.host.poll() {
            Update::Working { stage, share } => self.work = Some(Work { task, stage, share }),
            Update::Listed(listing) => self.adopt_listing(listing),
            Update::Compared(comparison) if matches!(task, Task::Match(_)) => self.adopt_rematched(*comparison),
            Update::Compared(comparison) => self.adopt_new(*comparison),
            Update::Chosen(query, count) => self.show_rows(query, count),
            Update::Tallied(tally) => self.show_tally(tally),
            Update::Accepted(judgements, message) => self.adopt_judgements(judgements, message),
            Update::Written(message) => self.message = Some(message),
            Update::Failed(failure) => self.fail(failure, task),
        }
    }

    /// What was typed for the task is offered again, to be put right.
    fn fail(&mut self, failure: Failure, task: Task) {
        self.failure = Some(failure);
        self.prompt = match task {
            Task::Choose(mut query) => match query.conditions.pop() {
                Some(Condition::Expression(text)) => Some(Prompt { purpose: Purpose::Expression, text }),
                _ => None,
            },
            Task::Accept { reason, .. } => Some(Prompt { purpose: Purpose::Reason, text: reason }),
            _ => None,
        };
    }

    fn adopt_listing(&mut self, listing: Listing) {
        self.listing = Some(listing);
        self.is_listing_stale = false;
        if self.screen == Screen::Waiting {
            self.screen = Screen::List;
        }
    }

    /// Shows another dataset or version, of which nothing is known yet.
    fn adopt_new(&mut self, comparison: Comparison) {
        let in_listing = self.cursors[Screen::List as usize];
        self.cursors = Default::default();
        self.cursors[Screen::List as usize] = in_listing;
        self.judgement = comparison.first_judgement;
        self.marked.clear();
        self.trail.clear();
        self.screen = Screen::Overview;
        self.adopt(comparison);
    }

    fn adopt_rematched(&mut self, comparison: Comparison) {
        let came_by_finding = matches!(self.trail.last(), Some(Screen::Overview | Screen::Findings));
        let finding = self.selected_finding().filter(|_| came_by_finding).cloned();
        self.adopt(comparison);
        let is_of_rows = |screen: Screen| matches!(screen, Screen::Rows | Screen::Row | Screen::Keys | Screen::Tally);
        self.trail.retain(|screen| !is_of_rows(*screen));
        if is_of_rows(self.screen) {
            self.screen = Screen::Rows;
            if let Some(finding) = finding {
                self.follow_earlier(&finding);
            } else if self.trail.last() == Some(&Screen::Columns) {
                self.follow_selected_column();
            }
        }
    }

    /// Drops all that pointed into the comparison before.
    fn adopt(&mut self, comparison: Comparison) {
        self.comparison = comparison;
        self.scan = None;
        self.prompt = None;
        self.detail = Cursor::default();
        self.rows = RowsState::new(&self.comparison, &*self.host);
        self.cursors[Screen::Rows as usize] = Cursor::default();
        self.measure = self.first_revised_measure().unwrap_or(0);
        self.chart_column_of_finding();
    }

    /// The selection stays in its place, where the next finding to deal with now is.
    fn adopt_judgements(&mut self, judgements: Vec<Judgement>, message: String) {
        self.comparison.judgements = judgements;
        self.message = Some(message);
        self.is_listing_stale = true;
    }
}
