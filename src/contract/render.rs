//! A checklist as text, JSON, Markdown and JUnit. All that came from the data is escaped for its medium.

use std::fmt::Write;

use anstyle::Style;
use serde::Serialize;

use super::checklist::{Check, Checklist, Checklists, Example, Standing};
use crate::execution::rows::Value;
use crate::pretty_json::to_json;
use crate::report::cases::{Case, Outcome, Suite};
use crate::report::style::{self, BOLD, DIM};
use crate::report::{Terminal, escape_markdown, junit, markdown};
use crate::text::{counted, grouped, printable, quoted};
use crate::verdict::Version;

/// The order in which checks are shown.
const STANDINGS: [Standing; 4] = [Standing::Failed, Standing::Alert, Standing::NotChecked, Standing::Passed];

impl Standing {
    fn heading(self) -> &'static str {
        match self {
            Self::Failed => "Failed",
            Self::Alert => "Alerts",
            Self::NotChecked => "Not checked",
            Self::Passed => "Passed",
        }
    }

    /// Completes "3 checks …".
    fn participle(self) -> &'static str {
        match self {
            Self::Failed => "failed",
            Self::Alert => "alerted",
            Self::NotChecked => "not checked",
            Self::Passed => "passed",
        }
    }

    fn colour(self) -> Style {
        match self {
            Self::Failed => style::ERROR,
            Self::Alert => style::WARNING,
            Self::NotChecked => BOLD,
            Self::Passed => style::SUCCESS,
        }
    }
}

impl Example {
    /// As `order_id = 7, region = 'EU'`.
    fn key_in_words(&self) -> Option<String> {
        let mut parts = Vec::new();
        for (name, value) in self.key.as_ref()? {
            let value = match value {
                Value::Null => "null".into(),
                Value::Literal(text) | Value::Time(text) => text.clone(),
                Value::Text(text) => quoted(text),
            };
            parts.push(format!("{} = {value}", printable(name)));
        }
        Some(parts.join(", "))
    }
}

/// The word for the gravest standing among `lists`.
fn verdict(lists: &[Checklist]) -> (&'static str, Standing) {
    if !lists.iter().all(Checklist::passes) {
        ("FAIL", Standing::Failed)
    } else if lists.iter().any(|list| list.with(Standing::Alert).next().is_some()) {
        ("ALERT", Standing::Alert)
    } else {
        ("PASS", Standing::Passed)
    }
}

impl Check {
    fn name(&self) -> String {
        match &self.column {
            Some(column) => format!("{} ({})", printable(column), self.check),
            None => self.check.to_string(),
        }
    }

    fn examples(&self) -> Option<String> {
        if self.examples.is_empty() {
            return None;
        }
        let mut examples = Vec::new();
        for example in &self.examples {
            let value = example.value.as_deref().map_or("null".into(), quoted);
            match example.row {
                // There the value is the key.
                Some(row)
                    if self.check != "primary_key"
                        && let Some(key) = example.key_in_words() =>
                {
                    examples.push(format!("{value} in row {} ({key})", grouped(row)));
                }
                Some(row) => examples.push(format!("{value} in row {}", grouped(row))),
                None => examples.push(value),
            }
        }
        Some(format!("such as {}", examples.join(", ")))
    }

    fn message_with_examples(&self) -> String {
        match self.examples() {
            Some(examples) => format!("{}; {examples}", self.message),
            None => self.message.clone(),
        }
    }
}

impl Checklist {
    fn verdict(&self) -> (&'static str, Standing) {
        verdict(std::slice::from_ref(self))
    }

    fn subject(&self) -> String {
        let mut subject = self.title.clone();
        if let Some(source) = &self.source {
            let _ = write!(subject, " against {}", printable(source));
        }
        if let Some(rows) = self.rows {
            let _ = write!(subject, ", {}", counted(rows, "row"));
        }
        subject
    }

    fn tally(&self) -> String {
        let mut counts = Vec::new();
        for (standing, checks) in self.groups() {
            counts.push(format!("{} {}", checks.len(), standing.participle()));
        }
        counts.join(", ")
    }

    /// The checks by standing. No group is empty.
    fn groups(&self) -> Vec<(Standing, Vec<&Check>)> {
        let mut groups = Vec::new();
        for standing in STANDINGS {
            let checks: Vec<_> = self.with(standing).collect();
            if !checks.is_empty() {
                groups.push((standing, checks));
            }
        }
        groups
    }

