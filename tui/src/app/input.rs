//! Turns keys and the mouse into actions. While a prompt is open, keys are typed into it instead.

use ratatui::crossterm::event::{
    Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui::layout::Position;

use super::state::{App, Ending, Prompt, Purpose};
use crate::keys::{self, Action, Screen};
use crate::{Condition, Task};

const WHEEL_STEP: i64 = 3;

impl App<'_> {
    /// Returns how the run ends, if it does.
    pub fn handle(&mut self, event: &Event) -> Option<Ending> {
        match event {
            // Windows reports the release of a key too.
            Event::Key(key) if key.kind != KeyEventKind::Release => self.press(*key),
            Event::Mouse(mouse) if self.prompt.is_none() && self.failure.is_none() => self.point(*mouse),
            _ => None,
        }
    }

    fn press(&mut self, key: KeyEvent) -> Option<Ending> {
        if key.modifiers.contains(KeyModifiers::CONTROL) && key.code == KeyCode::Char('c') {
            return Some(Ending::Interrupted);
        }
        self.message = None;
        if self.scan.take().is_some() && key.code == KeyCode::Esc {
            return None;
        }
        if self.prompt.is_some() {
            if matches!(key.code, KeyCode::Enter | KeyCode::Esc) {
                self.failure = None;
            }
            self.type_in(key);
            return None;
        }
        let action = keys::action(self.screen, key);
        if self.screen != Screen::Waiting && self.failure.take().is_some() && action != Some(Action::Quit) {
            return None;
        }
        self.act(action?)
    }

    fn type_in(&mut self, key: KeyEvent) {
        let Some(mut prompt) = self.prompt.take() else { return };
        // AltGr arrives on Windows as Control and Alt.
        let is_command = key.modifiers.contains(KeyModifiers::CONTROL) && !key.modifiers.contains(KeyModifiers::ALT);
        match key.code {
            KeyCode::Esc => return,
            KeyCode::Enter if prompt.text.is_empty() => return,
            KeyCode::Enter => return self.confirm(prompt),
            KeyCode::Backspace => {
                prompt.text.pop();
            }
            KeyCode::Char('u' | 'w') if is_command => prompt.text.clear(),
            KeyCode::Char(c) if !is_command => prompt.text.push(c),
            _ => {}
        }
        self.prompt = Some(prompt);
    }

    fn confirm(&mut self, Prompt { purpose, text }: Prompt) {
        match purpose {
            Purpose::Search => {
                self.needle = text.to_lowercase();
                self.search(true, 0);
            }
            Purpose::Changelog => self.start(Task::WriteChangelog { judgement: self.judgement, path: text }),
            Purpose::Export => {
                self.start(Task::Export { judgement: self.judgement, query: self.rows.query.clone(), path: text });
            }
            Purpose::Expression => self.narrow(Condition::Expression(text)),
            Purpose::Reason => self.accept(text),
        }
    }

    fn point(&mut self, mouse: MouseEvent) -> Option<Ending> {
        let position = Position::new(mouse.column, mouse.row);
        let scroll = if self.places.detail.contains(position) { Action::ScrollDetail } else { Action::Move };
        let action = match mouse.kind {
            MouseEventKind::ScrollDown => scroll(WHEEL_STEP),
            MouseEventKind::ScrollUp => scroll(-WHEEL_STEP),
            MouseEventKind::ScrollRight if self.screen == Screen::Rows => Action::Sideways(1),
            MouseEventKind::ScrollLeft if self.screen == Screen::Rows => Action::Sideways(-1),
            MouseEventKind::Down(MouseButton::Left) => self.click(position)?,
            _ => return None,
        };
        self.message = None;
        self.act(action)
    }

    /// A click selects, and a click on what is selected opens it.
    fn click(&mut self, position: Position) -> Option<Action> {
        if let Some(view) = self.places.tabs.iter().position(|tab| tab.contains(position)) {
            return Some(Action::Show(view));
        }
        if !self.places.list.contains(position) {
            return None;
        }
        let line = position.y - self.places.list.y;
        let item = self.cursor().on_line(line.into());
        if item >= self.length() {
            return None;
        }
        let column = match self.places.cells.iter().find(|(area, _)| area.contains(position)) {
            Some((_, column)) => *column,
            None => self.rows.column.at,
        };
        if item == self.at(self.screen) && column == self.rows.column.at {
            return Some(Action::Open);
        }
        self.rows.column.at = column;
        self.select(item);
        None
    }
}
