//! The table of differing rows. Its header and its key stay put.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};

use super::cells::{change, shown, transition, value_cell};
use super::parts::{
    Lines, cell, padded, paragraph, position, put, span, split_first_line, text_width, title_bar, width_of,
};
use super::table_layout::{DIVIDER, GAP, Placed, TableLayout};
use crate::keys::Screen;
use crate::look::{self, BOLD, DIM, PLAIN};
use crate::text::{cut, cut_name, grouped, width};
use crate::{App, Condition, Filter, Kind, Row};

/// The selection's mark, and the sign of the kind.
const MARGIN: usize = 4;
const WIDEST_NAME: usize = 20;
const WIDEST_VALUE: usize = 40;

impl TableLayout {
    fn divider(&self) -> Span<'static> {
        span(if self.frozen.is_empty() { "" } else { DIVIDER }, DIM)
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

impl App<'_> {
    pub(super) fn draw_rows(&mut self, buffer: &mut Buffer, area: Rect) {
        let above: Lines = [self.kinds()].into_iter().chain(self.narrowings(text_width(area))).collect();
        let [choices, area] =
            area.layout(&Layout::vertical([Constraint::Length(above.len() as u16), Constraint::Fill(1)]));
        let [head, table] = split_first_line(area);
        let [titles, body] = split_first_line(table);
        let length = self.rows.count;
        let window = self.window(body, length);
        self.load_page(window.clone());
        put(buffer, choices, above);
        if length == 0 {
            title_bar(buffer, head, "", "");
            let text = match self.rows.query.filter {
                _ if !self.rows.query.conditions.is_empty() => {
                    "No row meets these conditions. Press x to drop the last."
                }
                Filter::All => "No row differs.",
                _ => "No row is of this kind. Press f for the next.",
            };
            return put(buffer, padded(table), paragraph(text, text_width(table), PLAIN));
        }

        let columns = self.shown_columns();
        let room = usize::from(body.width).saturating_sub(MARGIN);
        let layout = self.lay_out(&columns, room);
        let first = self.rows.first_column;
        let hidden = hidden_columns(first, columns.len() - layout.frozen.len() - first - layout.moving.len());
        let key: Vec<&str> =
            self.row_columns()[..self.key_length()].iter().map(|column| column.name.as_str()).collect();
        let title = if key.is_empty() { "Whole rows".into() } else { format!("Key: {}", key.join(", ")) };
        let remark = format!("{hidden}row {}", position(self.at(Screen::Rows), length));
        title_bar(buffer, head, &cut(&title, room.saturating_sub(width(&remark) + 4)), &remark);

        self.draw_titles(buffer, titles, body, &layout);
        self.put_list(buffer, window.clone(), |item| match self.rows.page.get(item - window.start) {
            Some(row) => self.line(row, &layout, room),
            None => Vec::new(),
        });
    }

