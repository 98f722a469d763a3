//! The table of differing rows. Its header and its key stay put.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::parts::{behead, cell, padded, paragraph, position, put, rule, span, text_width};
use crate::keys::Screen;
use crate::look::{self, BOLD, DIM, NEW, OLD, PLAIN};
use crate::text::{cut, grouped, width};
use crate::{App, Filter, Kind, Row};

const WIDEST: usize = 48;
const GAP: usize = 2;
/// The selection's mark, and the sign of the kind.
const MARGIN: usize = 4;
pub(super) const NULL: &str = "∅";

/// Quoted where its padding would not show.
pub(super) fn shown(value: Option<&Option<String>>) -> String {
    match value {
        None => String::new(),
        Some(None) => NULL.into(),
        Some(Some(text)) if text.trim() != text || text == NULL => format!("'{text}'"),
        Some(Some(text)) => text.clone(),
    }
}

/// The old value if it changed, and the value that stands.
fn values(row: &Row, column: usize) -> (Option<String>, String) {
    let old = row.changed.binary_search(&column).is_ok().then(|| shown(row.old.get(column)));
    (old, shown(row.new.get(column).or(row.old.get(column))))
}

fn value_cell(row: &Row, column: usize, room: usize) -> Vec<Span<'static>> {
    match values(row, column) {
        (Some(old), new) => {
            let shared = room.saturating_sub(3);
            let old = Span::styled(cut(&old, (shared / 2).max(shared.saturating_sub(width(&new)))), OLD);
            let rest = shared.saturating_sub(old.width());
            vec![old, span(&cut(" → ", room), BOLD), cell(&new, rest, NEW.bold()), cell("", GAP, PLAIN)]
        }
        (None, value) => {
            vec![cell(&value, room, if value == NULL { DIM } else { look::kind(row.kind).2 }), cell("", GAP, PLAIN)]
        }
    }
}

