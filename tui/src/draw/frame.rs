//! What surrounds every view: the verdict, the headline, the tabs and the footer.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Widget};

use super::parts::{cell, put, span, title_bar, width_of};
use crate::app::{Prompt, Purpose, Work};
use crate::keys::{self, Screen};
use crate::look::{self, BOLD, CALM, DIM, NEW, PLAIN};
use crate::text::{cut, grouped};
use crate::{App, Filter};

pub(super) fn progress_bar(share: f64, width: usize) -> Vec<Span<'static>> {
    let filled = ((share * width as f64) as usize).min(width);
    vec![
        span(&"█".repeat(filled), NEW),
        span(&"░".repeat(width - filled), DIM),
        span(&format!(" {:>3.0}% ", share * 100.0), PLAIN),
    ]
}

fn hints(pairs: &[(&str, &str)]) -> Vec<Span<'static>> {
    pairs.iter().flat_map(|(key, effect)| [span(&format!(" {key}"), BOLD), span(&format!(" {effect} "), DIM)]).collect()
}

/// `middle` gets the room that the two ends leave.
fn justified(area: Rect, left: Vec<Span<'static>>, middle: &str, right: Vec<Span<'static>>) -> Line<'static> {
    let room = usize::from(area.width).saturating_sub(width_of(&left) + width_of(&right));
    Line::from_iter(left.into_iter().chain([cell(middle, room, PLAIN)]).chain(right))
}

