//! The columns, old beside new.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;

use super::chart;
use super::parts::{Lines, cell, labelled, position, put, span, split, split_first_line, text_width, title_bar};
use crate::keys::Screen;
use crate::look::{self, BOLD, DIM, NEW, OLD, PLAIN};
use crate::text::width;
use crate::{App, Column};

const TITLES: [&str; 5] = ["column", "status", "type", "nulls", "distinct"];
/// A pane this wide has its chart beside its figures, if it is too low to have it above them.
const CHART_BESIDE: usize = 70;

fn texts(column: &Column) -> [&str; 5] {
    [&column.name, &column.status, &column.types, &column.nulls, &column.distinct]
}

/// The width of each part of the table. While they exceed `room`, the widest gives way.
fn table_widths<'a>(columns: impl Iterator<Item = &'a Column>, room: usize) -> [usize; 5] {
    let mut widths = TITLES.map(str::len);
    for column in columns {
        for (widest, text) in widths.iter_mut().zip(texts(column)) {
            let wanted = text.chars().count().max(width(text)).min(40);
            *widest = wanted.max(*widest);
        }
    }
    let gaps = 2 * widths.len() + 1;
    while widths.iter().sum::<usize>() + gaps > room.max(30) {
        if let Some(widest) = widths.iter_mut().max() {
            *widest -= 1;
        }
    }
    widths
}

impl App<'_> {
    pub(super) fn draw_columns(&mut self, buffer: &mut Buffer, area: Rect) {
        let listed = self.listed_columns();
        let [list, detail] = split(buffer, area, listed.len() + 1);
        let [head, table] = split_first_line(list);
        let [titles, body] = split_first_line(table);
        let window = self.window(body, listed.len());
        let columns = &self.comparison.columns;
        let at = self.at(Screen::Columns);
        let title = if self.hides_unchanged {
            format!("Changed columns ({} hidden)", columns.len() - listed.len())
        } else {
            "All columns".into()
        };
        title_bar(buffer, head, &title, &position(at, listed.len()));

        let widths = table_widths(listed.iter().map(|column| &columns[*column]), body.width.into());
        let line = |texts: [&str; 5], styles: [_; 5]| {
            (0..5)
                .flat_map(|index| [cell(texts[index], widths[index], styles[index]), span("  ", PLAIN)])
                .collect::<Vec<_>>()
        };
        put(buffer, titles, [Line::from([vec![span("  ", PLAIN)], line(TITLES, [DIM; 5])].concat())]);
        let findings = &self.comparison.judgements[self.judgement].findings;
        self.put_list(buffer, window, |item| {
            let column = &columns[listed[item]];
            let gravest = findings
                .iter()
                .find(|finding| finding.column == Some(listed[item]))
                .map_or(PLAIN, |finding| look::standing(finding.standing).1);
            line(
                texts(column),
                if column.is_changed { [BOLD, gravest, PLAIN, PLAIN, PLAIN] } else { [PLAIN, DIM, DIM, DIM, DIM] },
            )
        });
        if let Some(&column) = listed.get(at) {
            let title = columns[column].name.clone();
            let lines = self.describe_column(column, detail);
            self.put_detail(buffer, detail, &title, lines);
        }
    }

    fn describe_column(&self, index: usize, area: Rect) -> Lines {
        let column = &self.comparison.columns[index];
        let room = text_width(area);
        let mut lines = Lines::new();
        for finding in
            self.comparison.judgements[self.judgement].findings.iter().filter(|finding| finding.column == Some(index))
        {
            let (label, style) = look::standing(finding.standing);
            lines.extend(labelled(span(&format!("{label}  "), style), &finding.description, room, PLAIN));
        }
        if let Some((_, description)) = &column.mismatches {
            lines.extend(labelled(span("rows   ", BOLD), description, room, PLAIN));
        }
        if !lines.is_empty() {
            lines.push(Line::default());
        }

        let figures = figures(column, room);
        let height = usize::from(area.height).saturating_sub(lines.len() + 1);
        let figures_width = figures.iter().map(Line::width).max().unwrap_or(0);
        let is_beside = room >= CHART_BESIDE && height < figures.len() + 11 && room >= figures_width + 36;
        let (chart_width, chart_height) = if is_beside {
            (room - figures_width - 3, height)
        } else {
            (room, height.saturating_sub(figures.len() + 1))
        };
        let chart = self
            .host
            .chart(index, chart_width.max(1))
            .map(|chart| chart::draw(&chart, chart_width, chart_height.max(6)))
            .unwrap_or_default();
        if is_beside && !chart.is_empty() {
            let mut chart = chart.into_iter();
            let mut figures = figures.into_iter();
            while chart.len() + figures.len() > 0 {
                let mut line = figures.next().unwrap_or_default();
                line.push_span(cell("", figures_width + 3 - line.width(), PLAIN));
                line.extend(chart.next().unwrap_or_default());
                lines.push(line);
            }
        } else {
            lines.extend(figures.into_iter().chain([Line::default()]).chain(chart));
        }
        lines
    }
}

fn figures(column: &Column, room: usize) -> Lines {
    let widest = |place: usize| {
        column.figures.iter().map(|figure| width(&figure[place])).max().unwrap_or(0).clamp(3, (room * 2 / 5).max(3))
    };
    let widths = [0, 1, 2].map(widest);
    let line = |texts: [&str; 3], styles: [_; 3]| {
        Line::from(vec![
            cell(texts[0], widths[0] + 2, styles[0]),
            cell(texts[1], widths[1], styles[1]),
            span("  ", PLAIN),
            cell(texts[2], widths[2], styles[2]),
        ])
    };
    let figures = column
        .figures
        .iter()
        .map(|[label, old, new]| line([label, old, new], [DIM, PLAIN, if old == new { PLAIN } else { BOLD }]));
    [line(["", "old", "new"], [PLAIN, OLD, NEW])].into_iter().chain(figures).collect()
}
