//! How often each old value of a column went to each new one.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;

use super::cells::transition;
use super::parts::{cell, position, put, span, title_bar};
use crate::App;
use crate::keys::Screen;
use crate::look::{BOLD, DIM, PLAIN};
use crate::text::grouped;

impl App<'_> {
    pub(super) fn draw_tally(&mut self, buffer: &mut Buffer, area: Rect) {
        let [head, body, foot] =
            area.layout(&Layout::vertical([Constraint::Length(1), Constraint::Fill(1), Constraint::Length(1)]));
        let length = self.tally.counts.len();
        let window = self.window(body, length);
        let counts = || self.tally.counts.iter().map(|(_, count)| *count);
        let (total, most) = (counts().sum::<u64>() + self.tally.others, counts().max().unwrap_or(1));
        let title =
            format!("Old → new in {}, over {} rows", self.row_columns()[self.tally.column].name, grouped(total));
        title_bar(buffer, head, &title, &position(self.at(Screen::Tally), length));

        let (count_width, bar_width) = (grouped(most).len(), usize::from(area.width) / 6);
        self.put_list(buffer, window, |item| {
            let (values, count) = &self.tally.counts[item];
            let bar = "■".repeat((*count as f64 / most as f64 * bar_width as f64).ceil() as usize);
            let figures = vec![
                span(&format!("{:>count_width$}", grouped(*count)), BOLD),
                span(&format!(" {:>5.1}%  ", *count as f64 / total as f64 * 100.0), PLAIN),
                cell(&bar, bar_width + 2, DIM),
            ];
            [figures, transition(values, usize::from(area.width).saturating_sub(count_width + bar_width + 16))].concat()
        });
        let others = match self.tally.others {
            0 => String::new(),
            others => format!("   {} rows not listed", grouped(others)),
        };
        put(buffer, foot, [Line::from(span(&format!("  ~ changed   - removed   + added   = same{others}"), DIM))]);
    }
}
