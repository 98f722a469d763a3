//! The choice of the key that rows are matched on.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};

use super::parts::{cell, padded, paragraph, position, put, span, text_width, title_bar};
use crate::App;
use crate::keys::Screen;
use crate::look::{BOLD, DIM, PLAIN};
use crate::text::width;

impl App<'_> {
    pub(super) fn draw_keys(&mut self, buffer: &mut Buffer, area: Rect) {
        if let Some(reason) = &self.comparison.keyless_reason {
            return self.put_text(buffer, area, "Rows", paragraph(reason, text_width(area), PLAIN));
        }
        let advice = "Rows are matched on a key. Pick its column with Enter, or mark several with Space first.";
        let advice = paragraph(advice, text_width(area), PLAIN);
        let [head, above, body] = area.layout(&Layout::vertical([
            Constraint::Length(1),
            Constraint::Length(advice.len() as u16 + 1),
            Constraint::Fill(1),
        ]));
        let length = self.comparison.key_choices.len() + 1;
        let window = self.window(body, length);
        title_bar(buffer, head, "Which column identifies a row?", &position(self.at(Screen::Keys), length));
        put(buffer, padded(above), advice);
        let choices = &self.comparison.key_choices;
        let name_width =
            choices.iter().map(|choice| width(&choice.name)).max().unwrap_or(0).max(6).min(usize::from(area.width) / 2);
        self.put_list(buffer, window, |item| {
            let (mark, name, remark) = match choices.get(item) {
                Some(choice) => (
                    if self.marked.contains(&item) { "[x] " } else { "[ ] " },
                    choice.name.as_str(),
                    choice.remark.as_str(),
                ),
                None => ("    ", "no key", "match whole rows"),
            };
            vec![span(mark, PLAIN), cell(name, name_width, BOLD), span("  ", PLAIN), span(remark, DIM)]
        });
    }
}
