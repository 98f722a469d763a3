//! Many datasets, or the versions of one, with their bumps.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;

use super::parts::{
    Lines, cell, labelled, paragraph, position, put, span, split_first_line, stacked, text_width, title_bar,
};
use crate::keys::Screen;
use crate::look::{self, BOLD, DIM, PLAIN};
use crate::text::width;
use crate::{App, ListEntry, Standing};

impl App<'_> {
    pub(super) fn draw_listing_header(&self, buffer: &mut Buffer, area: Rect) {
        let Some(listing) = &self.listing else { return };
        let line = |text: &str, style| Line::from(cell(&format!(" {text}"), area.width.into(), style));
        put(buffer, area, [line(&listing.title, BOLD), line(&listing.conclusion, PLAIN)]);
    }

    pub(super) fn draw_listing(&mut self, buffer: &mut Buffer, area: Rect) {
        let length = self.listing.as_ref().map_or(0, |listing| listing.entries.len());
        let [list, detail] = stacked(area, length, usize::from(area.height) * 2 / 3);
        let [head, body] = split_first_line(list);
        let window = self.window(body, length);
        let Some(listing) = &self.listing else { return };
        let (entries, at) = (&listing.entries, self.at(Screen::List));
        title_bar(buffer, head, &tally(entries), &position(at, length));

        let widest =
            |text: fn(&ListEntry) -> &str| entries.iter().map(|entry| width(text(entry))).max().unwrap_or(0) + 2;
        let room = usize::from(body.width).saturating_sub(2);
        let (verdict_width, step_width) = (widest(|entry| &entry.verdict), widest(|entry| &entry.step));
        let name_width = widest(|entry| &entry.name).min(room / 2).max(2);
        self.put_list(buffer, window, |item| {
            let entry = &entries[item];
            let is_quiet = entry.standing >= Standing::Ignored;
            vec![
                cell(&entry.verdict, verdict_width, look::standing(entry.standing).1),
                cell(&entry.name, name_width - 2, if is_quiet { PLAIN } else { BOLD }),
                span("  ", PLAIN),
                cell(&entry.step, step_width, DIM),
                cell(
                    &entry.summary,
                    room.saturating_sub(verdict_width + name_width + step_width + 1),
                    if is_quiet { DIM } else { PLAIN },
                ),
            ]
        });
        if let Some(entry) = entries.get(at) {
            let (title, lines) = (entry.name.clone(), describe(entry, text_width(detail)));
            self.put_detail(buffer, detail, &title, lines);
        }
    }
}

/// Such as `2 major, 5 none`, the gravest first.
fn tally(entries: &[ListEntry]) -> String {
    let mut verdicts: Vec<_> = entries.iter().map(|entry| (entry.standing, &entry.verdict)).collect();
    verdicts.sort();
    let counts: Vec<String> =
        verdicts.chunk_by(|a, b| a == b).map(|group| format!("{} {}", group.len(), group[0].1)).collect();
    counts.join(", ")
}

fn describe(entry: &ListEntry, room: usize) -> Lines {
    let mut lines = paragraph(&entry.summary, room, BOLD);
    lines.push(Line::default());
    let label_width =
        entry.details.iter().map(|(standing, _)| look::standing(*standing).0.len()).max().unwrap_or(0) + 2;
    for (standing, text) in &entry.details {
        let (label, style) = look::standing(*standing);
        lines.extend(labelled(cell(label, label_width, style), text, room, PLAIN));
    }
    lines
}
