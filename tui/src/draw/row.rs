//! One whole row, a column to a line; and the choice of a key.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;

use super::parts::{Lines, behead, cell, labelled, padded, paragraph, position, put, rule, span, text_width};
use super::rows::shown;
use crate::App;
use crate::keys::Screen;
use crate::look::{self, BOLD, DIM, NEW, OLD, PLAIN};
use crate::text::width;

impl App<'_> {
    pub(super) fn draw_row(&mut self, buffer: &mut Buffer, area: Rect) {
        let at = self.at(Screen::Rows);
        if self.selected_row().is_none() {
            self.load_page(at..at + 1);
        }
        let fields = self.fields_of_row();
        let height = (fields.len() + 2).min(usize::from(area.height) * 3 / 4) as u16;
        let [list, detail] = area.layout(&Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]));
        let [head, table] = behead(list);
        let [titles, body] = behead(table);
        let window = self.window(body, fields.len());
        let (Some(row), Some(rows), Some(&selected)) =
            (self.selected_row(), &self.comparison.rows, fields.get(self.at(Screen::Row)))
        else {
            return;
        };
        let count = self.host.count(self.rows.filter) as usize;
        rule(
            buffer,
            head,
            &format!("This row was {}", look::kind(row.kind).1),
            &format!("row {}", position(at, count)),
        );

        let name_width = fields
            .iter()
            .map(|field| width(&rows.columns[*field]))
            .max()
            .unwrap_or(0)
            .clamp(6, (usize::from(area.width) / 3).max(6));
        let room = usize::from(area.width).saturating_sub(name_width + 9) / 2;
        let old_width =
            fields.iter().map(|field| width(&shown(row.old.get(*field)))).max().unwrap_or(0).max(3).min(room);
        let line = |mark: &str, texts: [&str; 3], styles: [_; 3]| {
            let gap = || span("  ", PLAIN);
            vec![
                cell(mark, 2, BOLD),
                cell(texts[0], name_width, styles[0]),
                gap(),
                cell(texts[1], old_width, styles[1]),
                gap(),
                cell(texts[2], 2 * room - old_width, styles[2]),
            ]
        };
        put(
            buffer,
            titles,
            [Line::from([vec![span("  ", PLAIN)], line("", ["column", "old", "new"], [DIM, OLD, NEW])].concat())],
        );
        self.put_list(buffer, window, |item| {
            let (field, is_changed) = (fields[item], row.changed.binary_search(&fields[item]).is_ok());
            let texts =
                [&rows.columns[field], &shown(row.old.get(field)), &shown(row.new.get(field))].map(String::clone);
            line(
                if is_changed { "~" } else { "" },
                texts.each_ref().map(String::as_str),
                if is_changed { [BOLD, OLD, NEW.bold()] } else { [PLAIN; 3] },
            )
        });

        let sides =
            [("old  ", OLD, &row.old), ("new  ", NEW, &row.new)].into_iter().filter(|(.., values)| !values.is_empty());
        let lines: Lines = sides
            .flat_map(|(label, style, values)| {
                labelled(span(label, style), &shown(values.get(selected)), text_width(detail), PLAIN)
            })
            .collect();
        let title = rows.columns[selected].clone();
        self.put_detail(buffer, detail, &title, lines);
    }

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
        rule(buffer, head, "Which column identifies a row?", &position(self.at(Screen::Keys), length));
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
