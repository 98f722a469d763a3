//! The order of the terminal report: the verdict, then ever more detail.

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::page::{Page, Terminal};
use super::style::{self, BOLD, DIM};
use super::{columns, findings, rows};
use crate::report::contents::Contents;
use crate::report::{changelog, listing, words};
use crate::text::counted;

/// Without `verbose`, a longer line of the changelog entry is cut: it may name thousands of columns.
const LONGEST_ITEM: usize = 400;

pub(in crate::report) fn render(contents: &Contents<'_>, terminal: Terminal) -> String {
    let assessment = contents.assessment;
    let mut page = terminal.page();
    page.banner(&assessment.verdict(), style::of_severity(assessment.bump()), &assessment.version_step());
    if let Some(headline) = assessment.headline() {
        page.paragraph(0, &headline, Style::new());
    }
    page.paragraph(0, &contents.source_step(), DIM);
    page.paragraph(0, &contents.facts(), DIM);
    if !assessment.consumers.is_empty() {
        page.heading("Consumers", BOLD);
        for line in assessment.consumer_lines() {
            page.item(&line);
        }
    }
    findings::write_under_headings(&mut page, &contents.lines());
    if let Some(routine) = listing::routine_findings(assessment).filter(|_| !contents.verbose) {
        page.heading(&format!("-v also lists {routine}"), DIM);
    }
    columns::write(&mut page, contents);
    if let Some(summary) = contents.rows {
        rows::write(&mut page, summary);
    }
    page.notes(&assessment.notes);
    if let Some(entry) = changelog::entry(assessment) {
        write_changelog(&mut page, &entry, contents.verbose);
    }
    page.into_text()
}

/// The findings and row counts, without headings.
pub(in crate::report) fn write_digest(page: &mut Page, contents: &Contents<'_>) {
    findings::write(page, &contents.lines());
    if let Some(summary) = contents.rows {
        page.paragraph(4, &format!("{}: {}", words::row_heading(summary), words::row_counts(summary)), DIM);
        for segment in &summary.segments {
            page.paragraph(4, &words::segment(segment), Style::new());
        }
    }
}

fn write_changelog(page: &mut Page, entry: &str, verbose: bool) {
    page.heading("Changelog entry", BOLD);
    for (index, section) in entry.split("\n\n").enumerate() {
        if index > 0 {
            page.line("");
        }
        // A section is a heading, and then its items.
        let mut lines = section.lines();
        for line in lines.by_ref().take(page.most_alike.saturating_add(1)) {
            match line.strip_prefix("- ") {
                Some(item) if !verbose && item.width() > LONGEST_ITEM => page.item(&style::fit(item, LONGEST_ITEM)),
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
