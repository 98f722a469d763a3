//! What happened: the facts of the update, its history in two charts, and the findings.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};

use super::history::{self, LOWEST_MEASURE_CHART, LOWEST_ROW_CHART, TALLEST_MEASURE_CHART, TALLEST_ROW_CHART};
use super::parts::{Lines, facts, padded, paragraph, put, split_first_line, text_width, title_bar};
use crate::App;
use crate::look::BOLD;
use crate::text::width;

/// The charts give way before fewer findings than these are in sight.
const FEWEST_FINDINGS: usize = 3;

impl App<'_> {
    pub(super) fn draw_overview(&mut self, buffer: &mut Buffer, area: Rect) {
        let told = self.what_happened(text_width(area));
        let length = self.findings_without_notes();
        let height = usize::from(area.height);
        let told_height = (told.len() + 1).min(height / 2);
        let findings_height = 1 + length.min(FEWEST_FINDINGS.max(height / 5));
        let [rows_height, measure_height] = self.chart_heights(height.saturating_sub(told_height + findings_height));
        let heights = [told_height, rows_height, measure_height].map(|height| Constraint::Length(height as u16));
        let [top, rows, measure, findings] =
            area.layout(&Layout::vertical(heights.into_iter().chain([Constraint::Fill(1)])));

        let [head, body] = split_first_line(top);
        title_bar(buffer, head, "What happened", if told.len() >= told_height { "the rest is in view 2" } else { "" });
        put(buffer, padded(body), told);
        if let Some(history) = &self.comparison.history {
            history::draw_rows(buffer, rows, history);
            history::draw_measure(buffer, measure, history, self.measure, self.look);
        }
        self.put_findings(buffer, findings, length);
    }

    fn what_happened(&self, room: usize) -> Lines {
        // The line above the tabs has it already, unless it is cut there.
        let headline = self.comparison.headline.iter().filter(|headline| width(headline) > room + 1);
        let of_rules = self.judged().map_or(&[][..], |judged| &judged.facts);
        let mut lines: Lines = headline.flat_map(|headline| paragraph(headline, room, BOLD)).collect();
        lines.extend(facts(&[&self.comparison.facts, of_rules].concat(), room));
        lines
    }

    /// Those of the chart of rows and that of the measure. One that would be too low to read gets none.
    fn chart_heights(&self, room: usize) -> [usize; 2] {
        let Some(history) = self.comparison.history.as_ref().filter(|_| room >= LOWEST_ROW_CHART) else {
            return [0, 0];
        };
        // Bars that are all of one height tell nothing more for being tall.
        let tallest = if history::is_level(history) { LOWEST_ROW_CHART } else { TALLEST_ROW_CHART };
        if history.measures.is_empty() || room < LOWEST_ROW_CHART + LOWEST_MEASURE_CHART {
            return [room.min(tallest), 0];
        }
        let rows = (room / 2).clamp(LOWEST_ROW_CHART, tallest);
        [rows, (room - rows).min(TALLEST_MEASURE_CHART)]
    }
}
