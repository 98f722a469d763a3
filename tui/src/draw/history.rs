//! Two charts along the periods: the rows of each, and the mean of one column. Signs beneath the first say what
//! happened to each stretch, so that nothing rests on colour.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Style};
use ratatui::symbols::Marker;
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use ratatui::widgets::canvas::{self, Canvas};

use super::parts::{Lines, cell, put, span, split_first_line, title_bar};
use crate::look::{DIM, NEW, OLD, PLAIN, REVISED};
use crate::text::{brief, width};
use crate::{History, Look, Stretch};

/// Heights, with the title and what stands beneath.
pub const LOWEST_ROW_CHART: usize = 5;
pub const TALLEST_ROW_CHART: usize = 12;
pub const LOWEST_MEASURE_CHART: usize = 4;
pub const TALLEST_MEASURE_CHART: usize = 14;
const AXIS_WIDTH: u16 = 9;

/// The stretches that one cell of the width stands for. A few are drawn over many cells each.
fn in_cell(history: &History, cell: usize, cells: usize) -> &[Stretch] {
    let count = history.stretches.len();
    let start = cell * count / cells;
    &history.stretches[start..((cell + 1) * count / cells).max(start + 1).min(count)]
}

/// The areas of the figures on the left, and of the plot.
fn beside_axis(area: Rect) -> [Rect; 2] {
    let [axis, plot, _] =
        area.layout(&Layout::horizontal([Constraint::Length(AXIS_WIDTH), Constraint::Fill(1), Constraint::Length(1)]));
    [axis, plot]
}

fn put_axis(buffer: &mut Buffer, area: Rect, least: f64, most: f64) {
    let label = |line: u16| match line {
        0 => brief(most),
        _ if line + 1 == area.height => brief(least),
        _ => String::new(),
    };
    let room = usize::from(AXIS_WIDTH) - 1;
    put(buffer, area, (0..area.height).map(|line| Line::styled(format!("{:>room$}", label(line)), DIM)));
}

pub fn draw_rows(buffer: &mut Buffer, area: Rect, history: &History) {
    let (Some(first), Some(last)) = (history.stretches.first(), history.stretches.last()) else { return };
    let [head, body] = split_first_line(area);
    let about = if history.is_estimated { ", from a sample" } else { "" };
    title_bar(buffer, head, &format!("Rows per {}{about}", history.period_column), "+ added  ~ revised  - lost");
    let [bars, beneath] = body.layout(&Layout::vertical([Constraint::Fill(1), Constraint::Length(2)]));
    let ([axis, plot], [_, beneath]) = (beside_axis(bars), beside_axis(beneath));
    let cells = usize::from(plot.width);
    let stacks: Vec<[f64; 4]> = (0..cells).map(|cell| stack(in_cell(history, cell, cells))).collect();
    let most = stacks.iter().map(|stack| stack.iter().sum()).fold(f64::MIN_POSITIVE, f64::max);
    put_axis(buffer, axis, 0.0, most);
    let rows_per_line = most / f64::from(plot.height);
    let line = |level: u16| stacks.iter().map(|stack| block(stack, level, rows_per_line)).collect();
    put(buffer, plot, (0..plot.height).rev().map(line).collect::<Lines>());

    let signs: Line<'_> = (0..cells).map(|cell| sign(in_cell(history, cell, cells))).collect();
    let ends = vec![cell(&first.first, cells.saturating_sub(width(&last.last)), DIM), span(&last.last, DIM)];
    put(buffer, beneath, [signs, Line::from(ends)]);
}

/// Whether every period has about as many rows.
pub fn is_level(history: &History) -> bool {
    let heights = || history.stretches.chunks(1).map(|stretch| stack(stretch).iter().sum::<f64>());
    heights().fold(f64::INFINITY, f64::min) >= 0.9 * heights().fold(0.0, f64::max)
}

/// How the parts of a bar are drawn, from the bottom: equal, revised, added and removed rows.
const PARTS: [(&str, Style); 4] = [("▒", DIM), ("▓", REVISED), ("█", NEW), ("░", OLD)];

