//! The table of differing rows. Its header and its key stay put.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::parts::{cell, padded, paragraph, position, put, span, split_first_line, text_width, title_bar};
use crate::keys::Screen;
use crate::look::{self, BOLD, DIM, NEW, OLD, PLAIN};
use crate::text::{cut, grouped, width};
use crate::{App, Filter, Kind, Row};

const WIDEST: usize = 48;
const GAP: usize = 2;
/// The selection's mark, and the sign of the kind.
const MARGIN: usize = 4;
const DIVIDER: &str = "│ ";
pub(super) const NULL: &str = "∅";

/// A column that is in sight.
struct Placed {
    /// Its place in the rows' columns.
    column: usize,
    width: usize,
}

/// The columns that are in sight: the key's, which stay put, and those that scroll.
struct TableLayout {
    frozen: Vec<Placed>,
    moving: Vec<Placed>,
}

impl TableLayout {
    fn divider(&self) -> Span<'static> {
        span(if self.frozen.is_empty() { "" } else { DIVIDER }, DIM)
    }

    fn line(&self, row: &Row) -> Vec<Span<'static>> {
        let (sign, _, style) = look::kind(row.kind);
        let mut spans = vec![cell(sign, 2, style.bold())];
        for placed in &self.frozen {
            spans.extend(value_cell(row, placed.column, placed.width));
        }
        spans.push(self.divider());
        for placed in &self.moving {
            spans.extend(value_cell(row, placed.column, placed.width));
        }
        spans
    }
}

/// Says how many columns are out of sight on each side.
fn hidden_columns(left: usize, right: usize) -> String {
    let mut remark = String::new();
    if left > 0 {
        remark += &format!("‹ {} more   ", grouped(left as u64));
    }
    if right > 0 {
        remark += &format!("{} more ›   ", grouped(right as u64));
    }
    remark
}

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
        let [filters, area] = split_first_line(area);
        let [head, table] = split_first_line(area);
        let [titles, body] = split_first_line(table);
        let length = self.host.count(self.rows.filter) as usize;
        let window = self.window(body, length);
        self.load_page(window.clone());
        put(buffer, filters, [self.filters()]);
        if length == 0 {
            title_bar(buffer, head, "", "");
            let text = if self.rows.filter == Filter::All {
                "No row differs."
            } else {
                "No row is of this kind. Press f for the next."
            };
            return put(buffer, padded(table), paragraph(text, text_width(table), PLAIN));
        }

        let scrolling = self.scrolling_columns();
        let layout = self.lay_out(&scrolling, usize::from(body.width).saturating_sub(MARGIN));
        let Some(rows) = &self.comparison.rows else { return };
        let first = self.rows.first_column;
        let hidden = hidden_columns(first, scrolling.len() - first - layout.moving.len());
        let title = if rows.key_length == 0 {
            "Whole rows".into()
        } else {
            format!("Key: {}", rows.columns[..rows.key_length].join(", "))
        };
        title_bar(buffer, head, &title, &format!("{hidden}row {}", position(self.at(Screen::Rows), length)));

        self.draw_titles(buffer, titles, body, &layout);
        self.put_list(buffer, window.clone(), |item| match self.rows.page.get(item - window.start) {
            Some(row) => layout.line(row),
            None => Vec::new(),
        });
    }

    /// Also records where each scrolling column lies in `body`, for the mouse.
    fn draw_titles(&mut self, buffer: &mut Buffer, area: Rect, body: Rect, layout: &TableLayout) {
        let Some(rows) = &self.comparison.rows else { return };
        let mut header = vec![cell("", MARGIN, PLAIN)];
        for placed in &layout.frozen {
            header.extend([cell(&rows.columns[placed.column], placed.width, BOLD), cell("", GAP, PLAIN)]);
        }
        header.push(layout.divider());
        for (place, placed) in (self.rows.first_column..).zip(&layout.moving) {
            let x = body.x + header.iter().map(Span::width).sum::<usize>() as u16;
            self.places.cells.push((Rect { x, width: placed.width as u16, ..body }, place));
            let style = if place == self.rows.column.at {
                BOLD.reversed()
            } else if self.rows.mismatches[placed.column] > 0 {
                BOLD
            } else {
                DIM
            };
            header.extend([cell(&rows.columns[placed.column], placed.width, style), cell("", GAP, PLAIN)]);
        }
        put(buffer, area, [Line::from(header)]);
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

    /// Fits the columns to `room`, and scrolls to the selected one.
    fn lay_out(&mut self, scrolling: &[usize], mut room: usize) -> TableLayout {
        // The key may take about half the room.
        let widest_key = (room / 2 / self.key_length().max(1)).saturating_sub(GAP).max(4);
        let mut frozen = Vec::new();
        for column in 0..self.key_length() {
            let width = self.column_width(column).min(widest_key);
            frozen.push(Placed { column, width });
            room = room.saturating_sub(width + GAP);
        }
        if !frozen.is_empty() {
            room = room.saturating_sub(width(DIVIDER));
        }
        self.scroll_to_selected(scrolling, room);

        let mut moving = Vec::new();
        for column in &scrolling[self.rows.first_column..] {
            let wanted = self.column_width(*column);
            if room < wanted.min(8) && !moving.is_empty() {
                break;
            }
            moving.push(Placed { column: *column, width: wanted.min(room) });
            room = room.saturating_sub(wanted + GAP);
        }
        TableLayout { frozen, moving }
    }

    /// Scrolls as little as keeps the selected column in sight.
    fn scroll_to_selected(&mut self, scrolling: &[usize], room: usize) {
        self.rows.column.step(0, scrolling.len());
        let selected = self.rows.column.at;
        let candidates = scrolling.iter().take(selected + 1).skip(self.rows.first_column.min(selected));
        let mut used = 0;
        let mut fitting = 0;
        for &column in candidates.rev() {
            used += self.column_width(column) + GAP;
            if used > room + GAP {
                break;
            }
            fitting += 1;
        }
        self.rows.first_column = selected + 1 - fitting.max(1);
    }
}
