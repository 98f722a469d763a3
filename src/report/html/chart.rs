//! Old and new distributions, overlaid in SVG. The old one is filled and the new one outlined, so
//! they can be told apart without colour.

use std::fmt::Write;

use crate::report::{Chart, escape_markup as escape};
use crate::text::percent;

pub(super) const BINS: usize = 40;
const MOST_BARS: usize = 8;
const SIDES: [&str; 2] = ["old", "new"];

pub(super) fn draw(chart: &Chart, column: &str) -> String {
    match chart {
        Chart::Histogram { axis, shares } => histogram(axis, shares, column),
        Chart::Bars(labels) => bars(labels),
    }
}

fn histogram([least, most]: &[String; 2], shares: &[Option<Vec<f64>>; 2], column: &str) -> String {
    let tallest = shares.iter().flatten().flatten().copied().fold(f64::MIN_POSITIVE, f64::max);
    let mut paths = String::new();
    for (side, shares) in SIDES.iter().zip(shares) {
        let Some(shares) = shares else { continue };
        let step = 100.0 / shares.len().max(1) as f64;
        let outline: String =
            shares.iter().map(|share| format!("V{:.1}h{step:.2}", 100.0 - 96.0 * share / tallest)).collect();
        let _ = write!(paths, r#"<path class="{side}" d="M0 100{outline}V100"/>"#);
    }
    let (least, most, column) = (escape(least), escape(most), escape(column));
    format!(
        r#"<svg class="histogram" viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label="The distribution of {column}, from {least} to {most}">{paths}</svg><div class="axis"><span>{least}</span><span>{most}</span></div>"#
    )
}

fn bars(labels: &[(String, [Option<f64>; 2])]) -> String {
    let shown = &labels[..labels.len().min(MOST_BARS)];
    let longest = shown.iter().flat_map(|(_, shares)| shares).flatten().copied().fold(f64::MIN_POSITIVE, f64::max);
    let mut rows = String::new();
    for (label, shares) in shown {
        let bar = |(side, share): (&&str, &Option<f64>)| {
            Some(format!(r#"<rect class="{side}" y="1" height="8" width="{:.1}"/>"#, 99.0 * (*share)? / longest))
        };
        let bars: String = SIDES.iter().zip(shares).filter_map(bar).collect();
        let figures = shares.iter().flatten().map(|share| percent(*share)).collect::<Vec<_>>().join(" → ");
        let label = escape(&label.chars().take(60).collect::<String>());
        let _ = write!(
            rows,
            r#"<span>{label}</span><svg viewBox="0 0 100 10" preserveAspectRatio="none" aria-hidden="true">{bars}</svg><span>{figures}</span>"#
        );
    }
    let rest = Some(labels.len() - shown.len())
        .filter(|rest| *rest > 0)
        .map(|rest| format!("<p>and {rest} more, which moved less</p>"));
    format!(r#"<div class="bars">{rows}</div>{}"#, rest.unwrap_or_default())
}
