//! A release as text and as JSON, whose keys are promised.

use anstyle::Style;
use serde::Serialize;

use super::candidate::{Candidate, Status};
use super::plan::Plan;
use crate::contract::Checklist;
use crate::model::Acceptance;
use crate::pretty_json::to_json;
use crate::report::style::{self, BOLD, DIM, paint};
use crate::report::{Classified, Page, Report, Terminal};
use crate::text::printable;
use crate::verdict::{Severity, Version};

#[derive(Serialize)]
struct Document<'a, D> {
    released: bool,
    refusal: Option<&'a str>,
    bump: Option<Severity>,
    datasets: Vec<D>,
    written: Vec<String>,
    removed: Vec<String>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Dataset<'a, C> {
    path: &'a str,
    name: Option<&'a str>,
    status: Status,
    current_version: Option<Version>,
    next_version: Version,
    bump: Option<Severity>,
    commit: Option<&'a str>,
    changes: Vec<Classified<'a>>,
    acceptances: &'a [Acceptance],
    changelog_entry: Option<String>,
    contract: Option<C>,
    notes: Vec<String>,
}

impl Plan<'_> {
    pub fn to_json(&self, refusal: Option<&str>) -> String {
        let written = self.files.written();
        to_json(&Document {
            released: self.is_carried_out && !written.is_empty(),
            refusal,
            bump: self.candidates.iter().filter_map(Candidate::bump).max(),
            datasets: self.candidates.iter().map(Candidate::document).collect(),
            written,
            removed: self.files.removed(),
            notes: self.notes(),
        })
    }

    pub fn to_text(&self, terminal: Terminal) -> String {
        let mut page = terminal.page();
        for candidate in &self.candidates {
            candidate.write_text(&mut page, terminal.verbose);
            page.line("");
        }
        for note in self.notes() {
            page.hanging("note: ", "note: ".len(), &printable(&note), Style::new());
        }
        let [wrote, removed] = if self.is_carried_out { ["wrote", "removed"] } else { ["would write", "would remove"] };
        let written = self.files.written();
        if written.is_empty() {
            page.line("nothing was written");
        }
        for (verb, files) in [(wrote, written), (removed, self.files.removed())] {
            for file in files {
                page.line(&format!("{verb} {file}"));
            }
        }
        page.into_text()
    }

    fn notes(&self) -> Vec<String> {
        [&self.datasets.notes[..], &self.files.notes].concat()
    }
}

impl Candidate<'_> {
    fn document(&self) -> impl Serialize {
        let last = self.last.as_ref();
        Dataset {
            path: &self.comparison.path,
            name: self.comparison.name.as_deref(),
            status: self.status,
            current_version: last.map(|last| last.version),
            next_version: self.version,
            bump: self.bump(),
            commit: last.and_then(|last| last.commit.as_ref()).map(|commit| commit.id.as_str()),
            changes: self.report().into_iter().flat_map(Report::classified).collect(),
            acceptances: &self.spent,
            changelog_entry: self.changelog_entry(),
            contract: self.comparison.contract.as_ref().map(Checklist::document),
            notes: self.notes(),
        }
    }

    fn write_text(&self, page: &mut Page, verbose: bool) {
        const INDENT: usize = 7;
        let word = if self.status == Status::First { "first" } else { self.bump().map_or("none", Severity::name) };
        let badge = paint(style::of_severity(self.bump()), format_args!("{word:INDENT$}"));
        let step = match (&self.last, self.status) {
            (None, _) => self.version.to_string(),
            (Some(last), Status::Released) => format!("{} → {}", last.version, self.version),
            (Some(_), _) => format!("stays {}", self.version),
        };
        page.hanging(&badge, INDENT, &format!("{}  {step}", printable(&self.comparison.path)), BOLD);
        if let Some(headline) = self.report().and_then(Report::headline) {
            page.paragraph(INDENT, &headline, Style::new());
        }
        let basis = match self.last.as_ref().map(|last| &last.commit) {
            None => self.size(),
            Some(_) if self.status == Status::Unchanged => "unchanged since that release".into(),
            Some(Some(commit)) => format!("compared with commit {:.7}", commit.id),
            Some(None) => "compared with the stored profile".into(),
        };
        page.paragraph(INDENT, &basis, DIM);
        if let Some(report) = self.report() {
            report.write_digest(page, verbose);
        }
        for remark in self.comparison.contract.iter().flat_map(Checklist::problems).chain(self.notes()) {
            page.item(&remark);
        }
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.was_raised_by_hand() {
            notes.push(format!("its sidecar says {}, where {} would do", self.version, self.comparison.next()));
        }
        match self.status {
            Status::First if self.declared.is_some() => {
                notes.push("no commit or profile holds the data of this version, so nothing was compared".into());
            }
            Status::Renewed if self.report().and_then(Report::identical) == Some(false) => {
                notes.push(
                    "the data changed, but no rule counts that: its profile is renewed under the same version".into(),
                );
            }
            Status::Renewed => notes.push("its profile is renewed under the same version".into()),
            _ => {}
        }
        notes.extend_from_slice(&self.comparison.notes);
        notes.extend_from_slice(self.report().map_or(self.profile.notes(), Report::notes));
        notes
    }
}
