//! The report as Markdown, for a pull request or a job summary. All that comes from the data is escaped.

use std::fmt::Write;

use super::contents::Contents;
use super::listing::by_standing;
use super::words;
use crate::execution::rows::Summary;
use crate::text::printable;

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

pub(crate) fn table_row(page: &mut String, cells: &[impl AsRef<str>]) {
    let cells: Vec<_> = cells.iter().map(|cell| escape(cell.as_ref())).collect();
    let _ = writeln!(page, "| {} |", cells.join(" | "));
}

pub(crate) fn table_head(page: &mut String, titles: &[&str]) {
    table_row(page, titles);
    table_row(page, &vec!["---"; titles.len()]);
}

pub(crate) fn bullets(page: &mut String, lines: &[String]) {
    for line in lines {
        let _ = writeln!(page, "- {}", escape(line));
    }
}

pub(super) fn render(contents: &Contents<'_>) -> String {
    let assessment = contents.assessment;
    let mut page = format!("## {}: {}\n\n", assessment.verdict(), assessment.version_step());
    if let Some(headline) = assessment.headline() {
        let _ = write!(page, "{}.\n\n", escape(&headline));
    }
    let _ = writeln!(page, "Compared {}: {}.", escape(&contents.source_step()), escape(&contents.facts()));
    if !assessment.consumers.is_empty() {
        heading(&mut page, 3, "Consumers");
        bullets(&mut page, &assessment.consumer_lines());
    }
    page + &details(contents, 3)
}

/// All that follows the verdict and the headline, under headings of that level.
pub(super) fn details(contents: &Contents<'_>, level: usize) -> String {
    let assessment = contents.assessment;
    let mut page = String::new();
    for (standing, lines) in by_standing(&contents.lines()) {
        heading(&mut page, level, standing.title());
        for line in lines {
            let finding = line.first().finding;
            let rule = finding.rule().unwrap_or(finding.change().kind.id());
            let ids = line.ids().map(|ids| format!(", `{ids}`")).unwrap_or_default();
            let _ = writeln!(page, "- {} (`{rule}`{ids})", escape(&line.text()));
        }
    }
    write_columns(&mut page, level, contents);
    if let Some(summary) = contents.rows {
        write_rows(&mut page, level, summary);
    }
    if !assessment.notes.is_empty() {
        heading(&mut page, level, "Notes");
        bullets(&mut page, &assessment.notes);
    }
    page
}

pub(crate) fn heading(page: &mut String, level: usize, title: &str) {
    let _ = write!(page, "\n{} {}\n\n", "#".repeat(level), escape(title));
}

fn write_columns(page: &mut String, level: usize, contents: &Contents<'_>) {
    let (changed, others) = contents.split_columns();
    if changed.is_empty() {
        return;
    }
    heading(page, level, "Columns");
    table_head(page, &["Column", "Status", "Type", "Nulls", "Distinct"]);
    for column in changed {
        let nulls = column.nulls().unwrap_or_default();
        let distinct = column.distinct().unwrap_or_default();
        table_row(page, &[&column.name, &column.state(), &column.types(), &nulls, &distinct]);
    }
    if !others.is_empty() {
        let _ = writeln!(page, "\n{}.", words::other_columns(&others, "other column"));
    }
}

fn write_rows(page: &mut String, level: usize, summary: &Summary) {
    heading(page, level, &words::row_heading(summary));
    let _ = writeln!(page, "{}.", words::row_counts(summary));
    for segment in &summary.segments {
        let _ = writeln!(page, "\n{}.", escape(&words::segment(segment)));
    }
    if !summary.columns.is_empty() {
        page.push('\n');
        table_head(page, &["Column", "Rows", "Examples"]);
    }
    for column in &summary.columns {
        table_row(page, &[&column.name, &words::mismatches(column), &words::examples(column).join("; ")]);
    }
    for line in words::unmatched(summary) {
        let _ = writeln!(page, "\n{}", escape(&line));
    }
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