    fn line(&self, row: &Row, layout: &TableLayout, room: usize) -> Vec<Span<'static>> {
        let (sign, _, style) = look::kind(row.kind);
        let spelled = |placed: &Placed| {
            let mut spans = value_cell(row, placed.column, placed.width, self.row_columns()[placed.column].is_number);
            spans.push(cell("", GAP, PLAIN));
            spans
        };
        let mut spans: Vec<_> = layout.frozen.iter().flat_map(spelled).chain([layout.divider()]).collect();
        let is_in_sight = layout.moving.iter().any(|placed| row.differs_in(placed.column));
        let aside = match row.changed.first() {
            Some(&column) if !is_in_sight => {
                self.change_out_of_sight(row, column, room.saturating_sub(width_of(&spans)) * 2 / 3)
            }
            _ => Vec::new(),
        };
        let before_aside = room.saturating_sub(width_of(&aside));
        for placed in &layout.moving {
            if !aside.is_empty() && width_of(&spans) + placed.width + GAP > before_aside {
                break;
            }
            spans.extend(spelled(placed));
        }
        spans.push(cell("", before_aside.saturating_sub(width_of(&spans)), PLAIN));
        [vec![cell(sign, 2, style.bold())], spans, aside].concat()
    }

    /// It ends the line of a changed row that would show no change.
    fn change_out_of_sight(&self, row: &Row, column: usize, room: usize) -> Vec<Span<'static>> {
        let name =
            span(&format!("{DIVIDER}{}: ", cut_name(&self.row_columns()[column].name, WIDEST_NAME.min(room / 2))), DIM);
        let values = [&row.old, &row.new].map(|side| shown(side.get(column)));
        let change = change(values, room.saturating_sub(name.width()));
        [vec![name], change].concat()
    }

    /// Also records where each column lies in `body`, for the mouse.
    fn draw_titles(&mut self, buffer: &mut Buffer, area: Rect, body: Rect, layout: &TableLayout) {
        let key_length = layout.frozen.len();
        let places = (0..key_length).chain(key_length + self.rows.first_column..);
        let mut header = vec![cell("", MARGIN, PLAIN)];
        for (place, placed) in places.zip(layout.frozen.iter().chain(&layout.moving)) {
            let x = body.x.saturating_add(width_of(&header) as u16);
            self.places.cells.push((Rect { x, width: placed.width as u16, ..body }, place));
            let style = if place == self.rows.column.at {
                BOLD.reversed()
            } else if place < key_length || self.rows.mismatches[placed.column] > 0 {
                BOLD
            } else {
                DIM
            };
            header.extend([cell(&self.title(placed), placed.width, style), cell("", GAP, PLAIN)]);
            if place + 1 == key_length {
                header.push(layout.divider());
            }
        }
        put(buffer, area, [Line::from(header)]);
    }

    fn title(&self, placed: &Placed) -> String {
        let column = &self.row_columns()[placed.column];
        let arrow = match self.rows.query.sort.filter(|sort| sort.column == placed.column) {
            Some(sort) if sort.is_descending => "↓",
            Some(_) => "↑",
            None => "",
        };
        let title = cut_name(&column.name, placed.width.saturating_sub(width(arrow))) + arrow;
        let indent = if column.is_number { placed.width.saturating_sub(width(&title)) } else { 0 };
        " ".repeat(indent) + &title
    }

    /// The kinds of row, with the number of each.
    fn kinds(&self) -> Line<'static> {
        let Some(rows) = &self.comparison.rows else { return Line::default() };
        let chosen = self.rows.query.filter;
        let kinds =
            [Kind::Changed, Kind::Removed, Kind::Added].map(|kind| (Filter::Kind(kind), look::kind(kind).1.to_owned()));
        let mut filters: Vec<_> = [(Filter::All, "all".to_owned())].into_iter().chain(kinds).collect();
        if let Filter::Column(column) = chosen {
            filters[1] = (chosen, format!("differ in {}", cut_name(&rows.columns[column].name, WIDEST_NAME)));
        }
        let spans = filters.into_iter().flat_map(|(filter, name)| {
            let (mark, style) = if filter == chosen { ("›", BOLD.underlined()) } else { (" ", PLAIN) };
            [span(&format!(" {mark}"), BOLD), span(&format!("{} {name}", grouped(self.host.count(filter))), style)]
        });
        spans.chain([span(&format!("  ({} equal)", grouped(rows.equal)), DIM)]).collect()
    }

    /// The conditions and the order, in words. No line where there are none.
    fn narrowings(&self, room: usize) -> Lines {
        let name = |column: usize| &self.row_columns()[column].name;
        let mut clauses = Vec::new();
        for condition in &self.rows.query.conditions {
            clauses.push(match condition {
                Condition::Behind { label, .. } => label.clone(),
                Condition::Value { column, value } => {
                    format!("{} = {}", name(*column), cut(&shown(Some(value)), WIDEST_VALUE))
                }
                Condition::Transition { column, transition: values } => {
                    format!("{} {}", name(*column), Line::from(transition(values, WIDEST_VALUE)))
                }
                Condition::Expression(text) => text.clone(),
            });
        }
        if let Some(sort) = self.rows.query.sort {
            let what = if sort.by_difference { "the difference in " } else { "" };
            clauses.push(format!(
                "by {what}{}, {} first",
                name(sort.column),
                if sort.is_descending { "greatest" } else { "least" }
            ));
        }
        let mut lines = Lines::new();
        if !clauses.is_empty() {
            let way_out = span("  x drops one", DIM);
            let text = cut(&clauses.join(" · "), room.saturating_sub(way_out.width() + 1));
            lines.push(Line::from(vec![span("  ", PLAIN), span(&text, BOLD), way_out]));
        }
        let shortfall = self.comparison.rows.as_ref().and_then(|rows| rows.shortfall.as_ref());
        lines.extend(shortfall.map(|text| Line::from(cell(&format!("  {text}"), room, DIM))));
        lines
    }
}
