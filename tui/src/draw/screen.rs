//! Lays out the whole screen, and hands its body to the view that is shown.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout};

use crate::App;
use crate::app::Places;
use crate::keys::Screen;

impl App<'_> {
    pub fn draw(&mut self, frame: &mut Frame<'_>) {
        self.places = Places::default();
        let is_in_listing = self.is_in_listing();
        let [header, headline, tabs, body, footer] = frame.area().layout(&Layout::vertical([
            Constraint::Length(1),
            Constraint::Length((is_in_listing || self.comparison.headline.is_some()).into()),
            Constraint::Length((!is_in_listing).into()),
            Constraint::Fill(1),
            Constraint::Length(1),
        ]));
        let buffer = frame.buffer_mut();
        if is_in_listing {
            self.draw_listing_header(buffer, header.union(headline));
        } else {
            self.draw_header(buffer, header);
            self.draw_headline(buffer, headline);
            self.draw_tabs(buffer, tabs);
        }
        match self.screen {
            _ if self.failure.is_some() => self.draw_failure(buffer, body),
            Screen::Waiting => self.draw_waiting(buffer, body),
            Screen::List => self.draw_listing(buffer, body),
            Screen::Overview => self.draw_overview(buffer, body),
            Screen::Tally => self.draw_tally(buffer, body),
            Screen::Findings => self.draw_findings(buffer, body),
            Screen::Columns => self.draw_columns(buffer, body),
            Screen::Rules => self.draw_rules(buffer, body),
            Screen::Rows => self.draw_rows(buffer, body),
            Screen::Row => self.draw_row(buffer, body),
            Screen::Keys => self.draw_keys(buffer, body),
            Screen::Changelog => self.draw_changelog(buffer, body),
            Screen::Help => self.draw_help(buffer, body),
        }
        let typing = self.draw_footer(buffer, footer);
        self.look.apply(buffer);
        if let Some(position) = typing {
            frame.set_cursor_position(position);
        }
    }
}
