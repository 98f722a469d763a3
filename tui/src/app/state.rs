//! All that the browser remembers between events.

use ratatui::layout::Rect;

use super::cursor::Cursor;
use super::rows_state::RowsState;
use crate::keys::Screen;
use crate::{Comparison, Failure, Finding, Host, Judgement, Listing, Look, Standing, Tally, Task};

pub(crate) const VIEWS: [Screen; 6] =
    [Screen::Overview, Screen::Findings, Screen::Columns, Screen::Rows, Screen::Changelog, Screen::Rules];

/// How the user left.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ending {
    /// With the judgement that was shown.
    Quit {
        judgement: usize,
    },
    Interrupted,
}

/// The browser. It is given events, ticked and drawn, and never touches the terminal itself.
pub struct App<'a> {
    pub(crate) host: &'a mut dyn Host,
    pub(crate) look: Look,
    pub(crate) listing: Option<Listing>,
    /// A finding was accepted since it was made.
    pub(super) is_listing_stale: bool,
    /// It has no judgement until the first one is loaded.
    pub(crate) comparison: Comparison,
    pub(crate) judgement: usize,
    pub(crate) screen: Screen,
    /// Where Esc leads, the latest last.
    pub(super) trail: Vec<Screen>,
    pub(super) cursors: [Cursor; Screen::Help as usize + 1],
    pub(crate) detail: Cursor,
    /// The place among the history's measures of the one that is charted.
    pub(crate) measure: usize,
    pub(crate) hides_unchanged: bool,
    pub(crate) rows: RowsState,
    pub(crate) tally: Tally,
    /// The chosen places in the key choices, in the order of choosing.
    pub(crate) marked: Vec<usize>,
    pub(crate) prompt: Option<Prompt>,
    pub(crate) work: Option<Work>,
    pub(crate) failure: Option<Failure>,
    /// Shown in the footer until the next key.
    pub(crate) message: Option<String>,
    /// What is yet to be sent to the clipboard.
    pub(super) copied: Option<String>,
    /// What is searched for, in lower case.
    pub(super) needle: String,
    pub(super) scan: Option<Scan>,
    pub(crate) places: Places,
}

/// The task that the host is at.
pub(crate) struct Work {
    pub task: Task,
    pub stage: String,
    /// How much of the stage is done.
    pub share: f64,
}

/// Where things were last drawn, for the mouse.
#[derive(Default)]
pub(crate) struct Places {
    pub tabs: Vec<Rect>,
    pub list: Rect,
    pub detail: Rect,
    /// Each with its place among the shown columns of the rows.
    pub cells: Vec<(Rect, usize)>,
}

/// A line being typed in the footer. Enter confirms it.
pub struct Prompt {
    pub purpose: Purpose,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Search,
    Expression,
    Reason,
    Changelog,
    Export,
}

/// A search through the rows that is under way.
pub(super) struct Scan {
    pub forward: bool,
    /// The next row to look at.
    pub next: usize,
    /// How many rows have not been looked at.
    pub left: usize,
}

impl<'a> App<'a> {
    /// Starts the comparison.
    pub fn new(host: &'a mut dyn Host, look: Look) -> Self {
        let mut app = Self {
            host,
            look,
            listing: None,
            is_listing_stale: false,
            comparison: Comparison::default(),
            judgement: 0,
            screen: Screen::Waiting,
            trail: Vec::new(),
            cursors: Default::default(),
            detail: Cursor::default(),
            measure: 0,
            hides_unchanged: false,
            rows: RowsState::default(),
            tally: Tally::default(),
            marked: Vec::new(),
            prompt: None,
            work: None,
            failure: None,
            message: None,
            copied: None,
            needle: String::new(),
            scan: None,
            places: Places::default(),
        };
        app.start(Task::Begin);
        app
    }

    /// What the user has copied since the last call.
    pub fn take_copied(&mut self) -> Option<String> {
        self.copied.take()
    }

    pub(crate) fn judged(&self) -> Option<&Judgement> {
        self.comparison.judgements.get(self.judgement)
    }

    pub(crate) fn findings(&self) -> &[Finding] {
        self.judged().map_or(&[], |judged| &judged.findings)
    }

    /// The overview lists no notes, and those come last.
    pub(crate) fn findings_without_notes(&self) -> usize {
        self.findings().partition_point(|finding| finding.standing != Standing::Note)
    }

    pub(crate) fn selected_finding(&self) -> Option<&Finding> {
        self.findings().get(self.at(Screen::Findings))
    }

    pub(crate) fn cursor(&mut self) -> &mut Cursor {
        &mut self.cursors[cursor_place(self.screen)]
    }

    pub(crate) fn at(&self, screen: Screen) -> usize {
        self.cursors[cursor_place(screen)].at
    }

    /// The place in [`VIEWS`] of the view that the screen belongs to.
    pub(crate) fn view(&self) -> Option<usize> {
        let screen = match self.screen {
            Screen::Row | Screen::Keys | Screen::Tally => Screen::Rows,
            other => other,
        };
        VIEWS.iter().position(|view| *view == screen)
    }

    /// The screen that the help is about.
    pub(crate) fn helped(&self) -> Screen {
        self.trail.last().copied().unwrap_or(Screen::Waiting)
    }

    /// The listing has the screen, or its help has.
    pub(crate) fn is_in_listing(&self) -> bool {
        self.screen == Screen::List || (self.screen == Screen::Help && self.helped() == Screen::List)
    }

    /// What Esc leads to.
    pub(crate) fn way_back(&self) -> Option<&'static str> {
        if !self.trail.is_empty() {
            Some("back")
        } else if self.screen == Screen::Rows && self.rows.is_narrowed() {
            Some("all rows")
        } else if self.listing.is_some() && self.screen != Screen::List {
            Some("list")
        } else {
            None
        }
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
    pub(super) fn length(&self) -> usize {
        match self.screen {
            Screen::List => self.listing.as_ref().map_or(0, |listing| listing.entries.len()),
            Screen::Overview => self.findings_without_notes(),
            Screen::Findings => self.findings().len(),
            Screen::Rules => self.judged().map_or(0, |judged| judged.rules.len()),
            Screen::Columns => self.listed_columns().len(),
            Screen::Rows => self.rows.count,
            Screen::Row => self.fields_of_row().len(),
            Screen::Tally => self.tally.counts.len(),
            Screen::Keys => self.comparison.key_choices.len() + 1,
            Screen::Changelog | Screen::Help => u32::MAX as usize,
            Screen::Waiting => 0,
        }
    }
}

/// The overview and the findings have the same finding selected.
fn cursor_place(screen: Screen) -> usize {
    if screen == Screen::Overview { Screen::Findings as usize } else { screen as usize }
}
