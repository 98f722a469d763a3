//! All that the browser remembers between events.

use std::ops::Range;

use ratatui::layout::Rect;

use super::cursor::Cursor;
use crate::keys::Screen;
use crate::{Comparison, Failure, Filter, Host, Judgement, Look, Row, Task};

pub(crate) const VIEWS: [Screen; 5] =
    [Screen::Findings, Screen::Columns, Screen::Rules, Screen::Rows, Screen::Changelog];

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
    /// It has no judgement until the first one is loaded.
    pub(crate) comparison: Comparison,
    pub(crate) judgement: usize,
    pub(crate) screen: Screen,
    /// Where Esc leads, the latest last.
    pub(super) trail: Vec<Screen>,
    pub(super) cursors: [Cursor; Screen::Help as usize + 1],
    pub(crate) detail: Cursor,
    pub(crate) hides_unchanged: bool,
    pub(crate) rows: RowsState,
    /// The chosen places in the key choices, in the order of choosing.
    pub(crate) marked: Vec<usize>,
    pub(crate) prompt: Option<Prompt>,
    /// The stage of the host's task, and the share of it that is done.
    pub(crate) work: Option<(String, f64)>,
    pub(crate) failure: Option<Failure>,
    /// Shown in the footer until the next key.
    pub(crate) message: Option<String>,
    /// What is searched for, in lower case.
    pub(super) needle: String,
    pub(super) scan: Option<Scan>,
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

/// A line being typed in the footer. Enter confirms it.
pub struct Prompt {
    pub purpose: Purpose,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Search,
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

/// The state of the rows view.
#[derive(Default)]
pub struct RowsState {
    pub filter: Filter,
    /// Among the columns that scroll.
    pub column: Cursor,
    pub first_column: usize,
    /// They only grow, so that the table holds still while it scrolls.
    pub widths: Vec<usize>,
    /// For each column, the rows that differ in it.
    pub mismatches: Vec<u64>,
    pub page: Vec<Row>,
    /// Which rows `page` holds.
    pub(super) loaded: Option<(Filter, Range<usize>)>,
}

impl RowsState {
    pub fn new(comparison: &Comparison, host: &dyn Host) -> Self {
        let columns = comparison.rows.as_ref().map_or(0, |rows| rows.columns.len());
        Self {
            widths: vec![0; columns],
            mismatches: (0..columns).map(|column| host.count(Filter::Column(column))).collect(),
            ..Self::default()
        }
    }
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

    pub(super) fn start(&mut self, task: Task) {
        self.host.start(task);
        self.work = Some(("Starting".into(), 0.0));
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
    pub(super) fn length(&self) -> usize {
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
