//! A run over many datasets as text, Markdown and HTML. The gravest dataset comes first, and an
//! incomplete run says so in its first line.

use std::cmp::Reverse;
use std::fmt::Write;

use anstyle::Style;

use super::batch::ContractChange;
use super::run_report::{Entry, RunReport, Sidecar, Status};
use crate::model::Acceptance;
use crate::report::style::{self, BOLD, DIM, ERROR, paint};
use crate::report::{Page, Report, Terminal, consumers, escape_markdown, escape_markup, html, markdown};
use crate::text::{counted, printable, some_quoted};
use crate::verdict::{Gate, Impact, Severity, Version};

const COLUMNS: [&str; 4] = ["Dataset", "Status", "Bump", "Version"];

impl Entry {
    /// Whether there is nothing to say of it.
    fn is_quiet(&self) -> bool {
        let has_headline =
            self.report.as_ref().is_some_and(|report| report.identical().is_none() && report.headline().is_some());
        self.status == Status::Unchanged && self.remarks().is_empty() && !has_headline
    }

    fn bump_name(&self) -> &'static str {
        self.bump.map_or("none", Severity::name)
    }

    /// Its row under [`COLUMNS`].
    fn cells(&self) -> [String; 4] {
        [printable(&self.path).into_owned(), self.state(), self.bump_name().into(), self.version_step()]
    }

    /// All that is to be said of it beside its report.
    pub(super) fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        if let Some(checks) = &self.contract {
            remarks.extend(checks.problems());
        }
        if let Some(remark) = self.sidecar_remark() {
            remarks.push(remark);
        }
        if let Some(declared) = self.declared.filter(|declared| *declared > self.next())
            && self.current != Version::default()
        {
            remarks.push(format!("its sidecar says {declared}, and the change needs only {}", self.next()));
        }
        remarks.extend_from_slice(&self.notes);
        if let Some(file) = &self.rows_file {
            remarks.push(format!("its differing rows are in {}", printable(file)));
        }
        remarks
    }

    fn acceptance_lines(&self) -> Vec<String> {
        let findings = self.report.as_ref().map(Report::findings).unwrap_or_default();
        let line = |acceptance: &Acceptance| {
            // What the file says of the finding may have been edited.
            let subject = match findings.iter().find(|finding| finding.id() == Some(&acceptance.id)) {
                Some(finding) => finding.change().description(),
                None => "no finding of this change has that id",
            };
            printable(&format!("{} [{}]: {subject}. Reason: {}", self.path, acceptance.id, acceptance.reason))
                .into_owned()
        };
        self.added_acceptances.iter().map(line).collect()
    }

    fn sidecar_remark(&self) -> Option<String> {
        let declared = self.declared.unwrap_or_default();
        let remedy = format!("--write-version records {}", self.next());
        match self.sidecar_state() {
            Sidecar::Stale => Some(format!("its sidecar is stale: it still says {declared}; {remedy}")),
            Sidecar::TooLow => Some(format!("its sidecar says {declared}, which is too low; {remedy}")),
            Sidecar::Absent if self.status == Status::Renamed && self.current != Version::default() => {
                Some(format!("its sidecar did not move with it; {remedy}"))
            }
            Sidecar::Current if self.reaches(Gate::Major) => {
                Some(format!("its sidecar declares the break, as {declared}"))
            }
            Sidecar::Absent | Sidecar::Current => None,
        }
    }

    fn write_text(&self, page: &mut Page, verbose: bool) {
        const INDENT: usize = 7;
        let badge = paint(style::of_severity(self.bump), format_args!("{:INDENT$}", self.bump_name()));
        page.line("");
        page.hanging(&badge, INDENT, &format!("{}  {}", printable(&self.path), self.version_step()), BOLD);
        let mut remarks = self.remarks();
        if let Some(report) = &self.report {
            if let Some(headline) = report.headline() {
                page.paragraph(INDENT, &headline, Style::new());
            }
            page.paragraph(INDENT, &format!("{}; {}", self.state(), report.facts()), DIM);
            report.write_digest(page, verbose);
            remarks.extend_from_slice(report.notes());
        } else {
            page.paragraph(INDENT, &self.state(), DIM);
        }
        for remark in &remarks {
            page.item(remark);
        }
    }

    /// What happened to its rows, and how they were aligned.
    fn opening(&self) -> Option<String> {
        let report = self.report.as_ref()?;
        let headline = report.headline()?;
        match report.alignment() {
            Some(alignment) => Some(format!("{headline}. Rows were {alignment}.")),
            None => Some(format!("{headline}.")),
        }
    }

    fn write_markdown(&self, page: &mut String, verbose: bool) {
        let remarks = self.remarks();
        let details = self.report.as_ref().map(|report| report.markdown_details(4, verbose)).unwrap_or_default();
        let opening = self.opening();
        if opening.is_none() && remarks.is_empty() && details.is_empty() {
            return;
        }
        let _ = write!(page, "\n### {}\n", escape_markdown(&self.path));
        if let Some(opening) = opening {
            let _ = write!(page, "\n{}\n", escape_markdown(&opening));
        }
        if !remarks.is_empty() {
            page.push('\n');
            markdown::bullets(page, &remarks);
        }
        page.push_str(&details);
    }

    fn write_html(&self, body: &mut String) {
        let remarks = html::list(&self.remarks());
        let details = self.report.as_ref().map(Report::html_details).unwrap_or_default();
        if remarks.is_empty() && details.is_empty() {
            return;
        }
        let path = escape_markup(&self.path);
        let bump = self.bump_name();
        let headline = html::headline(self.report.as_ref().and_then(Report::headline));
        let _ = write!(
            body,
            r#"<details class="dataset" open><summary><span class="badge {bump}">{bump}</span> {path}</summary>{headline}{remarks}{details}</details>"#
        );
    }
}

