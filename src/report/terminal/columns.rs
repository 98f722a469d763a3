//! The changed columns, each with a small picture of before and after.

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::Page;
use super::style::{BOLD, DIM, NEW, OLD, fit, paint};
use crate::model::spell;
use crate::report::Report;
use crate::report::chart::Chart;
use crate::report::columns::ColumnDiff;
use crate::text::{counted, percent, printable};

const LEVELS: [char; 9] = ['·', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const MOST_BARS: usize = 4;
const SIDES: [(&str, Style); 2] = [("old", OLD), ("new", NEW)];

impl Page {
    pub(super) fn columns(&mut self, report: &Report) {
        let changed = report.changed_columns();
        if changed.is_empty() {
            return;
        }
        self.heading("Columns", BOLD);
        for column in changed.iter().take(self.most_alike) {
            self.column(column);
        }
        if let rest @ 1.. = changed.len().saturating_sub(self.most_alike) {
            self.more(&counted(rest as u64, "more changed column"));
        }
        if let rest @ 1.. = report.columns.len() - changed.len() {
            self.paragraph(2, &format!("{} unchanged", counted(rest as u64, "column")), DIM);
        }
    }

    fn column(&mut self, column: &ColumnDiff) {
        self.labelled(&column.name, &column.facts());
        let nothing_to_show = column.old.as_ref().zip(column.new.as_ref()).is_none_or(|(old, new)| {
            old.fingerprint == new.fingerprint || old.logical.family() != new.logical.family()
        });
        match Chart::of(column, (self.width - 8).min(32)).filter(|_| !nothing_to_show) {
            Some(Chart::Histogram { axis, shares }) => self.histogram(column, &axis, &shares),
            Some(Chart::Bars(bars)) => self.bars(&bars),
            None => {}
        }
    }

    pub(super) fn labelled(&mut self, name: &str, facts: &str) {
        let name = printable(name);
        let name = fit(&name, name.width().min(self.width / 2));
        self.hanging(&format!("  {}  ", paint(BOLD, &name)), name.width() + 4, facts, DIM);
    }

    fn histogram(&mut self, column: &ColumnDiff, [low, high]: &[String; 2], shares: &[Option<Vec<f64>>; 2]) {
        let mut bins = 0;
        for (((label, style), shares), side) in SIDES.iter().zip(shares).zip(column.sides()) {
            let (Some(shares), Some(side)) = (shares, side) else { continue };
            let tallest = shares.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
            let bars: String =
                shares.iter().map(|share| LEVELS[((share / tallest * 8.0 - 1e-6).ceil() as usize).min(8)]).collect();
            bins = shares.len();
            let range = side.range.map(|(least, most)| format!("{} to {}", spell(side, least), spell(side, most)));
            let range = range.filter(|range| 10 + bins + range.width() <= self.width).unwrap_or_default();
            self.line(&format!("    {} {}  {range}", paint(DIM, label), paint(*style, bars)));
        }
        let gap = bins.saturating_sub(low.width() + high.width()).max(2);
        if 8 + low.width() + gap + high.width() <= self.width {
            self.line(&format!("        {}", paint(DIM, format_args!("{low}{}{high}", " ".repeat(gap)))));
        }
    }

    fn bars(&mut self, bars: &[(String, [Option<f64>; 2])]) {
        const BAR: usize = 10;
        let shown = &bars[..bars.len().min(MOST_BARS)];
        let label_width = shown.iter().map(|(label, _)| label.width()).max().unwrap_or(0).min(self.width / 4);
        let longest =
            shown.iter().flat_map(|(_, shares)| shares.iter().flatten()).copied().fold(f64::MIN_POSITIVE, f64::max);
        let figures: Vec<_> =
            shown.iter().map(|(_, shares)| shares.map(|share| share.map_or("-".into(), percent))).collect();
        let figure_width = figures.iter().flatten().map(String::len).max().unwrap_or(0);
        let has_room = 4 + label_width + 2 * (BAR + figure_width + 3) + 2 <= self.width;
        for ((label, shares), figures) in shown.iter().zip(&figures) {
            let [old, new] = [0, 1].map(|side| {
                let length = (shares[side].unwrap_or(0.0) / longest * BAR as f64).ceil() as usize;
                let bar = if has_room {
                    format!(" {}{}", paint(SIDES[side].1, "■".repeat(length)), " ".repeat(BAR.saturating_sub(length)))
                } else {
                    String::new()
                };
                format!("{:>figure_width$}{bar}", figures[side])
            });
            self.line(&format!("    {}  {old} → {new}", fit(label, label_width)));
        }
    }
}
