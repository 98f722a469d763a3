//! A run over many datasets as text, JSON, Markdown and HTML.

use std::fmt::Write;

use anstyle::Style;
use serde::Serialize;

use super::Skipped;
use super::outcome::{Entry, RunReport, Sidecar, Status};
use crate::execution::rows::{RowDiff, Summary};
use crate::pretty_json::to_json;
use crate::report::style::{BOLD, DIM, ERROR, paint};
use crate::report::{Classified, Terminal, escape_markdown, escape_markup, html, markdown, style};
use crate::text::{counted, printable, quoted};
use crate::{Report, Severity, Version};

const COLUMNS: [&str; 4] = ["Dataset", "Status", "Bump", "Version"];

impl Entry {
    fn is_quiet(&self) -> bool {
        self.status == Status::Unchanged && self.remarks().is_empty()
    }

    fn state(&self) -> String {
        match (self.status, &self.renamed_from) {
            (Status::Added, _) => format!("added, {}", counted(self.added_rows.unwrap_or(0), "row")),
            (Status::Deleted, _) => "deleted".into(),
            (_, Some(old)) => format!("renamed from {}", quoted(old)),
            (Status::Unchanged, _) => "unchanged".into(),
            _ => "modified".into(),
        }
    }

    fn cells(&self) -> [String; 4] {
        let step = if self.next() == self.current {
            self.current.to_string()
        } else {
            format!("{} → {}", self.current, self.next())
        };
        [printable(&self.path).into_owned(), self.state(), self.bump.map_or("none", Severity::name).into(), step]
    }

    /// All that is to be said of it beside its report.
    fn remarks(&self) -> Vec<String> {
        let (declared, next) = (self.declared.unwrap_or_default(), self.next());
        let sidecar = match self.sidecar_state() {
            Sidecar::Stale => {
                Some(format!("its sidecar is stale: it still says {declared}; --write-version records {next}"))
            }
            Sidecar::TooLow => {
                Some(format!("its sidecar says {declared}, which is too low; --write-version records {next}"))
            }
            Sidecar::Absent if self.status == Status::Renamed && self.current != Version::default() => {
                Some(format!("its sidecar did not move with it; --write-version records {next}"))
            }
            Sidecar::Current if self.bump == Some(Severity::Major) => {
                Some(format!("its sidecar declares the break, as {declared}"))
            }
            _ => None,
        };
        let problems = self.contract.iter().flat_map(|checks| checks.problems());
        problems.chain(sidecar).chain(self.notes.iter().cloned()).collect()
    }
}

impl Skipped {
    fn sentence(&self) -> String {
        printable(&format!("{}: {}", self.path, self.reason)).into_owned()
    }
}