pub(super) fn contract_line(contract: &ContractChange) -> String {
    let mut sentences = contract.changes.clone();
    sentences.extend(contract.refusal.iter().map(|reason| format!("Refused: {reason}")));
    let bump = contract.bump.map_or("no bump", Severity::name);
    printable(&format!("{} ({bump}): {}", contract.path, sentences.join(". "))).into_owned()
}

/// Lines on the run as a whole.
struct List {
    title: &'static str,
    lines: Vec<String>,
}

impl RunReport {
    fn verdict(&self) -> String {
        let bump = self.bump().map(|bump| bump.name().to_uppercase());
        match (self.failure(), bump) {
            (Some(_), None) => "INCOMPLETE".into(),
            (Some(_), Some(bump)) => format!("INCOMPLETE, at least {bump}"),
            (None, None) => "NO BUMP".into(),
            (None, Some(bump)) => bump,
        }
    }

    fn scope(&self) -> String {
        let changed = self.entries.iter().filter(|entry| entry.status != Status::Unchanged).count() as u64;
        let count = match self.entries.len() as u64 {
            0 if self.failure().is_some() => "no dataset was compared".into(),
            0 => "no dataset changed".into(),
            all if all == changed => format!("{} changed", counted(all, "dataset")),
            all => format!("{changed} of {} changed", counted(all, "dataset")),
        };
        printable(&format!("{} → {}: {count}", self.from, self.to)).into_owned()
    }

    /// The gravest first.
    fn ranked(&self) -> Vec<&Entry> {
        let mut entries: Vec<_> = self.entries.iter().collect();
        entries.sort_by_key(|entry| (Reverse(entry.bump), entry.is_quiet()));
        entries
    }

