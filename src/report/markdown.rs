//! The report as Markdown, for a pull request or a job summary.

use std::fmt::Write;

use super::columns::Status;
use super::story::by_standing;
use super::{Report, words};
use crate::execution::rows::Summary;
use crate::text::{counted, printable};

/// Makes text stay text: no markup, link, mention or reference to an issue comes of it.
pub(crate) fn escape(text: &str) -> String {
    const WORD_JOINER: char = '\u{2060}';
    let text = printable(text);
    let mut safe = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        let in_a_word = before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric);
        let starts_a_link = (c == ':' && after.starts_with("//"))
            || (c == '.' && before.get(at.saturating_sub(3)..).is_some_and(|end| end.eq_ignore_ascii_case("www")));
        let starts_a_block = after.starts_with([' ', '#'])
            && matches!(c, '#' | '-' | '+' | '.' | ')')
            && before.bytes().all(|byte| byte.is_ascii_digit() || byte == b' ');
        match c {
            '<' => safe.push_str("&lt;"),
            '>' => safe.push_str("&gt;"),
            '&' => safe.push_str("&amp;"),
            '_' if in_a_word => safe.push(c),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => safe.extend(['\\', c]),
            '@' | '#' if after.starts_with(char::is_alphanumeric) => safe.extend([c, WORD_JOINER]),
            _ if starts_a_link || starts_a_block => safe.extend(['\\', c]),
            _ => safe.push(c),
        }
    }
    safe
}

pub(crate) fn table_row(page: &mut String, cells: &[&str]) {
    let _ = writeln!(page, "| {} |", cells.iter().map(|cell| escape(cell)).collect::<Vec<_>>().join(" | "));
}

pub(crate) fn table_head(page: &mut String, titles: &[&str]) {
    table_row(page, titles);
    table_row(page, &vec!["---"; titles.len()]);
}

impl Report {
    /// What `datasemver diff --format markdown` prints.
    pub fn to_markdown(&self) -> String {
        let (verdict, step) = self.verdict();
        format!(
            "## {verdict}: {step}\n\nCompared {}: {}.\n{}",
            escape(&self.sources()),
            self.size(),
            self.markdown_details(3)
        )
    }

    /// All that follows the verdict, under headings of that level.
    pub(crate) fn markdown_details(&self, level: usize) -> String {
        let (mut page, heading) = (String::new(), "#".repeat(level));
        for (standing, stories) in by_standing(&self.stories()) {
            let _ = write!(page, "\n{heading} {}\n\n", standing.title());
            for story in stories {
                let rule = story.finding.rule().unwrap_or(story.finding.change.kind.id());
                let _ = writeln!(page, "- {} (`{rule}`)", escape(story.finding.change.description()));
            }
        }
        self.write_columns(&mut page, &heading);
        if let Some(rows) = self.rows() {
            write_rows(&mut page, &heading, rows.summary());
        }
        if !self.notes.is_empty() {
            let _ = write!(page, "\n{heading} Notes\n\n");
            page.extend(self.notes.iter().map(|note| format!("- {}\n", escape(note))));
        }
        page
    }

    fn write_columns(&self, page: &mut String, heading: &str) {
        let changed: Vec<_> = self.columns.iter().filter(|column| column.status != Status::Unchanged).collect();
        if changed.is_empty() {
            return;
        }
        let _ = write!(page, "\n{heading} Columns\n\n");
        table_head(page, &["Column", "Status", "Type", "Nulls", "Distinct"]);
        for column in &changed {
            table_row(
                page,
                &[
                    &column.name,
                    &column.state(),
                    &column.types(),
                    &column.nulls().unwrap_or_default(),
                    &column.distinct().unwrap_or_default(),
                ],
            );
        }
        if let rest @ 1.. = self.columns.len() - changed.len() {
            let _ = writeln!(page, "\nNothing was found in {}.", counted(rest as u64, "other column"));
        }
    }
}

fn write_rows(page: &mut String, heading: &str, summary: &Summary) {
    let _ = write!(page, "\n{heading} {}\n\n{}.\n", escape(&words::row_heading(summary)), words::row_counts(summary));
    if !summary.columns.is_empty() {
        page.push('\n');
        table_head(page, &["Column", "Rows", "Examples"]);
    }
    for column in &summary.columns {
        table_row(page, &[&column.name, &words::mismatches(column), &words::examples(column)]);
    }
    page.extend(words::unmatched(summary).iter().map(|line| format!("\n{}\n", escape(line))));
}

#[cfg(test)]
mod tests {
    use super::escape;

    #[test]
    fn data_makes_no_markup_link_or_mention() {
        assert_eq!(escape("<b>[a](b)|`c`*_d_"), r"&lt;b&gt;\[a\](b)\|\`c\`\*\_d\_");
        assert_eq!(escape("@team #12 http://a www.b"), "@\u{2060}team #\u{2060}12 http\\://a www\\.b");
        assert_eq!(["# a", "- a", "1. a", "-1.5"].map(escape), [r"\# a", r"\- a", r"1\. a", "-1.5"]);
        assert_eq!(escape("order_id\n# x"), r"order_id\\n# x");
    }
}