/// The rows of each part, in the mean period.
fn stack(stretches: &[Stretch]) -> [f64; 4] {
    let periods = stretches.iter().map(|stretch| stretch.periods).sum::<u64>().max(1) as f64;
    let mean = |rows: fn(&Stretch) -> f64| stretches.iter().map(rows).sum::<f64>() / periods;
    [mean(|own| own.kept - own.revised), mean(|own| own.revised), mean(|own| own.added), mean(|own| own.removed)]
}

fn block(stack: &[f64; 4], level: u16, rows_per_line: f64) -> Span<'static> {
    let middle = (f64::from(level) + 0.5) * rows_per_line;
    let mut top = 0.0;
    for (rows, (glyph, style)) in stack.iter().zip(PARTS) {
        top += rows;
        if top > middle {
            return span(glyph, style);
        }
    }
    let greatest = stack.iter().zip(PARTS).max_by(|(a, _), (b, _)| a.total_cmp(b));
    match greatest {
        Some((_, (_, style))) if level == 0 && top > 0.0 => span("▁", style),
        _ => span(" ", PLAIN),
    }
}

/// The gravest that happened to any of the stretches. One is lost, or added, if most of its rows are.
fn sign(stretches: &[Stretch]) -> Span<'static> {
    let any = |test: fn(&Stretch) -> bool| stretches.iter().any(test);
    if any(|own| own.removed > own.kept + own.added) {
        span("-", OLD.bold())
    } else if any(|own| own.added > own.kept + own.removed) {
        span("+", NEW.bold())
    } else if any(|own| own.revised + own.added + own.removed > 0.0) {
        span("~", REVISED)
    } else {
        span("·", DIM)
    }
}

pub fn draw_measure(buffer: &mut Buffer, area: Rect, history: &History, measure: usize, look: Look) {
    let Some(name) = history.measures.get(measure) else { return };
    let [head, body] = split_first_line(area);
    let remark = format!("[ ] column {} of {}", measure + 1, history.measures.len());
    title_bar(buffer, head, &format!("Mean {name}, old and new"), &remark);
    let [axis, plot] = beside_axis(body);
    // A braille cell is two dots wide.
    let points = (usize::from(plot.width) * 2).min(history.stretches.len());
    let means: Vec<[Option<f64>; 2]> =
        (0..points).map(|point| means(in_cell(history, point, points), measure)).collect();
    let known = || means.iter().flatten().flatten().copied();
    let (Some(least), Some(most)) = (known().reduce(f64::min), known().reduce(f64::max)) else { return };
    put_axis(buffer, axis, least, most);

    let margin = if least == most { least.abs().max(1.0) } else { 0.0 };
    let chart = Canvas::default()
        .marker(if look.ascii { Marker::Dot } else { Marker::Braille })
        .x_bounds([0.0, points as f64])
        .y_bounds([least - margin, most + margin])
        .paint(|context| segments(&means).iter().for_each(|segment| context.draw(segment)));
    if !plot.is_empty() {
        chart.render(plot, buffer);
    }
}

fn means(stretches: &[Stretch], measure: usize) -> [Option<f64>; 2] {
    [0, 1].map(|side| {
        let sums = stretches.iter().filter_map(|stretch| Some(stretch.sums.get(measure)?[side]));
        let (sum, count) = sums.fold((0.0, 0.0), |(sum, count), (more, of)| (sum + more, count + of));
        Some(sum / count).filter(|mean| mean.is_finite())
    })
}

/// The old line, and then the new one over it. Where both agree, it has the colour of neither.
fn segments(means: &[[Option<f64>; 2]]) -> Vec<canvas::Line> {
    let mut lines = Vec::new();
    for (side, style) in [OLD, NEW].into_iter().enumerate() {
        for (point, pair) in means.iter().enumerate() {
            let Some(mean) = pair[side] else { continue };
            let agree = matches!(*pair, [Some(old), Some(new)] if (old - new).abs() <= old.abs() * 1e-9);
            let colour = if agree { Color::Reset } else { style.fg.unwrap_or_default() };
            let x = point as f64 + 0.5;
            let (from_x, from_y) =
                means[..point].last().and_then(|before| before[side]).map_or((x, mean), |y| (x - 1.0, y));
            lines.push(canvas::Line::new(from_x, from_y, x, mean, colour));
        }
    }
    lines
}
