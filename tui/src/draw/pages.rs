//! The screens that are mostly text.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Rect};
use ratatui::text::Line;

use super::frame::progress_bar;
use super::parts::{Lines, cell, labelled, padded, paragraph, put, span, split_first_line, text_width, title_bar};
use crate::App;
use crate::app::Work;
use crate::keys;
use crate::look::{ALARM, BOLD, DIM, PLAIN};

impl App<'_> {
    pub(super) fn draw_waiting(&self, buffer: &mut Buffer, area: Rect) {
        let Some(Work { stage, share, .. }) = &self.work else { return };
        let area = area.centered(Constraint::Length(60), Constraint::Length(2));
        let width = usize::from(area.width);
        put(
            buffer,
            area,
            [Line::from(cell(stage, width, PLAIN)), Line::from(progress_bar(*share, width.saturating_sub(6)))],
        );
    }

    pub(super) fn draw_failure(&self, buffer: &mut Buffer, area: Rect) {
        let Some(failure) = &self.failure else { return };
        let [head, body] = split_first_line(area);
        let room = text_width(area);
        title_bar(buffer, head, "That did not work", "");
        let mut lines = vec![Line::default()];
        lines.extend(labelled(span("error: ", ALARM), &failure.message, room, PLAIN));
        if let Some(hint) = &failure.hint {
            lines.extend(labelled(span(" hint: ", BOLD), hint, room, PLAIN));
        }
        put(buffer, padded(body), lines);
    }

    pub(super) fn draw_changelog(&mut self, buffer: &mut Buffer, area: Rect) {
        let room = text_width(area);
        let entry = self
            .judged()
            .and_then(|judged| judged.changelog.clone())
            .unwrap_or_else(|| "There is no bump, so there is no entry.".into());
        let lines_of = |line: &str| match line.strip_prefix("- ") {
            Some(item) => labelled(span("- ", DIM), item, room, PLAIN),
            None => paragraph(line, room, if line.starts_with('#') { BOLD } else { PLAIN }),
        };
        // The cursor counts the entry's own lines, so that a search can land on one.
        let [head, body] = split_first_line(area);
        let mut below = 0;
        let last_page = entry.lines().rev().take_while(|line| {
            below += lines_of(line).len();
            below <= body.height.into()
        });
        let fitting = last_page.count().max(1);
        let length = entry.lines().count();
        let first = self.cursor().text_window(length, fitting).start;
        title_bar(buffer, head, "The entry", if fitting < length { "j k scroll" } else { "" });
        put(buffer, padded(body), entry.lines().skip(first).flat_map(lines_of));
    }

    pub(super) fn draw_help(&mut self, buffer: &mut Buffer, area: Rect) {
        let lines = keys::bindings(self.helped())
            .flat_map(|binding| labelled(cell(binding.label, 12, BOLD), binding.help, text_width(area), PLAIN));
        self.put_text(buffer, area, "Keys", lines.collect::<Lines>());
    }
}
