//! Two distributions on one scale. Old and new differ in shade as well as in colour.

use ratatui::text::{Line, Span};

use super::parts::{Lines, cell, span};
use crate::Chart;
use crate::look::{DIM, NEW, OLD, PLAIN};
use crate::text::width;

const TALLEST: usize = 16;
/// A spike is cut at this many times the other side's peak, which it would otherwise flatten.
const MOST_ABOVE_THE_OTHER: f64 = 1.5;

pub fn draw(chart: &Chart, room: usize, height: usize) -> Lines {
    match chart {
        Chart::Histogram { axis, shares } => histogram(axis, shares, height.saturating_sub(2).min(TALLEST)),
        Chart::Bars(bars) => paired_bars(bars, room),
    }
}

fn histogram([low, high]: &[String; 2], shares: &[Option<Vec<f64>>; 2], height: usize) -> Lines {
    let peaks = || shares.iter().flatten().map(|shares| shares.iter().copied().fold(f64::MIN_POSITIVE, f64::max));
    let top = peaks().fold(0.0, f64::max).min(peaks().fold(1.0, f64::min) * MOST_ABOVE_THE_OTHER);
    let bins = shares.iter().flatten().map(Vec::len).max().unwrap_or(0);
    let heights = |bin: usize| {
        shares.each_ref().map(|shares| {
            shares.as_ref().and_then(|shares| shares.get(bin)).map_or(0.0, |share| share / top * height as f64)
        })
    };
    let block = |level: usize, bin: usize| -> Span<'static> {
        let [old, new] = heights(bin);
        let colour = if old > new { OLD } else { NEW };
        match [old, new].map(|height| height > level as f64 + 0.499) {
            _ if level + 1 == height && old.max(new) > height as f64 + 0.5 => span("▲", colour),
            [true, true] => span("▒", PLAIN),
            [true, false] => span("░", OLD),
            [false, true] => span("█", NEW),
            [false, false] if level == 0 && old.max(new) > 0.0 => {
                span("▁", if old.min(new) > 0.0 { PLAIN } else { colour })
            }
            [false, false] => span(" ", PLAIN),
        }
    };
    let mut lines: Lines = (0..height).rev().map(|level| (0..bins).map(|bin| block(level, bin)).collect()).collect();
    lines.push(Line::from(vec![cell(low, bins.saturating_sub(width(high)).max(width(low) + 2), DIM), span(high, DIM)]));
    lines.push(legend(shares[0].is_some(), shares[1].is_some()));
    lines
}

fn legend(has_old: bool, has_new: bool) -> Line<'static> {
    let mut line = Line::default();
    if has_old {
        line.extend([span("░", OLD), span(" old  ", DIM)]);
    }
    if has_new {
        line.extend([span("█", NEW), span(" new  ", DIM)]);
    }
    if has_old && has_new {
        line.extend([span("▒", PLAIN), span(" both", DIM)]);
    }
    line
}

fn paired_bars(bars: &[(String, [Option<f64>; 2])], room: usize) -> Lines {
    let label_width = bars.iter().map(|(label, _)| width(label)).max().unwrap_or(0).min(room / 3);
    let longest =
        bars.iter().flat_map(|(_, shares)| shares.iter().flatten()).copied().fold(f64::MIN_POSITIVE, f64::max);
    let mut lines = Lines::new();
    for (label, shares) in bars {
        let sides = shares
            .iter()
            .zip([("old", "□", OLD), ("new", "■", NEW)])
            .filter_map(|(share, side)| Some(((*share)?, side)));
        for (index, (share, (name, block, style))) in sides.enumerate() {
            let length = (share / longest * room.saturating_sub(label_width + 13) as f64).ceil() as usize;
            let figure = if share > 0.0 && share < 0.0005 { "<0.1".into() } else { format!("{:.1}", share * 100.0) };
            let label = cell(if index == 0 { label } else { "" }, label_width, PLAIN);
            lines.push(Line::from(vec![
                label,
                span(&format!(" {name} "), DIM),
                span(&format!("{figure:>5}% "), PLAIN),
                span(&block.repeat(length), style),
            ]));
        }
    }
    lines
}
