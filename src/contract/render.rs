//! A checklist as text, JSON, Markdown and JUnit.

use std::fmt::Write;

use anstyle::Style;
use serde::Serialize;

use super::checklist::{Check, Checklist, Standing};
use crate::pretty_json::to_json;
use crate::report::style::{BOLD, DIM, paint};
use crate::report::{Terminal, escape_markdown, escape_markup, style};
use crate::text::{counted, grouped, printable, quoted};
use crate::verdict::Severity;

const STANDINGS: [(Standing, &str, &str); 4] = [
    (Standing::Failed, "Failed", "failed"),
    (Standing::Alert, "Alerts", "alerted"),
    (Standing::NotChecked, "Not checked", "not checked"),
    (Standing::Passed, "Passed", "passed"),
];

fn colour(standing: Standing) -> Style {
    match standing {
        Standing::Failed => style::of_severity(Some(Severity::Major)),
        Standing::Alert => style::of_severity(Some(Severity::Minor)),
        Standing::NotChecked => BOLD,
        Standing::Passed => style::of_severity(None),
    }
}

impl Check {
    fn name(&self) -> String {
        self.column.as_ref().map_or(self.check.into(), |column| format!("{} ({})", printable(column), self.check))
    }

    fn examples(&self) -> Option<String> {
        let examples = self.examples.iter().map(|example| {
            let value = example.value.as_deref().map_or("null".into(), quoted);
            example.row.map_or(value.clone(), |row| format!("{value} in row {}", grouped(row)))
        });
        (!self.examples.is_empty()).then(|| format!("such as {}", examples.collect::<Vec<_>>().join(", ")))
    }

    fn story(&self) -> String {
        self.examples().map_or(self.message.clone(), |examples| format!("{}; {examples}", self.message))
    }
}

impl Checklist {
    fn verdict(&self) -> (&'static str, Standing) {
        match self.with(Standing::Alert).next() {
            _ if !self.passes() => ("FAIL", Standing::Failed),
            Some(_) => ("ALERT", Standing::Alert),
            None => ("PASS", Standing::Passed),
        }
    }

    fn subject(&self) -> String {
        let source = self.source.as_ref().map(|source| format!(" against {}", printable(source)));
        let rows = self.rows.map(|rows| format!(", {}", counted(rows, "row")));
        format!("{}{}{}", self.title, source.unwrap_or_default(), rows.unwrap_or_default())
    }

    fn tally(&self) -> String {
        let counts = STANDINGS.iter().map(|(standing, _, word)| (self.with(*standing).count(), word));
        counts
            .filter(|(count, _)| *count > 0)
            .map(|(count, word)| format!("{count} {word}"))
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// The checks that are worth a line, under their headings.
    fn groups(&self, all: bool) -> impl Iterator<Item = (Standing, &str, Vec<&Check>)> {
        let groups = STANDINGS
            .into_iter()
            .map(|(standing, title, _)| (standing, title, self.with(standing).collect::<Vec<_>>()));
        groups.filter(move |(standing, _, checks)| !checks.is_empty() && (all || *standing != Standing::Passed))
    }

    pub fn to_text(&self, terminal: Terminal) -> String {
        let (mut page, (verdict, standing)) = (terminal.page(), self.verdict());
        page.hanging(&format!("{}  ", paint(colour(standing), verdict)), verdict.len() + 2, &self.subject(), BOLD);
        page.paragraph(0, &self.tally(), DIM);
        for (standing, title, checks) in self.groups(terminal.verbose) {
            page.heading(title, colour(standing));
            for check in checks {
                let line = format!("{}: {}", check.name(), check.message);
                page.hanging(&format!("  {} ", paint(colour(standing), "•")), 4, &line, Style::new());
                check.examples().iter().for_each(|examples| page.paragraph(4, examples, DIM));
            }
        }
        page.notes(&self.notes);
        page.into_text()
    }

    pub fn to_json(&self) -> String {
        to_json(&self.document())
    }

    /// With the verdict first.
    pub fn document(&self) -> impl Serialize {
        #[derive(Serialize)]
        struct Document<'a> {
            passes: bool,
            #[serde(flatten)]
            list: &'a Checklist,
        }
        Document { passes: self.passes(), list: self }
    }

    /// What is not in order, a sentence each.
    pub fn problems(&self) -> Vec<String> {
        let groups =
            self.groups(false).flat_map(|(_, title, checks)| checks.into_iter().map(move |check| (title, check)));
        groups
            .map(|(title, check)| {
                format!("contract, {}: {}: {}", title.trim_end_matches('s').to_lowercase(), check.name(), check.story())
            })
            .collect()
    }

    pub fn to_markdown(&self) -> String {
        let mut page = format!("## {}: {}\n\n{}.\n", self.verdict().0, escape_markdown(&self.subject()), self.tally());
        for (_, title, checks) in self.groups(false) {
            let _ = write!(page, "\n### {title}\n\n");
            page.extend(checks.iter().map(|check| {
                format!("- **{}**: {}\n", escape_markdown(&check.name()), escape_markdown(&check.story()))
            }));
        }
        if !self.notes.is_empty() {
            page.push_str("\n### Notes\n\n");
            page.extend(self.notes.iter().map(|note| format!("- {}\n", escape_markdown(note))));
        }
        page
    }

    /// An alert is a test that passes and has something to say, since it fails no build.
    pub fn to_junit(&self) -> String {
        let suite = escape_markup(&self.title);
        let counts = format!(
            r#"tests="{}" failures="{}" errors="0" skipped="{}""#,
            self.checks.len(),
            self.with(Standing::Failed).count(),
            self.not_checked()
        );
        let mut xml = format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n  <testsuite name=\"{suite}\" {counts}>\n"
        );
        for check in &self.checks {
            let story = escape_markup(&check.story());
            let body = match self.standing(check) {
                Standing::Failed => format!(r#"<failure type="{}" message="{story}"/>"#, check.check),
                Standing::Alert => format!("<system-out>alert: {story}</system-out>"),
                Standing::NotChecked => format!(r#"<skipped message="{story}"/>"#),
                Standing::Passed => String::new(),
            };
            let _ = writeln!(
                xml,
                r#"    <testcase classname="{suite}" name="{}">{body}</testcase>"#,
                escape_markup(&check.name())
            );
        }
        xml + "  </testsuite>\n</testsuites>\n"
    }
}
