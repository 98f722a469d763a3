//! The counts and examples of a row comparison, the columns that differ most first.

use std::cmp::Reverse;

use anstyle::Style;

use super::page::Page;
use super::style::BOLD;
use crate::execution::rows::{Key, Summary};
use crate::report::words;
use crate::text::counted;

pub(super) fn write(page: &mut Page, summary: &Summary) {
    page.heading(&words::row_heading(summary), BOLD);
    page.paragraph(2, &words::row_counts(summary), Style::new());
    for segment in &summary.segments {
        page.hanging("  ", 4, &words::segment(segment), Style::new());
    }
    let mut columns: Vec<_> = summary.columns.iter().collect();
    columns.sort_by_key(|column| Reverse(column.mismatches));
    for column in columns.iter().take(page.most_alike) {
        page.labelled(&column.name, &words::mismatches(column));
        for example in words::examples(column) {
            page.hanging("    ", 6, &example, Style::new());
        }
    }
    let left_out = page.left_out(columns.len());
    if left_out > 0 {
        page.more(&counted(left_out, "more column"));
    }
    write_keys(page, "  Removed: ", &summary.left_only_examples, summary.left_only);
    write_keys(page, "  Added:   ", &summary.right_only_examples, summary.right_only);
}

fn write_keys(page: &mut Page, lead: &str, examples: &[Key], total: u64) {
    if !examples.is_empty() {
        page.hanging(lead, lead.len(), &words::keys(examples, total), Style::new());
    }
}