    /// Whom to tell, and of which datasets. The gravest first.
    fn consumer_lines(&self) -> Vec<String> {
        let mut impacts = self.consumers();
        impacts.sort_by_key(|impact| Reverse(impact.bump()));
        let line = |impact: &Impact| {
            let mut parts = Vec::new();
            for bump in Severity::FALLING {
                let has_it = |entry: &&Entry| entry.impact_on(impact.name()).and_then(Impact::bump) == Some(bump);
                let paths: Vec<_> = self.entries.iter().filter(has_it).map(|entry| &entry.path).collect();
                if !paths.is_empty() {
                    parts.push(format!("{bump} in {}", some_quoted(&paths)));
                }
            }
            if parts.is_empty() {
                return consumers::line(impact);
            }
            format!("{}: {}", printable(impact.name()), parts.join("; "))
        };
        impacts.iter().map(line).collect()
    }

    /// None is empty.
    fn lists(&self) -> Vec<List> {
        let mut failed = Vec::new();
        let mut left_out = Vec::new();
        for skipped in &self.skipped {
            let lines = if skipped.error { &mut failed } else { &mut left_out };
            lines.push(printable(&format!("{}: {}", skipped.path, skipped.reason)).into_owned());
        }
        let written = self.version_files.iter().map(|file| printable(file).into_owned()).collect();
        let mut lists = vec![
            List { title: "Could not be compared", lines: failed },
            List { title: "Consumers", lines: self.consumer_lines() },
            List { title: "Acceptances", lines: self.entries.iter().flat_map(Entry::acceptance_lines).collect() },
            List { title: "Contracts", lines: self.contracts.iter().map(contract_line).collect() },
            List { title: "Skipped", lines: left_out },
            List { title: "Versions written", lines: written },
            List { title: "Notes", lines: self.notes.clone() },
        ];
        lists.retain(|list| !list.lines.is_empty());
        lists
    }

    pub fn to_text(&self, terminal: Terminal) -> String {
        let colour = if self.failure().is_some() { ERROR } else { style::of_severity(self.bump()) };
        let mut page = terminal.page();
        page.banner(&self.verdict(), colour, &self.scope());
        for entry in self.ranked() {
            if terminal.verbose || !entry.is_quiet() {
                entry.write_text(&mut page, terminal.verbose);
            }
        }
        for list in self.lists() {
            page.heading(list.title, BOLD);
            for line in &list.lines {
                page.item(line);
            }
        }
        page.into_text()
    }

    /// What matters most comes first, so that a comment may be cut short at any line.
    /// `refusal` is Markdown, and goes under the verdict.
    pub fn to_markdown(&self, refusal: &str, verbose: bool) -> String {
        let mut page = format!("## datasemver: {}\n\nCompared {}.\n", self.verdict(), escape_markdown(&self.scope()));
        page.push_str(refusal);
        for list in self.lists() {
            let _ = write!(page, "\n**{}**\n\n", list.title);
            markdown::bullets(&mut page, &list.lines);
        }
        let mut entries = self.ranked();
        entries.retain(|entry| !entry.is_quiet());
        if !entries.is_empty() {
            page.push('\n');
            markdown::table_head(&mut page, &COLUMNS);
        }
        for entry in &entries {
            markdown::table_row(&mut page, &entry.cells());
        }
        for entry in &entries {
            entry.write_markdown(&mut page, verbose);
        }
        page
    }

    /// The verdict, and what it is about.
    pub fn title(&self) -> String {
        format!("{} {}", self.verdict(), self.scope())
    }

    pub fn to_html(&self) -> String {
        html::page(&self.title(), &self.html_body())
    }

    pub fn html_body(&self) -> String {
        let verdict = self.verdict();
        let scope = self.scope();
        let mut body = match self.failure() {
            Some(_) => html::error_banner(&verdict, &scope),
            None => html::banner(self.bump(), &verdict, &scope),
        };
        for list in self.lists() {
            let _ = write!(body, "<section><h2>{}</h2>{}</section>", list.title, html::list(&list.lines));
        }
        let entries = self.ranked();
        let rows: Vec<_> = entries.iter().map(|entry| entry.cells()).collect();
        body.push_str(&html::table("Datasets", COLUMNS, &rows));
        for entry in entries.into_iter().filter(|entry| !entry.is_quiet()) {
            entry.write_html(&mut body);
        }
        body
    }
}
