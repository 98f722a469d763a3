//! What each action does to the state, and the way between screens.

use super::cursor::Cursor;
use super::state::{App, Ending, Prompt, Purpose, VIEWS};
use super::work::BUSY;
use crate::keys::{Action, Screen};
use crate::{Query, Task};

impl App<'_> {
    pub(super) fn act(&mut self, action: Action) -> Option<Ending> {
        match action {
            Action::Quit => return Some(Ending::Quit { judgement: self.judgement }),
            Action::Back if self.screen == Screen::Waiting => return Some(Ending::Interrupted),
            _ if self.screen == Screen::Waiting => {}
            Action::Back => self.back(),
            Action::Move(by) => self.step(by),
            Action::Page(by) => {
                let height = self.cursor().height.max(1) as i64;
                self.step(by * height);
            }
            Action::ScrollDetail(by) => self.detail.step(by, u32::MAX as usize),
            Action::Sideways(by) if matches!(self.screen, Screen::Rows | Screen::Row) => self.step_sideways(by),
            Action::Sideways(by) | Action::CycleView(by) => {
                self.show((self.view().unwrap_or(0) as i64 + by).rem_euclid(VIEWS.len() as i64) as usize);
            }
            Action::Show(view) => self.show(view),
            Action::Open => self.open(),
            Action::OpenColumn => self.open_column_of_finding(),
            Action::ChartOther(by) => self.chart_other_measure(by),
            Action::Accept => self.ask_for_reason(),
            Action::Help if self.screen == Screen::Help => self.back(),
            Action::Help => self.enter(Screen::Help),
            Action::Search => self.ask(Purpose::Search, ""),
            Action::Repeat { forward } => self.search(forward, 1),
            Action::SwitchRules => self.switch_rules(),
            Action::ToggleUnchanged => self.toggle_unchanged(),
            Action::CycleKind => self.cycle_kind(),
            Action::FilterColumn => self.toggle_column_filter(),
            Action::FilterValue => self.filter_by_value(),
            Action::FilterExpression => self.ask(Purpose::Expression, ""),
            Action::Widen => self.drop_last_narrowing(),
            Action::Sort { by_difference } => self.cycle_sort(by_difference),
            Action::Tally => self.ask_for_tally(),
            Action::CopyCell => self.copy_cell(),
            Action::CopyRow => self.copy_row(),
            Action::PickKey => self.enter(Screen::Keys),
            Action::Mark => self.mark(),
            Action::WriteChangelog | Action::Export => self.ask_for_path(action),
        }
        None
    }

    pub(super) fn step(&mut self, by: i64) {
        let length = self.length();
        self.cursor().step(by, length);
        self.detail = Cursor::default();
        if matches!(self.screen, Screen::Overview | Screen::Findings) {
            self.chart_column_of_finding();
        }
    }

    pub(super) fn select(&mut self, item: usize) {
        self.cursor().at = item;
        self.step(0);
    }

    pub(super) fn ask(&mut self, purpose: Purpose, text: &str) {
        self.prompt = Some(Prompt { purpose, text: text.into() });
    }

    fn arrive(&mut self, screen: Screen) {
        self.screen = if screen == Screen::Rows && self.comparison.rows.is_none() { Screen::Keys } else { screen };
        self.detail = Cursor::default();
    }

    fn show(&mut self, view: usize) {
        if !self.is_in_listing() {
            self.trail.clear();
            self.arrive(VIEWS[view]);
        }
    }

    pub(super) fn enter(&mut self, screen: Screen) {
        self.trail.push(self.screen);
        self.arrive(screen);
    }

    fn back(&mut self) {
        if self.work.take().is_some() {
            self.host.cancel();
            self.message = Some("Cancelled.".into());
        } else if let Some(screen) = self.trail.pop() {
            self.arrive(screen);
        } else if self.screen == Screen::Rows && self.rows.is_narrowed() {
            self.choose_rows(Query::default());
        } else if self.listing.is_some() {
            self.arrive(Screen::List);
            if self.is_listing_stale {
                self.start(Task::Begin);
            }
        }
    }

    fn open(&mut self) {
        match self.screen {
            Screen::List => self.open_entry(),
            Screen::Overview | Screen::Findings => self.open_finding(),
            Screen::Columns => self.open_column(),
            Screen::Rules => self.open_rule(),
            Screen::Rows if self.length() > 0 => self.open_row(),
            Screen::Tally => self.filter_by_transition(),
            Screen::Keys if self.comparison.keyless_reason.is_none() => self.compare_by_chosen_key(),
            _ => {}
        }
    }

    fn open_entry(&mut self) {
        let at = self.at(Screen::List);
        match self.listing.as_ref().and_then(|listing| listing.entries.get(at)) {
            Some(entry) if entry.can_open => self.start(Task::Open(at)),
            _ => self.message = Some("This has no two versions that can be compared.".into()),
        }
    }

    /// Goes to the rows that differ in the column, or to the choice of a key if no rows were compared.
    fn open_column(&mut self) {
        if self.comparison.rows.is_none() {
            self.enter(Screen::Rows);
        } else {
            self.follow_selected_column();
        }
    }

    /// Goes to the first finding that hit the rule.
    fn open_rule(&mut self) {
        let rule = self.judged().and_then(|judged| judged.rules.get(self.at(Screen::Rules)));
        match rule.and_then(|rule| rule.hits.first()) {
            Some(&(finding, _)) => {
                self.enter(Screen::Findings);
                self.select(finding);
            }
            None => self.message = Some("Nothing hit this rule.".into()),
        }
    }

    /// Shows the row in full, at its first field that changed.
    fn open_row(&mut self) {
        self.enter(Screen::Row);
        let changed = self.selected_row().and_then(|row| row.changed.first().copied()).unwrap_or(0);
        self.select(self.fields_of_row().partition_point(|field| *field < changed));
    }

    /// The line after the last choice stands for no key, and so gives an empty one.
    fn compare_by_chosen_key(&mut self) {
        let selected = [self.at(Screen::Keys)];
        let chosen = if self.marked.is_empty() { &selected[..] } else { &self.marked };
        let choices = chosen.iter().filter_map(|place| self.comparison.key_choices.get(*place));
        self.start(Task::Match(choices.map(|choice| choice.name.clone()).collect()));
    }

    pub(super) fn select_column(&mut self, column: usize) {
        self.cursors[Screen::Columns as usize].at = self.listed_columns().partition_point(|listed| *listed < column);
    }

    fn toggle_unchanged(&mut self) {
        let column = self.selected_column();
        let row_column = self.selected_row_column();
        self.hides_unchanged = !self.hides_unchanged;
        self.select_column(column.unwrap_or(0));
        self.select_row_column(row_column.unwrap_or(0));
    }

    fn mark(&mut self) {
        let at = self.at(Screen::Keys);
        if self.marked.contains(&at) {
            self.marked.retain(|marked| *marked != at);
        } else if at < self.comparison.key_choices.len() {
            self.marked.push(at);
        }
    }

    fn ask_for_path(&mut self, action: Action) {
        let asked = match action {
            _ if self.work.is_some() => Err(BUSY),
            Action::Export if self.comparison.rows.is_none() => {
                Err("No rows were compared. Pick a key in view 4 first.")
            }
            Action::Export => Ok((Purpose::Export, "differing-rows.csv".into())),
            _ if self.judged().is_none_or(|judged| judged.changelog.is_none()) => {
                Err("There is no bump, so there is no entry to write.")
            }
            _ => Ok((Purpose::Changelog, self.comparison.changelog_path.clone())),
        };
        match asked {
            Ok((purpose, text)) => self.prompt = Some(Prompt { purpose, text }),
            Err(reason) => self.message = Some(reason.into()),
        }
    }
}
