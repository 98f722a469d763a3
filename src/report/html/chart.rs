//! Old and new distributions, overlaid in SVG. The old one is filled and the new one outlined, so
//! they can be told apart without colour.

use std::fmt::Write;

use super::data::sentence;
use crate::report::chart::{Chart, greatest_share};
use crate::report::markup::escape;
use crate::text::percent;

pub(super) const BINS: usize = 40;
const MOST_BARS: usize = 8;
const LONGEST_LABEL: usize = 60;
const SIDES: [&str; 2] = ["old", "new"];

pub(super) fn draw(chart: &Chart, column: &str) -> String {
    match chart {
        Chart::Histogram { axis, shares } => histogram(axis, shares, column),
        Chart::Bars(labels) => bars(labels),
    }
}

fn histogram([least, most]: &[String; 2], shares: &[Option<Vec<f64>>; 2], column: &str) -> String {
    let tallest = greatest_share(shares.iter().flatten().flatten());
    let mut paths = String::new();
    for (side, shares) in SIDES.iter().zip(shares) {
        let Some(shares) = shares else { continue };
        let step = 100.0 / shares.len().max(1) as f64;
        let outline: String =
            shares.iter().map(|share| format!("V{:.1}h{step:.2}", 100.0 - 96.0 * share / tallest)).collect();
        let _ = write!(paths, r#"<path class="{side}" d="M0 100{outline}V100"/>"#);
    }
    let least = escape(least);
    let most = escape(most);
    let column = escape(column);
    format!(
        r#"<svg class="histogram" viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label="The distribution of {column}, from {least} to {most}">{paths}</svg><div class="axis"><span>{least}</span><span>{most}</span></div>"#
    )
}

fn bars(labels: &[(String, [Option<f64>; 2])]) -> String {
    let shown = &labels[..labels.len().min(MOST_BARS)];
    let longest = greatest_share(shown.iter().flat_map(|(_, shares)| shares).flatten());
    let mut html = String::from(r#"<div class="bars">"#);
    for (label, shares) in shown {
        let mut bars = String::new();
        let mut figures = Vec::new();
        for (side, share) in SIDES.iter().zip(shares) {
            let Some(share) = *share else { continue };
            let _ = write!(bars, r#"<rect class="{side}" y="1" height="8" width="{:.1}"/>"#, 99.0 * share / longest);
            figures.push(percent(share));
        }
        let label = sentence(&label.chars().take(LONGEST_LABEL).collect::<String>());
        let figures = figures.join(" → ");
        let _ = write!(
            html,
            r#"<span>{label}</span><svg viewBox="0 0 100 10" preserveAspectRatio="none" aria-hidden="true">{bars}</svg><span>{figures}</span>"#
        );
    }
    html.push_str("</div>");
    let hidden = labels.len() - shown.len();
    if hidden > 0 {
        let _ = write!(html, "<p>and {hidden} more, which moved less</p>");
    }
    html
}