impl App<'_> {
    pub(super) fn draw_rows(&mut self, buffer: &mut Buffer, area: Rect) {
        let [filters, area] = behead(area);
        let [head, table] = behead(area);
        let [titles, body] = behead(table);
        let length = self.host.count(self.rows.filter) as usize;
        let window = self.window(body, length);
        self.load_page(window.clone());
        put(buffer, filters, [self.filters()]);
        if length == 0 {
            rule(buffer, head, "", "");
            let text = if self.rows.filter == Filter::All {
                "No row differs."
            } else {
                "No row is of this kind. Press f for the next."
            };
            return put(buffer, padded(table), paragraph(text, text_width(table), PLAIN));
        }

        let scrolling = self.scrolling_columns();
        let [frozen, moving] = self.lay_out(&scrolling, usize::from(body.width).saturating_sub(MARGIN));
        let Some(rows) = &self.comparison.rows else { return };
        let (first, selected) = (self.rows.first_column, self.rows.column.at);
        let hidden = [("‹ ", first, ""), ("", scrolling.len() - first - moving.len(), " ›")]
            .into_iter()
            .filter(|(_, count, _)| *count > 0);
        let hidden: String =
            hidden.map(|(left, count, right)| format!("{left}{} more{right}   ", grouped(count as u64))).collect();
        let title = if rows.key_length == 0 {
            "Whole rows".into()
        } else {
            format!("Key: {}", rows.columns[..rows.key_length].join(", "))
        };
        rule(buffer, head, &title, &format!("{hidden}row {}", position(self.at(Screen::Rows), length)));

        let divider = span(if frozen.is_empty() { "" } else { "│ " }, DIM);
        let mut header = vec![cell("", MARGIN, PLAIN)];
        header.extend(
            frozen.iter().flat_map(|(column, room)| [cell(&rows.columns[*column], *room, BOLD), cell("", GAP, PLAIN)]),
        );
        header.push(divider.clone());
        for (place, (column, room)) in (first..).zip(&moving) {
            let x = body.x + header.iter().map(Span::width).sum::<usize>() as u16;
            self.places.cells.push((Rect { x, width: *room as u16, ..body }, place));
            let style = if self.rows.mismatches[*column] > 0 { BOLD } else { DIM };
            header.extend([
                cell(&rows.columns[*column], *room, if place == selected { BOLD.reversed() } else { style }),
                cell("", GAP, PLAIN),
            ]);
        }
        put(buffer, titles, [Line::from(header)]);
        self.put_list(buffer, window.clone(), |item| {
            let Some(row) = self.rows.page.get(item - window.start) else { return Vec::new() };
            let cells = |columns: &[(usize, usize)]| {
                columns.iter().flat_map(|(column, room)| value_cell(row, *column, *room)).collect()
            };
            let (sign, _, style) = look::kind(row.kind);
            [vec![cell(sign, 2, style.bold())], cells(&frozen), vec![divider.clone()], cells(&moving)].concat()
        });
    }

    fn filters(&self) -> Line<'static> {
        let Some(rows) = &self.comparison.rows else { return Line::default() };
        let kinds =
            [Kind::Changed, Kind::Removed, Kind::Added].map(|kind| (Filter::Kind(kind), look::kind(kind).1.to_owned()));
        let mut filters: Vec<_> = [(Filter::All, "all".to_owned())].into_iter().chain(kinds).collect();
        if let Filter::Column(column) = self.rows.filter {
            filters[1] = (self.rows.filter, format!("differ in {}", cut(&rows.columns[column], 20)));
        }
        let spans = filters.into_iter().flat_map(|(filter, name)| {
            let (mark, style) = if filter == self.rows.filter { ("›", BOLD.underlined()) } else { (" ", PLAIN) };
            [span(&format!(" {mark}"), BOLD), span(&format!("{} {name}", grouped(self.host.count(filter))), style)]
        });
        spans.chain([span(&format!("  ({} equal)", grouped(rows.equal)), DIM)]).collect()
    }

    fn column_width(&mut self, column: usize) -> usize {
        let title = self.comparison.rows.as_ref().map_or(0, |rows| width(&rows.columns[column]));
        let cells = self
            .rows
            .page
            .iter()
            .map(|row| values(row, column))
            .map(|(old, new)| old.map_or(0, |old| width(&old) + 3) + width(&new));
        let widest = &mut self.rows.widths[column];
        *widest = cells.fold(title.max(*widest), usize::max).clamp(1, WIDEST);
        *widest
    }

    /// The key's columns and the others that fit, each with its width. Scrolls to the selected one.
    fn lay_out(&mut self, scrolling: &[usize], mut room: usize) -> [Vec<(usize, usize)>; 2] {
        let most = (room / 2 / self.key_length().max(1)).saturating_sub(GAP).max(4);
        let frozen: Vec<_> =
            (0..self.key_length()).map(|column| (column, self.column_width(column).min(most))).collect();
        room = room.saturating_sub(
            frozen.iter().map(|(_, width)| width + GAP).sum::<usize>() + if frozen.is_empty() { 0 } else { 2 },
        );

        self.rows.column.step(0, scrolling.len());
        let (selected, mut used) = (self.rows.column.at, 0);
        let candidates = scrolling.iter().take(selected + 1).skip(self.rows.first_column.min(selected));
        let fitting = candidates.rev().take_while(|column| {
            used += self.column_width(**column) + GAP;
            used <= room + GAP
        });
        self.rows.first_column = selected + 1 - fitting.count().max(1);

        let mut moving = Vec::new();
        for column in &scrolling[self.rows.first_column..] {
            let wanted = self.column_width(*column);
            if room < wanted.min(8) && !moving.is_empty() {
                break;
            }
            moving.push((*column, wanted.min(room)));
            room = room.saturating_sub(wanted + GAP);
        }
        [frozen, moving]
    }
}
