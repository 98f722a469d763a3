//! The report as one HTML file. It has no script and no style attribute, so the dashboard can show
//! the same markup under a strict content security policy.

mod chart;

use std::fmt::Write;

use super::columns::{ColumnDiff, Status};
use super::story::by_standing;
use super::{Chart, Report, escape_markup as escape, words};
use crate::execution::rows::Summary;
use crate::text::counted;
use crate::verdict::Severity;

pub(crate) const STYLE: &str = include_str!("report.css");
/// Further changed columns are listed without a chart.
const MOST_CHARTS: usize = 200;

pub(crate) fn page(title: &str, body: &str) -> String {
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{}</title>
<style>{STYLE}</style>
</head>
<body><main>{body}</main><footer>datasemver {}</footer></body>
</html>
"#,
        escape(title),
        env!("CARGO_PKG_VERSION")
    )
}

pub(crate) fn banner(bump: Option<Severity>, verdict: &str, rest: &str) -> String {
    let class = bump.map_or("none", Severity::name);
    format!(r#"<h1 class="verdict"><span class="badge {class}">{}</span> {}</h1>"#, escape(verdict), escape(rest))
}

pub(crate) fn list(lines: &[String]) -> String {
    let items: String = lines.iter().map(|line| format!("<li>{}</li>", escape(line))).collect();
    if items.is_empty() { items } else { format!("<ul>{items}</ul>") }
}

/// Nothing without rows. A wide one scrolls, by keyboard too.
pub(crate) fn table(name: &str, titles: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let cells = |row: Vec<String>| row.iter().map(|cell| format!("<td>{}</td>", escape(cell))).collect::<String>();
    let body: String = rows.map(|row| format!("<tr>{}</tr>\n", cells(row))).collect();
    let head: String = titles.iter().map(|title| format!(r#"<th scope="col">{title}</th>"#)).collect();
    if body.is_empty() {
        return body;
    }
    format!(
        r#"<div class="scroll" role="region" aria-label="{name}" tabindex="0"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"#
    )
}

fn section(title: &str, content: &str) -> String {
    if content.is_empty() { String::new() } else { format!("\n<section><h2>{}</h2>{content}</section>", escape(title)) }
}

impl Report {
    /// What `datasemver diff --format html` prints: one page that loads nothing.
    pub fn to_html(&self) -> String {
        page(&format!("{}: {}", self.verdict().0, self.sources()), &self.html_body())
    }

    pub(crate) fn html_body(&self) -> String {
        let (verdict, step) = self.verdict();
        banner(self.bump(), &verdict, &step) + &self.html_details()
    }

    pub(crate) fn html_details(&self) -> String {
        let entry = self.changelog_entry().map(|entry| entry.lines().map(escape).collect::<Vec<_>>().join("\n"));
        [
            format!(r#"<p class="facts">{}<br>{}, on {}</p>"#, escape(&self.sources()), self.size(), self.date),
            section("Findings", &self.html_findings()),
            section("Columns", &self.html_columns()),
            self.rows()
                .map(|rows| section(&words::row_heading(rows.summary()), &rows_content(rows.summary())))
                .unwrap_or_default(),
            section("Notes", &list(&self.notes)),
            section("Changelog entry", &entry.map(|entry| format!("<pre>{entry}</pre>")).unwrap_or_default()),
        ]
        .concat()
    }

    fn html_findings(&self) -> String {
        let mut content = String::new();
        for (standing, stories) in by_standing(&self.stories()) {
            let (title, class) = (standing.title(), standing.title().to_lowercase());
            let _ = write!(content, r#"<h3 class="{class}">{title}</h3><ul class="findings {class}">"#);
            for story in stories {
                let (description, rule) = (escape(story.finding.change.description()), escape(&story.rule()));
                let _ = writeln!(content, "<li><span>{description}</span> <code>{rule}</code></li>");
            }
            content.push_str("</ul>");
        }
        content
    }

    fn html_columns(&self) -> String {
        let changed = self.changed_columns();
        let card = |(place, column): (usize, &&ColumnDiff)| {
            let comparable = column
                .old
                .as_ref()
                .zip(column.new.as_ref())
                .is_none_or(|(old, new)| old.logical.family() == new.logical.family());
            let chart = (comparable && place < MOST_CHARTS).then(|| Chart::of(column, chart::BINS)).flatten();
            let chart = chart.map(|chart| chart::draw(&chart, &column.name)).unwrap_or_default();
            format!("<article><h3>{}</h3><p>{}</p>{chart}</article>\n", escape(&column.name), escape(&column.facts()))
        };
        let mut content = String::new();
        if !changed.is_empty() {
            let cards: String = changed.iter().enumerate().map(card).collect();
            let legend = if cards.contains("<svg") {
                r#"<p class="legend"><span class="old">old</span> <span class="new">new</span></p>"#
            } else {
                ""
            };
            let _ = write!(content, r#"{legend}<div class="cards">{cards}</div>"#);
        }
        if let rest @ 1.. = self.columns.len() - changed.len() {
            let unchanged = self.columns.iter().filter(|column| column.status == Status::Unchanged);
            let rows = unchanged.map(|column| {
                vec![
                    column.name.clone(),
                    column.types(),
                    column.nulls().unwrap_or_default(),
                    column.distinct().unwrap_or_default(),
                ]
            });
            let table = table("Unchanged columns", &["Column", "Type", "Nulls", "Distinct"], rows);
            let _ = write!(
                content,
                "<details><summary>Nothing was found in {}</summary>{table}</details>",
                counted(rest as u64, "column")
            );
        }
        content
    }
}

fn rows_content(summary: &Summary) -> String {
    let mut content = format!("<p>{}</p>", words::row_counts(summary));
    let examples = summary
        .columns
        .iter()
        .map(|column| vec![column.name.clone(), words::mismatches(column), words::examples(column)]);
    content.push_str(&table("Changed rows", &["Column", "Rows", "Examples"], examples));
    content + &list(&words::unmatched(summary))
}