    fn groups_that_did_not_pass(&self) -> Vec<(Standing, Vec<&Check>)> {
        self.groups().into_iter().filter(|(standing, _)| *standing != Standing::Passed).collect()
    }

    fn to_text(&self, terminal: Terminal) -> String {
        let (verdict, standing) = self.verdict();
        let mut page = terminal.page();
        page.banner(verdict, standing.colour(), &self.subject());
        page.paragraph(0, &self.tally(), DIM);
        let groups = if terminal.verbose { self.groups() } else { self.groups_that_did_not_pass() };
        for (standing, checks) in groups {
            page.heading(standing.heading(), standing.colour());
            for check in checks {
                page.bullet(standing.colour(), &format!("{}: {}", check.name(), check.message));
                if let Some(examples) = check.examples() {
                    page.paragraph(4, &examples, DIM);
                }
            }
        }
        page.notes(&self.notes);
        page.into_text()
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
        let mut problems = Vec::new();
        for (standing, checks) in self.groups_that_did_not_pass() {
            let label = if standing == Standing::Alert { "alert" } else { standing.participle() };
            for check in checks {
                problems.push(format!("contract, {label}: {}: {}", check.name(), check.message_with_examples()));
            }
        }
        problems
    }

    fn to_markdown(&self) -> String {
        let (verdict, _) = self.verdict();
        let mut page = format!("## {verdict}: {}\n\n{}.\n", escape_markdown(&self.subject()), self.tally());
        for (standing, checks) in self.groups_that_did_not_pass() {
            markdown::heading(&mut page, 3, standing.heading());
            for check in checks {
                let message = escape_markdown(&check.message_with_examples());
                let _ = writeln!(page, "- **{}**: {message}", escape_markdown(&check.name()));
            }
        }
        if !self.notes.is_empty() {
            markdown::heading(&mut page, 3, "Notes");
            markdown::bullets(&mut page, &self.notes);
        }
        page
    }

    /// An alert is a test that passes and has something to say, since it fails no build.
    fn junit_suite(&self) -> Suite {
        let case = |check: &Check| {
            let (kind, message) = (check.check.to_string(), check.message_with_examples());
            let (outcome, kind, message) = match self.standing(check) {
                Standing::Failed => (Outcome::Failed, kind, message),
                Standing::Alert => (Outcome::Passed, kind, format!("alert: {message}")),
                Standing::NotChecked if self.strict => (Outcome::Error, "not_checked".into(), message),
                Standing::NotChecked => (Outcome::Skipped, kind, message),
                Standing::Passed => (Outcome::Passed, kind, String::new()),
            };
            Case::new(check.name(), kind, outcome, message)
        };
        Suite { name: self.title.clone(), file: None, cases: self.checks.iter().map(case).collect() }
    }
}

/// One table is shown by itself. Several follow a line with the verdict on them all.
impl Checklists {
    fn subject(&self) -> String {
        format!("{} against {}, {}", self.title, printable(&self.source), counted(self.tables.len() as u64, "table"))
    }

    pub fn to_text(&self, terminal: Terminal) -> String {
        let mut parts: Vec<_> = self.tables.iter().map(|list| list.to_text(terminal)).collect();
        if self.tables.len() > 1 {
            let (verdict, standing) = verdict(&self.tables);
            let mut page = terminal.page();
            page.banner(verdict, standing.colour(), &self.subject());
            parts.insert(0, page.into_text());
        }
        parts.join("\n")
    }

    pub fn to_markdown(&self) -> String {
        let mut parts: Vec<_> = self.tables.iter().map(Checklist::to_markdown).collect();
        if self.tables.len() > 1 {
            parts.insert(0, format!("# {}: {}\n", verdict(&self.tables).0, escape_markdown(&self.subject())));
        }
        parts.join("\n")
    }

    pub fn to_json(&self) -> String {
        #[derive(Serialize)]
        struct Document<'a, T> {
            passes: bool,
            contract: &'a str,
            version: Version,
            source: &'a str,
            tables: Vec<T>,
        }
        let first = &self.tables[0];
        if self.tables.len() == 1 {
            return to_json(&first.document());
        }
        to_json(&Document {
            passes: self.refusal().is_none(),
            contract: &first.contract,
            version: first.version,
            source: &self.source,
            tables: self.tables.iter().map(Checklist::document).collect(),
        })
    }

    pub fn to_junit(&self) -> String {
        junit::render(&self.tables.iter().map(Checklist::junit_suite).collect::<Vec<_>>())
    }
}
