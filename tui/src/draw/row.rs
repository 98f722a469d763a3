//! One whole row, a column to a line.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;

use super::cells::{differing_parts, shown};
use super::parts::{Lines, cell, labelled, position, put, span, split_first_line, text_width, title_bar};
use crate::keys::Screen;
use crate::look::{self, BOLD, DIM, NEW, OLD, PLAIN};
use crate::text::{cut_name, width};
use crate::{App, Row, RowColumn};

impl App<'_> {
    pub(super) fn draw_row(&mut self, buffer: &mut Buffer, area: Rect) {
        let at = self.at(Screen::Rows);
        self.load_selected_row();
        let fields = self.fields_of_row();
        let height = (fields.len() + 2).min(usize::from(area.height) * 3 / 4) as u16;
        let [list, detail] = area.layout(&Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]));
        let [head, table] = split_first_line(list);
        let [titles, body] = split_first_line(table);
        let window = self.window(body, fields.len());
        let (Some(row), Some(rows), Some(&selected)) =
            (self.selected_row(), &self.comparison.rows, fields.get(self.at(Screen::Row)))
        else {
            return;
        };
        title_bar(
            buffer,
            head,
            &format!("This row was {}", look::kind(row.kind).1),
            &format!("row {}", position(at, self.rows.count)),
        );

        let name_width = fields
            .iter()
            .map(|field| width(&rows.columns[*field].name))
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
                cell(&cut_name(texts[0], name_width), name_width, styles[0]),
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
            let field = fields[item];
            let values = [&row.old, &row.new].map(|side| shown(side.get(field)));
            let name = &rows.columns[field].name;
            if row.differs_in(field) {
                let [old, new] = differing_parts(values, [old_width, 2 * room - old_width]);
                line("~", [name, &old, &new], [BOLD, OLD, NEW.bold()])
            } else {
                line("", [name, &values[0], &values[1]], [PLAIN; 3])
            }
        });

        let mut lines = Lines::new();
        for (label, style, values) in [("old  ", OLD, &row.old), ("new  ", NEW, &row.new)] {
            if !values.is_empty() {
                lines.extend(labelled(span(label, style), &shown(values.get(selected)), text_width(detail), PLAIN));
            }
        }
        let title = format!("{}{}", rows.columns[selected].name, addresses(row, &rows.columns[selected]));
        self.put_detail(buffer, detail, &title, lines);
    }
}

/// Such as ` (old C7, new C9)`, for a workbook.
fn addresses(row: &Row, column: &RowColumn) -> String {
    let sides = ["old", "new"].into_iter().zip(&column.letters).zip(row.sheet_rows);
    let known: Vec<String> = sides
        .filter_map(|((side, letters), number)| Some(format!("{side} {}{}", letters.as_ref()?, number?)))
        .collect();
    if known.is_empty() { String::new() } else { format!(" ({})", known.join(", ")) }
}
