//! The pieces that views are made of. Text from the data is made safe and cut to its room here.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;

use crate::App;
use crate::look::{BOLD, DIM, PLAIN};
use crate::text::{cut, fit, grouped, width, wrap};

/// From this width on, the detail stands beside the list and not below it.
const SIDE_BY_SIDE: u16 = 130;

pub type Lines = Vec<Line<'static>>;

pub fn span(text: &str, style: Style) -> Span<'static> {
    Span::styled(crate::text::safe(text), style)
}

/// A span of exactly this width.
pub fn cell(text: &str, width: usize, style: Style) -> Span<'static> {
    Span::styled(fit(text, width), style)
}

pub fn width_of(spans: &[Span<'_>]) -> usize {
    spans.iter().map(Span::width).sum()
}

/// Draws as many of the lines as fit the area.
pub fn put(buffer: &mut Buffer, area: Rect, lines: impl IntoIterator<Item = Line<'static>>) {
    for (row, line) in area.rows().zip(lines) {
        line.render(row, buffer);
    }
}

pub fn paragraph(text: &str, width: usize, style: Style) -> Lines {
    wrap(text, width).into_iter().map(|line| Line::styled(line, style)).collect()
}

/// A label, and its text beside it.
pub fn labelled(label: Span<'static>, text: &str, width: usize, style: Style) -> Lines {
    let indent = label.width();
    let mut lead = label;
    let mut lines = Lines::new();
    for line in wrap(text, width.saturating_sub(indent)) {
        lines.push(Line::from(vec![lead, Span::styled(line, style)]));
        lead = cell("", indent, PLAIN);
    }
    lines
}

/// Labels, each with its value beside it.
pub fn facts(facts: &[(String, String)], room: usize) -> Lines {
    let label_width = facts.iter().map(|(label, _)| width(label)).max().unwrap_or(0) + 2;
    facts.iter().flat_map(|(label, value)| labelled(cell(label, label_width, DIM), value, room, PLAIN)).collect()
}

/// The first line of an area, and the rest.
pub fn split_first_line(area: Rect) -> [Rect; 2] {
    area.layout(&Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]))
}

pub fn padded(area: Rect) -> Rect {
    area.inner(Margin::new(1, 0))
}

/// A line across, with a title at its start and a remark at its end.
pub fn title_bar(buffer: &mut Buffer, area: Rect, title: &str, remark: &str) {
    let width = usize::from(area.width);
    let framed = |text: &str| if text.is_empty() { String::new() } else { format!(" {text} ") };
    let title = Span::styled(cut(&framed(title), width.saturating_sub(4)), BOLD);
    let remark = Span::styled(cut(&framed(remark), width.saturating_sub(title.width() + 3)), DIM);
    let gap = "─".repeat(width.saturating_sub(title.width() + remark.width() + 2));
    put(buffer, area, [Line::from(vec![span("─", DIM), title, span(&gap, DIM), remark, span("─", DIM)])]);
}

/// Such as `3 of 1,200`.
pub fn position(at: usize, length: usize) -> String {
    if length == 0 { String::new() } else { format!("{} of {}", grouped(at as u64 + 1), grouped(length as u64)) }
}

/// The areas of a list of `length` lines and of its detail, each with its first line for a [`title_bar`].
pub fn split(buffer: &mut Buffer, area: Rect, length: usize) -> [Rect; 2] {
    if area.width < SIDE_BY_SIDE {
        return stacked(area, length, usize::from(area.height) * 2 / 5);
    }
    let [list, between, detail] =
        area.layout(&Layout::horizontal([Constraint::Percentage(54), Constraint::Length(1), Constraint::Fill(1)]));
    put(buffer, between, ["─"].into_iter().chain(std::iter::repeat("│")).map(|stroke| Line::styled(stroke, DIM)));
    [list, detail]
}

/// The same, with the detail below a list that is no higher than `most`.
pub fn stacked(area: Rect, length: usize, most: usize) -> [Rect; 2] {
    let list = (length.max(1) + 1).min(most) as u16;
    area.layout(&Layout::vertical([Constraint::Length(list), Constraint::Fill(1)]))
}

impl App<'_> {
    /// The items of the screen's list that fit `area`.
    pub(super) fn window(&mut self, area: Rect, length: usize) -> Range<usize> {
        self.places.list = area;
        self.cursor().window(length, area.height.into())
    }

    /// Each line gets a margin of two cells, where the selected one is marked.
    pub(super) fn put_list(
        &self,
        buffer: &mut Buffer,
        window: Range<usize>,
        line: impl Fn(usize) -> Vec<Span<'static>>,
    ) {
        for (row, item) in self.places.list.rows().zip(window) {
            let is_selected = item == self.at(self.screen);
            let margin = span(if is_selected { "› " } else { "  " }, BOLD);
            Line::from_iter([margin].into_iter().chain(line(item))).render(row, buffer);
            if is_selected {
                buffer.set_style(row, Style::new().fg(Color::Reset).reversed().remove_modifier(Modifier::DIM));
            }
        }
    }

    pub(super) fn put_detail(&mut self, buffer: &mut Buffer, area: Rect, title: &str, lines: Lines) {
        let [head, body] = split_first_line(area);
        let window = self.detail.text_window(lines.len(), body.height.into());
        title_bar(buffer, head, title, if window.len() < lines.len() { "J K scroll" } else { "" });
        self.places.detail = body;
        put(buffer, padded(body), lines.into_iter().skip(window.start));
    }

    /// Text that takes the whole view.
    pub(super) fn put_text(&mut self, buffer: &mut Buffer, area: Rect, title: &str, lines: Lines) {
        let [head, body] = split_first_line(area);
        let window = self.cursor().text_window(lines.len(), body.height.into());
        title_bar(buffer, head, title, if window.len() < lines.len() { "j k scroll" } else { "" });
        put(buffer, padded(body), lines.into_iter().skip(window.start));
    }
}

/// The width of the text in a detail pane.
pub fn text_width(area: Rect) -> usize {
    usize::from(area.width.saturating_sub(2))
}
