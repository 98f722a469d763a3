//! The counts and examples of a row comparison.

use anstyle::Style;

use super::Page;
use super::style::BOLD;
use crate::execution::rows::Summary;
use crate::report::words;
use crate::text::counted;

impl Page {
    pub(super) fn rows(&mut self, summary: &Summary) {
        self.heading(&words::row_heading(summary), BOLD);
        self.paragraph(2, &words::row_counts(summary), Style::new());
        let mut columns: Vec<_> = summary.columns.iter().collect();
        columns.sort_by_key(|column| std::cmp::Reverse(column.mismatches));
        for column in columns.iter().take(self.most_alike) {
            self.labelled(&column.name, &words::mismatches(column));
            for example in &column.examples {
                self.hanging(
                    "    ",
                    6,
                    &format!("{}: {}", words::key(&example.key), words::change(&example.old, &example.new)),
                    Style::new(),
                );
            }
        }
        if let rest @ 1.. = columns.len().saturating_sub(self.most_alike) {
            self.more(&counted(rest as u64, "more column"));
        }
        for (lead, examples, total) in [
            ("  Removed: ", &summary.left_only_examples, summary.left_only),
            ("  Added:   ", &summary.right_only_examples, summary.right_only),
        ] {
            if !examples.is_empty() {
                self.hanging(lead, lead.len(), &words::keys(examples, total), Style::new());
            }
        }
    }
}
