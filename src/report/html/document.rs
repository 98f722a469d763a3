//! Lays a report out as HTML: the verdict, then a section for each part that has something to say.

use std::fmt::Write;

use super::data::{self, sentence};
use super::elements::{banner, fold, headline, list, page, section, table};
use super::rows::{self, Rows};
use super::{chart, update};
use crate::execution::rows::RowDiff;
use crate::report::chart::Chart;
use crate::report::columns::ColumnDiff;
use crate::report::contents::Contents;
use crate::report::listing::{self, Line, by_standing};
use crate::report::markup::escape;
use crate::report::{changelog, words};
use crate::verdict::Rules;

/// Further changed columns are listed without a chart.
const MOST_CHARTS: usize = 200;
const MOST_CARDS_UNFOLDED: usize = 12;
const LEGEND: &str = r#"<p class="legend"><span class="old">old</span> <span class="new">new</span></p>"#;

pub(in crate::report) struct Document<'a> {
    pub contents: Contents<'a>,
    pub rules: &'a Rules,
    pub rows: Option<&'a RowDiff>,
}

impl Document<'_> {
    pub fn render(&self) -> String {
        let title = format!("{}: {}", self.contents.assessment.verdict(), self.contents.source_step());
        page(&title, &(self.opening() + &self.details()))
    }

    pub fn dashboard_body(&self) -> String {
        self.opening() + &self.details_with(Rows::Paged)
    }

    /// All that follows the verdict and the headline.
    pub fn details(&self) -> String {
        self.details_with(Rows::Held)
    }

    fn opening(&self) -> String {
        let assessment = self.contents.assessment;
        let verdict = banner(assessment.bump(), &assessment.verdict(), &assessment.version_step());
        let consumers = section("Consumers", &list(&assessment.consumer_lines()));
        verdict + &headline(assessment.headline()) + &consumers
    }

    fn details_with(&self, rows: Rows) -> String {
        let contents = &self.contents;
        let assessment = contents.assessment;
        let [old, new] = contents.sources.map(|source| format!("<bdi>{}</bdi>", escape(source)));
        let facts = sentence(&contents.facts());
        let rules = sentence(&self.rules.layers.join(", extending "));
        let date = &assessment.date;
        let mut html = format!(r#"<p class="facts">{old} → {new}, on {date}<br>{facts}<br>Rules: {rules}</p>"#);
        html.extend(assessment.update.as_ref().map(update::figures));
        html += &section("Findings", &findings(contents));
        if let Some(diff) = self.rows {
            html += &section(&words::row_heading(diff.summary()), &rows::content(diff, contents.columns, rows));
        }
        html += &section("Columns", &(changed_columns(contents) + &other_columns(contents)));
        html += &section("Notes", &list(&assessment.notes));
        if let Some(entry) = changelog::entry(assessment) {
            // Line by line, since escaping would spell out the line ends.
            let lines: Vec<_> = entry.lines().map(sentence).collect();
            html += &section("Changelog entry", &format!("<pre>{}</pre>", lines.join("\n")));
        }
        html
    }
}

/// A page has no `--verbose`, so the full list is there to be opened.
fn findings(contents: &Contents<'_>) -> String {
    let lines = contents.lines();
    let every_line = listing::of_report(contents.assessment, true);
    let mut html = finding_lists(&lines);
    if every_line.len() > lines.len() {
        if lines.is_empty() {
            html.push_str("<p>Nothing beyond the update.</p>");
        }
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
            let description = sentence(&line.text());
            let _ = writeln!(html, "<li><span>{description}</span> <code>{}</code></li>", escape(&line.tag()));
        }
        html.push_str("</ul>");
    }
    html
}

fn changed_columns(contents: &Contents<'_>) -> String {
    let mut cards = Vec::new();
    let mut legend = "";
    for (place, column) in contents.ranked_columns().into_iter().enumerate() {
        let chart = if place < MOST_CHARTS { column_chart(column) } else { None };
        if chart.is_some() {
            legend = LEGEND;
        }
        let name = data::value(Some(&column.name));
        let facts = sentence(&column.facts());
        cards.push(format!("<article><h3>{name}</h3><p>{facts}</p>{}</article>\n", chart.unwrap_or_default()));
    }
    format!("{legend}{}", fold(&cards, MOST_CARDS_UNFOLDED))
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