impl RunReport {
    fn verdict(&self) -> String {
        let bump = self.bump().map_or("NO BUMP".into(), |bump| bump.name().to_uppercase());
        match (self.failure(), self.bump()) {
            (Some(_), None) => "INCOMPLETE".into(),
            (Some(_), Some(_)) => format!("INCOMPLETE, at least {bump}"),
            (None, _) => bump,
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
        entries.sort_by_key(|entry| (std::cmp::Reverse(entry.bump), entry.is_quiet()));
        entries
    }

    /// Titles, each with its lines. None is empty.
    fn lists(&self) -> Vec<(&str, Vec<String>)> {
        let skipped =
            |error| self.skipped.iter().filter(|skipped| skipped.error == error).map(Skipped::sentence).collect();
        let written = self.version_files.iter().map(|file| printable(file).into_owned()).collect();
        let lists = [
            ("Could not be compared", skipped(true)),
            ("Skipped", skipped(false)),
            ("Versions written", written),
            ("Notes", self.notes.clone()),
        ];
        lists.into_iter().filter(|(_, lines)| !lines.is_empty()).collect()
    }

    pub fn to_text(&self, terminal: Terminal) -> String {
        let (mut page, verdict) = (terminal.page(), self.verdict());
        let colour = if self.failure().is_some() { ERROR } else { style::of_severity(self.bump()) };
        page.hanging(&format!("{}  ", paint(colour, &verdict)), verdict.len() + 2, &self.scope(), BOLD);
        for entry in self.ranked().into_iter().filter(|entry| terminal.verbose || !entry.is_quiet()) {
            let [path, state, bump, step] = entry.cells();
            page.line("");
            page.hanging(
                &paint(style::of_severity(entry.bump), format_args!("{bump:7}")),
                7,
                &format!("{path}  {step}"),
                BOLD,
            );
            page.paragraph(
                7,
                &entry.report.as_ref().map_or(state.clone(), |report| format!("{state}; {}", report.size())),
                DIM,
            );
            entry.report.iter().for_each(|report| report.write_digest(&mut page));
            let notes = entry.report.iter().flat_map(Report::notes);
            entry.remarks().iter().chain(notes).for_each(|remark| page.hanging("  - ", 4, remark, Style::new()));
        }
        for (title, lines) in self.lists() {
            page.heading(title, BOLD);
            lines.iter().for_each(|line| page.hanging("  - ", 4, line, Style::new()));
        }
        page.into_text()
    }

    /// What matters most comes first, so that a comment may be cut short at any line.
    pub fn to_markdown(&self) -> String {
        let mut page = format!("## datasemver: {}\n\nCompared {}.\n", self.verdict(), escape_markdown(&self.scope()));
        let bullets =
            |lines: &[String]| lines.iter().map(|line| format!("- {}\n", escape_markdown(line))).collect::<String>();
        for (title, lines) in self.lists() {
            let _ = write!(page, "\n**{title}**\n\n{}", bullets(&lines));
        }
        let entries: Vec<_> = self.ranked().into_iter().filter(|entry| !entry.is_quiet()).collect();
        if !entries.is_empty() {
            page.push('\n');
            markdown::table_head(&mut page, &COLUMNS);
            entries
                .iter()
                .for_each(|entry| markdown::table_row(&mut page, &entry.cells().each_ref().map(String::as_str)));
        }
        for entry in entries {
            let (remarks, details) =
                (bullets(&entry.remarks()), entry.report.as_ref().map(|report| report.markdown_details(4)));
            if !remarks.is_empty() || details.as_ref().is_some_and(|details| !details.is_empty()) {
                let gap = if remarks.is_empty() { "" } else { "\n" };
                let _ = write!(
                    page,
                    "\n### {}\n{gap}{remarks}{}",
                    escape_markdown(&entry.path),
                    details.unwrap_or_default()
                );
            }
        }
        page
    }

    pub fn to_html(&self) -> String {
        let gravity = if self.failure().is_some() { Some(Severity::Major) } else { self.bump() };
        let mut body = html::banner(gravity, &self.verdict(), &self.scope());
        for (title, lines) in self.lists() {
            let _ = write!(body, "<section><h2>{title}</h2>{}</section>", html::list(&lines));
        }
        let entries = self.ranked();
        body.push_str(&html::table(
            "Datasets",
            COLUMNS,
            &entries.iter().map(|entry| entry.cells()).collect::<Vec<_>>(),
        ));
        for entry in entries.into_iter().filter(|entry| !entry.is_quiet()) {
            let [path, _, bump, _] = entry.cells().map(|cell| escape_markup(&cell));
            let report = entry.report.as_ref().map(Report::html_details).unwrap_or_default();
            let remarks = html::list(&entry.remarks());
            if !report.is_empty() || !remarks.is_empty() {
                let _ = write!(
                    body,
                    r#"<details class="dataset" open><summary><span class="badge {bump}">{bump}</span> {path}</summary>{remarks}{report}</details>"#
                );
            }
        }
        html::page(&format!("{} {}", self.verdict(), self.scope()), &body)
    }

    pub fn to_json(&self) -> String {
        #[derive(Serialize)]
        struct Document<'a, C> {
            rev: &'a str,
            to_rev: &'a str,
            bump: Option<Severity>,
            datasets: Vec<Dataset<'a, C>>,
            skipped: &'a [Skipped],
            version_files: &'a [String],
            notes: &'a [String],
        }
        #[derive(Serialize)]
        struct Dataset<'a, C> {
            path: &'a str,
            name: Option<&'a str>,
            status: Status,
            renamed_from: Option<&'a str>,
            current_version: Version,
            next_version: Version,
            declared_version: Option<Version>,
            sidecar: Sidecar,
            bump: Option<Severity>,
            identical: Option<bool>,
            changes: Vec<Classified<'a>>,
            rows: Option<&'a Summary>,
            contract: Option<C>,
            notes: Vec<&'a String>,
        }
        let datasets = self.entries.iter().map(|entry| Dataset {
            path: &entry.path,
            name: entry.name.as_deref(),
            status: entry.status,
            renamed_from: entry.renamed_from.as_deref(),
            current_version: entry.current,
            next_version: entry.next(),
            declared_version: entry.declared,
            sidecar: entry.sidecar_state(),
            bump: entry.bump,
            identical: entry.report.as_ref().and_then(Report::identical),
            changes: entry.report.iter().flat_map(Report::classified).collect(),
            rows: entry.report.as_ref().and_then(Report::rows).map(RowDiff::summary),
            contract: entry.contract.as_ref().map(|checks| checks.document()),
            notes: entry.notes.iter().chain(entry.report.iter().flat_map(Report::notes)).collect(),
        });
        to_json(&Document {
            rev: &self.from,
            to_rev: &self.to,
            bump: self.bump(),
            datasets: datasets.collect(),
            skipped: &self.skipped,
            version_files: &self.version_files,
            notes: &self.notes,
        })
    }
}
