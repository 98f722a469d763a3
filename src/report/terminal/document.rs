//! The order of the terminal report: the verdict, then ever more detail.

use anstyle::Style;

use super::page::{Page, Terminal};
use super::style::{self, BOLD, DIM};
use super::{columns, findings, rows};
use crate::report::contents::Contents;
use crate::report::{changelog, words};
use crate::text::counted;

pub(in crate::report) fn render(contents: &Contents<'_>, terminal: Terminal) -> String {
    let assessment = contents.assessment;
    let mut page = terminal.page();
    page.banner(&assessment.headline(), style::of_severity(assessment.bump()), &assessment.version_step());
    page.paragraph(0, &contents.source_step(), Style::new());
    page.paragraph(0, &contents.size(), DIM);
    findings::write_under_headings(&mut page, &assessment.stories());
    columns::write(&mut page, contents);
    if let Some(summary) = contents.rows {
        rows::write(&mut page, summary);
    }
    page.notes(&assessment.notes);
    if let Some(entry) = changelog::entry(assessment) {
        write_changelog(&mut page, &entry);
    }
    page.into_text()
}

/// The findings and row counts, without headings.
pub(in crate::report) fn write_digest(page: &mut Page, contents: &Contents<'_>) {
    findings::write(page, &contents.assessment.stories());
    if let Some(summary) = contents.rows {
        page.paragraph(4, &format!("{}: {}", words::row_heading(summary), words::row_counts(summary)), DIM);
    }
}

fn write_changelog(page: &mut Page, entry: &str) {
    page.heading("Changelog entry", BOLD);
    for (index, section) in entry.split("\n\n").enumerate() {
        if index > 0 {
            page.line("");
        }
        // A section is a heading, and then its items.
        let mut lines = section.lines();
        for line in lines.by_ref().take(page.most_alike.saturating_add(1)) {
            match line.strip_prefix("- ") {
                Some(item) => page.item(item),
                None => page.paragraph(2, line, DIM),
            }
        }
        let left_out = lines.count() as u64;
        if left_out > 0 {
            page.more(&counted(left_out, "more line"));
        }
    }
}