impl App<'_> {
    pub(super) fn draw_header(&self, buffer: &mut Buffer, area: Rect) {
        let Some(judged) = self.judged() else { return put(buffer, area, [Line::styled(" datasemver", BOLD)]) };
        let colour = judged.bump.map_or(CALM, |bump| look::standing(bump).1);
        let verdict =
            vec![span(&format!(" {} ", judged.verdict), colour.reversed()), span(&format!(" {}  ", judged.step), BOLD)];
        let rules = vec![span("  rules: ", DIM), span(&cut(&judged.rules_name, 24), PLAIN), span(" ", PLAIN)];
        put(buffer, area, [justified(area, verdict, &self.comparison.sources, rules)]);
    }

    pub(super) fn draw_headline(&self, buffer: &mut Buffer, area: Rect) {
        if let Some(headline) = &self.comparison.headline {
            put(buffer, area, [Line::from(cell(&format!(" {headline}"), area.width.into(), PLAIN))]);
        }
    }

    pub(super) fn draw_tabs(&mut self, buffer: &mut Buffer, area: Rect) {
        if self.judged().is_none() {
            return;
        }
        let count = |count: usize| Some(count as u64);
        let tabs = [
            ("Overview", None),
            ("Findings", count(self.findings_without_notes())),
            ("Columns", count(self.comparison.columns.iter().filter(|column| column.is_changed).count())),
            ("Rows", self.comparison.rows.as_ref().map(|_| self.host.count(Filter::All))),
            ("Changelog", None),
            ("Rules", None),
        ];
        let spelled = |with_counts: bool, with_names: bool| -> Vec<Span<'static>> {
            let tab = |(index, (name, count)): (usize, (&str, Option<u64>))| {
                let is_shown = self.view() == Some(index);
                let count =
                    count.filter(|_| with_counts).map(|count| format!(" ({})", grouped(count))).unwrap_or_default();
                let name = if is_shown || with_names { format!(" {name}") } else { String::new() };
                span(&format!(" {}{name}{count} ", index + 1), if is_shown { BOLD.reversed() } else { PLAIN })
            };
            tabs.into_iter().enumerate().map(tab).collect()
        };
        // Where room is short the counts go first, and then the names of the tabs that are not shown.
        let mut longer_forms = [spelled(true, true), spelled(false, true)].into_iter();
        let spans =
            longer_forms.find(|spans| width_of(spans) <= area.width.into()).unwrap_or_else(|| spelled(false, false));
        for (index, tab) in spans.iter().enumerate() {
            self.places.tabs.push(Rect {
                x: area.x + width_of(&spans[..index]) as u16,
                width: tab.width() as u16,
                ..area
            });
        }
        let size = Some(span(&format!("{} ", self.comparison.size), DIM))
            .filter(|size| width_of(&spans) + size.width() < usize::from(area.width));
        put(buffer, area, [justified(area, spans, "", size.into_iter().collect())]);
    }

    /// Returns where the cursor stands, if the user is typing.
    pub(super) fn draw_footer(&self, buffer: &mut Buffer, area: Rect) -> Option<Position> {
        if let Some(prompt) = &self.prompt {
            return Some(self.draw_prompt(buffer, area, prompt));
        }
        let line = if self.screen == Screen::Waiting {
            let effect = if self.failure.is_some() { "quit" } else { "cancel" };
            Line::from(hints(&[("q", effect)]))
        } else if self.failure.is_some() {
            Line::from(hints(&[("Esc", "back"), ("q", "quit")]))
        } else if let Some(Work { stage, share, .. }) = &self.work {
            let bar = [vec![span(" ", PLAIN)], progress_bar(*share, 12)].concat();
            justified(area, bar, stage, hints(&[("Esc", "cancel")]))
        } else if let Some(message) = &self.message {
            Line::from(cell(&format!(" {message}"), area.width.into(), BOLD))
        } else {
            self.key_hints(area)
        };
        put(buffer, area, [line]);
        None
    }

    fn key_hints(&self, area: Rect) -> Line<'static> {
        let back = self.way_back().map(|way| ("Esc", way));
        let right = hints(&back.into_iter().chain([("?", "help"), ("q", "quit")]).collect::<Vec<_>>());
        let is_idle =
            self.screen == Screen::Help || (self.screen == Screen::Keys && self.comparison.keyless_reason.is_some());
        let mut left = Vec::new();
        for binding in keys::bindings(self.screen).filter(|binding| !binding.footer.is_empty() && !is_idle) {
            let hint = hints(&[(binding.label, binding.footer)]);
            if width_of(&left) + width_of(&hint) + width_of(&right) <= usize::from(area.width) {
                left.extend(hint);
            }
        }
        justified(area, left, "", right)
    }

    fn draw_prompt(&self, buffer: &mut Buffer, area: Rect, prompt: &Prompt) -> Position {
        let exists = || self.host.file_exists(&prompt.text);
        let rows = || grouped(self.rows.count as u64);
        let (question, verb) = match prompt.purpose {
            Purpose::Search => ("Search this view".into(), "find"),
            Purpose::Expression => {
                ("Show the rows where, as in: new.price > old.price and town = 'Bern'".into(), "filter")
            }
            Purpose::Reason => {
                ("Why is this harmless? The reason goes into reports and the changelog".into(), "accept")
            }
            Purpose::Changelog => ("Add the entry to this changelog?".into(), if exists() { "add" } else { "create" }),
            Purpose::Export if exists() => (format!("This file exists. Replace it with {} rows?", rows()), "replace"),
            Purpose::Export => {
                (format!("Export {} rows to this .csv, .xlsx, .jsonl or .parquet file?", rows()), "export")
            }
        };
        let above = Rect { y: area.y.saturating_sub(1), ..area };
        Clear.render(above, buffer);
        title_bar(buffer, above, &question, "");
        let right = hints(&[("Enter", verb), ("Esc", "cancel")]);
        let room = usize::from(area.width).saturating_sub(width_of(&right) + 5);
        // A long text loses its start, since the user types at its end.
        let end: String = cut(&prompt.text.chars().rev().collect::<String>(), room).chars().rev().collect();
        let left = vec![span(" › ", BOLD), span(&end, PLAIN)];
        let cursor = Position::new(area.x + width_of(&left) as u16, area.y);
        put(buffer, area, [justified(area, left, "", right)]);
        cursor
    }
}
