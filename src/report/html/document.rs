//! Lays a report out as HTML: the verdict, then a section for each part that has something to say.

use std::fmt::Write;

use super::chart;
use super::elements::{banner, headline, list, page, section, table};
use crate::execution::rows::Summary;
use crate::report::chart::Chart;
use crate::report::columns::ColumnDiff;
use crate::report::contents::Contents;
use crate::report::listing::{self, Line, by_standing};
use crate::report::markup::escape;
use crate::report::{changelog, words};

/// Further changed columns are listed without a chart.
const MOST_CHARTS: usize = 200;
const LEGEND: &str = r#"<p class="legend"><span class="old">old</span> <span class="new">new</span></p>"#;

pub(in crate::report) fn render(contents: &Contents<'_>) -> String {
    let title = format!("{}: {}", contents.assessment.verdict(), contents.source_step());
    page(&title, &body(contents))
}

pub(in crate::report) fn body(contents: &Contents<'_>) -> String {
    let assessment = contents.assessment;
    let verdict = banner(assessment.bump(), &assessment.verdict(), &assessment.version_step());
    let consumers = section("Consumers", &list(&assessment.consumer_lines()));
    verdict + &headline(assessment.headline()) + &consumers + &details(contents)
}

/// All that follows the verdict and the headline.
pub(in crate::report) fn details(contents: &Contents<'_>) -> String {
    let assessment = contents.assessment;
    let sources = escape(&contents.source_step());
    let facts = escape(&contents.facts());
    let mut html = format!(r#"<p class="facts">{sources}, on {}<br>{facts}</p>"#, assessment.date);
    html += &section("Findings", &findings(contents));
    html += &section("Columns", &(changed_columns(contents) + &other_columns(contents)));
    if let Some(summary) = contents.rows {
        html += &section(&words::row_heading(summary), &rows(summary));
    }
    html += &section("Notes", &list(&assessment.notes));
    if let Some(entry) = changelog::entry(assessment) {
        // Line by line, since escaping would spell out the line ends.
        let lines: Vec<_> = entry.lines().map(escape).collect();
        html += &section("Changelog entry", &format!("<pre>{}</pre>", lines.join("\n")));
    }
    html
}

/// A page has no `--verbose`, so the full list is there to be opened.
fn findings(contents: &Contents<'_>) -> String {
    let lines = contents.lines();
    let every_line = listing::of_report(contents.assessment, true);
    let mut html = finding_lists(&lines);
    if every_line.len() > lines.len() {
        let _ = write!(html, "<details><summary>Every finding</summary>{}</details>", finding_lists(&every_line));
    }
    html
}

fn finding_lists(lines: &[Line<'_>]) -> String {
    let mut html = String::new();
    for (standing, lines) in by_standing(lines) {
        let title = standing.title();
        let class = title.to_lowercase();
        let _ = write!(html, r#"<h3 class="{class}">{title}</h3><ul class="findings {class}">"#);
        for line in lines {
            let description = escape(&line.text());
            let _ = writeln!(html, "<li><span>{description}</span> <code>{}</code></li>", escape(&line.tag()));
        }
        html.push_str("</ul>");
    }
    html
}

fn changed_columns(contents: &Contents<'_>) -> String {
    let mut cards = String::new();
    let mut legend = "";
    for (place, column) in contents.ranked_columns().into_iter().enumerate() {
        let chart = if place < MOST_CHARTS { column_chart(column) } else { None };
        if chart.is_some() {
            legend = LEGEND;
        }
        let name = escape(&column.name);
        let facts = escape(&column.facts());
        let _ = writeln!(cards, "<article><h3>{name}</h3><p>{facts}</p>{}</article>", chart.unwrap_or_default());
    }
    if cards.is_empty() {
        return cards;
    }
    format!(r#"{legend}<div class="cards">{cards}</div>"#)
}

fn column_chart(column: &ColumnDiff) -> Option<String> {
    if column.changed_family() {
        return None;
    }
    Some(chart::draw(&Chart::of(column, chart::BINS)?, &column.name))
}

fn other_columns(contents: &Contents<'_>) -> String {
    let (_, others) = contents.split_columns();
    let mut rows = Vec::new();
    for column in &others {
        let nulls = column.nulls().unwrap_or_default();
        let distinct = column.distinct().unwrap_or_default();
        rows.push([column.name.clone(), column.state(), column.types(), nulls, distinct]);
    }
    if rows.is_empty() {
        return String::new();
    }
    let summary = words::other_columns(&others, "column");
    let table = table("Other columns", ["Column", "Status", "Type", "Nulls", "Distinct"], &rows);
    format!("<details><summary>{summary}</summary>{table}</details>")
}

fn rows(summary: &Summary) -> String {
    let mut differing = Vec::new();
    for column in &summary.columns {
        differing.push([column.name.clone(), words::mismatches(column), words::examples(column).join("; ")]);
    }
    let mut html = format!("<p>{}</p>", words::row_counts(summary));
    html += &list(&summary.segments.iter().map(words::segment).collect::<Vec<_>>());
    html += &table("Changed rows", ["Column", "Rows", "Examples"], &differing);
    html + &list(&words::unmatched(summary))
}
