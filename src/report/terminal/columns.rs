//! The changed columns, with small pictures of before and after. What does not fit the width is left out.

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::page::Page;
use super::style::{BOLD, DIM, NEW, OLD, fit, paint};
use crate::model::ColumnProfile;
use crate::report::chart::{Chart, greatest_share};
use crate::report::columns::ColumnDiff;
use crate::report::contents::Contents;
use crate::report::words;
use crate::text::{counted, percent};

const LEVELS: [char; 9] = ['·', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const SIDES: [(&str, Style); 2] = [("old", OLD), ("new", NEW)];
/// The cells before a histogram, which hold the name of its side.
const MARGIN: usize = 8;
const MOST_BINS: usize = 32;
const MOST_BARS: usize = 4;
const LONGEST_BAR: usize = 10;

pub(super) fn write(page: &mut Page, contents: &Contents<'_>) {
    let changed = contents.ranked_columns();
    if changed.is_empty() {
        return;
    }
    page.heading("Columns", BOLD);
    let listed = contents.listed_columns();
    for column in changed.iter().take(page.most_alike) {
        page.labelled(&column.name, &column.facts());
        // Revisions that raised no finding of their own would give two pictures that look the same.
        if contents.verbose || listed.contains_key(column.name.as_str()) {
            write_chart(page, column);
        }
    }
    let left_out = page.left_out(changed.len());
    if left_out > 0 {
        page.more(&counted(left_out, "more changed column"));
    }
    let (_, others) = contents.split_columns();
    if !others.is_empty() {
        page.paragraph(2, &words::other_columns(&others, "other column"), DIM);
    }
}

/// Only where there are two distributions, and they may differ.
fn write_chart(page: &mut Page, column: &ColumnDiff) {
    let [Some(old), Some(new)] = column.sides() else { return };
    if old.any_fingerprint() == new.any_fingerprint() || column.changed_family() {
        return;
    }
    match Chart::of(column, (page.width - MARGIN).min(MOST_BINS)) {
        Some(Chart::Histogram { axis, shares }) => write_histogram(page, [old, new], &axis, &shares),
        Some(Chart::Bars(bars)) => write_bars(page, &bars),
        None => {}
    }
}

fn write_histogram(page: &mut Page, profiles: [&ColumnProfile; 2], axis: &[String; 2], shares: &[Option<Vec<f64>>; 2]) {
    let mut bins = 0;
    for (side, (label, style)) in SIDES.into_iter().enumerate() {
        let Some(shares) = &shares[side] else { continue };
        bins = shares.len();
        let mut line = format!("    {} {}", paint(DIM, label), paint(style, sparkline(shares)));
        if let Some((least, most)) = profiles[side].range {
            let range = format!("  {} to {}", profiles[side].spell(least), profiles[side].spell(most));
            if MARGIN + bins + range.width() <= page.width {
                line.push_str(&range);
            }
        }
        page.line(&line);
    }
    let [low, high] = axis;
    let gap = bins.saturating_sub(low.width() + high.width()).max(2);
    if MARGIN + low.width() + gap + high.width() <= page.width {
        let ends = format!("{low}{}{high}", " ".repeat(gap));
        page.line(&format!("{}{}", " ".repeat(MARGIN), paint(DIM, ends)));
    }
}

fn sparkline(shares: &[f64]) -> String {
    let tallest = greatest_share(shares);
    let top = LEVELS.len() - 1;
    let mut line = String::new();
    for share in shares {
        // Rounded up, so that only an empty bin looks empty, but not for a mere rounding error.
        let level = (share / tallest * top as f64 - 1e-6).ceil() as usize;
        line.push(LEVELS[level.min(top)]);
    }
    line
}

fn write_bars(page: &mut Page, bars: &[(String, [Option<f64>; 2])]) {
    let shown = &bars[..bars.len().min(MOST_BARS)];
    let all_shares: Vec<_> = shown.iter().flat_map(|(_, shares)| *shares).collect();
    let longest = greatest_share(all_shares.iter().flatten());
    let label_width = shown.iter().map(|(label, _)| label.width()).max().unwrap_or(0).min(page.width / 4);
    let figure_width = all_shares.iter().map(|share| figure(*share).len()).max().unwrap_or(0);
    let has_room_for_bars = 4 + label_width + 2 * (LONGEST_BAR + figure_width + 3) + 2 <= page.width;

    let cell = |share: Option<f64>, style: Style| {
        let figure = format!("{:>figure_width$}", figure(share));
        if !has_room_for_bars {
            return figure;
        }
        let length = (share.unwrap_or(0.0) / longest * LONGEST_BAR as f64).ceil() as usize;
        let padding = " ".repeat(LONGEST_BAR.saturating_sub(length));
        format!("{figure} {}{padding}", paint(style, "■".repeat(length)))
    };
    for (label, [old, new]) in shown {
        page.line(&format!("    {}  {} → {}", fit(label, label_width), cell(*old, OLD), cell(*new, NEW)));
    }
}

fn figure(share: Option<f64>) -> String {
    share.map_or("-".into(), percent)
}
