//! The state of the browser.

mod actions;
mod cursor;
mod input;
mod rows;
mod search;

use std::time::Duration;

pub(crate) use cursor::Cursor;
pub(crate) use input::{Prompt, Purpose};
use ratatui::layout::Rect;
pub(crate) use rows::RowsState;
use search::Scan;

use crate::keys::Screen;
use crate::{Comparison, Failure, Host, Judgement, Look, Task, Update};

pub(crate) const VIEWS: [Screen; 5] =
    [Screen::Findings, Screen::Columns, Screen::Rules, Screen::Rows, Screen::Changelog];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ending {
    /// With the judgement that was shown.
    Quit {
        judgement: usize,
    },
    Interrupted,
}

pub struct App<'a> {
    pub(crate) host: &'a mut dyn Host,
    pub(crate) look: Look,
    /// It has no judgement until the first one is loaded.
    pub(crate) comparison: Comparison,
    pub(crate) judgement: usize,
    pub(crate) screen: Screen,
    /// Where Esc leads, the latest last.
    trail: Vec<Screen>,
    cursors: [Cursor; Screen::Help as usize + 1],
    pub(crate) detail: Cursor,
    pub(crate) hides_unchanged: bool,
    pub(crate) rows: RowsState,
    /// The chosen places in the key choices, in the order of choosing.
    pub(crate) marked: Vec<usize>,
    pub(crate) prompt: Option<Prompt>,
    pub(crate) work: Option<(String, f64)>,
    pub(crate) failure: Option<Failure>,
    /// Shown in the footer until the next key.
    pub(crate) message: Option<String>,
    needle: String,
    scan: Option<Scan>,
    pub(crate) places: Places,
}

/// Where things were last drawn, for the mouse.
#[derive(Default)]
pub(crate) struct Places {
    pub tabs: Vec<Rect>,
    pub list: Rect,
    pub detail: Rect,
    /// Each with its place among the scrolling columns of the rows.
    pub cells: Vec<(Rect, usize)>,
}

impl<'a> App<'a> {
    /// Starts the comparison.
    pub fn new(host: &'a mut dyn Host, look: Look) -> Self {
        let mut app = Self {
            host,
            look,
            comparison: Comparison::default(),
            judgement: 0,
            screen: Screen::Waiting,
            trail: Vec::new(),
            cursors: Default::default(),
            detail: Cursor::default(),
            hides_unchanged: false,
            rows: RowsState::default(),
            marked: Vec::new(),
            prompt: None,
            work: None,
            failure: None,
            message: None,
            needle: String::new(),
            scan: None,
            places: Places::default(),
        };
        app.start(Task::Compare { key: None });
        app
    }

    fn start(&mut self, task: Task) {
        self.host.start(task);
        self.work = Some(("Starting".into(), 0.0));
    }

    /// How long to wait for an event before the next [`Self::tick`]. `None` is for ever.
    pub fn patience(&self, while_busy: Duration) -> Option<Duration> {
        self.scan.as_ref().map(|_| Duration::ZERO).or(self.work.as_ref().map(|_| while_busy))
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

    fn adopt(&mut self, comparison: Comparison) {
        if self.screen == Screen::Waiting {
            (self.judgement, self.screen) = (comparison.first_judgement, Screen::Findings);
        }
        (self.comparison, self.scan) = (comparison, None);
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

    pub(crate) fn judged(&self) -> Option<&Judgement> {
        self.comparison.judgements.get(self.judgement)
    }

    pub(crate) fn cursor(&mut self) -> &mut Cursor {
        &mut self.cursors[self.screen as usize]
    }

    pub(crate) fn at(&self, screen: Screen) -> usize {
        self.cursors[screen as usize].at
    }

    /// The place in [`VIEWS`] of the view that the screen belongs to.
    pub(crate) fn view(&self) -> Option<usize> {
        let screen = match self.screen {
            Screen::Row | Screen::Keys => Screen::Rows,
            other => other,
        };
        VIEWS.iter().position(|view| *view == screen)
    }

    /// The screen that the help is about.
    pub(crate) fn helped(&self) -> Screen {
        self.trail.last().copied().unwrap_or(Screen::Waiting)
    }

    pub(crate) fn can_go_back(&self) -> bool {
        !self.trail.is_empty()
    }

    /// Places in the comparison's columns.
    pub(crate) fn listed_columns(&self) -> Vec<usize> {
        let columns = self.comparison.columns.iter().enumerate();
        columns.filter(|(_, column)| column.is_changed || !self.hides_unchanged).map(|(index, _)| index).collect()
    }

    pub(crate) fn selected_column(&self) -> Option<usize> {
        self.listed_columns().get(self.at(Screen::Columns)).copied()
    }

    /// How many items the screen lists. Text is cut to its length when it is drawn.
    fn length(&self) -> usize {
        match self.screen {
            Screen::Findings => self.judged().map_or(0, |judged| judged.findings.len()),
            Screen::Rules => self.judged().map_or(0, |judged| judged.rules.len()),
            Screen::Columns => self.listed_columns().len(),
            Screen::Rows => self.host.count(self.rows.filter) as usize,
            Screen::Row => self.fields_of_row().len(),
            Screen::Keys => self.comparison.key_choices.len() + 1,
            Screen::Changelog | Screen::Help => u32::MAX as usize,
            Screen::Waiting => 0,
        }
    }
}
