//! The list of findings. Each kind is cut short on its own, so that a flood of one cannot hide another.

use anstyle::Style;
use hashbrown::HashMap;

use super::page::Page;
use super::style::{self, BOLD};
use crate::model::ChangeKind;
use crate::report::listing::{Line, by_standing};
use crate::text::grouped;

pub(super) fn write_under_headings(page: &mut Page, lines: &[Line<'_>]) {
    for (standing, lines) in by_standing(lines) {
        page.heading(standing.title(), colour(&lines[0]));
        write(page, lines);
    }
}

pub(super) fn write(page: &mut Page, lines: &[Line<'_>]) {
    let mut counts = HashMap::new();
    for line in lines {
        let count = counts.entry(line.first().finding.change().kind).or_insert(0);
        *count += 1;
        if *count <= page.most_alike {
            page.tagged_bullet(colour(line), &line.short_text(), &line.tag());
        }
    }
    for kind in ChangeKind::ALL {
        let left_out = page.left_out(counts.get(kind).copied().unwrap_or(0));
        if left_out > 0 {
            page.more(&format!("{} more of {kind}", grouped(left_out)));
        }
    }
}

fn colour(line: &Line<'_>) -> Style {
    match line.first().finding.severity() {
        Some(severity) => style::of_severity(Some(severity)),
        None => BOLD,
    }
}
