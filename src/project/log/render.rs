//! A log as text, Markdown, JSON and a changelog.

use std::fmt::Write;

use anstyle::Style;
use serde_json::json;

use super::entry::{Entry, Log, Status};
use crate::pretty_json::to_json;
use crate::report::style::{BOLD, DIM, WARNING, fit, of_severity, paint};
use crate::report::{Terminal, changelog, escape_markdown};
use crate::text::{counted, grouped, printable, string_literal};

const LEAST_SUMMARY_WIDTH: usize = 20;
const COUNTED_LEGEND: &str = "* counted on from the last version, since none was recorded";

impl Entry {
    pub(super) fn short_commit(&self) -> String {
        self.commit.as_ref().map_or("working".into(), |id| format!("{id:.7}"))
    }

    pub(super) fn verdict(&self) -> &'static str {
        match (self.status, self.bump) {
            (_, Some(bump)) => bump.name(),
            (Status::First, _) => "first",
            (Status::Unreadable | Status::NotCompared, _) => "error",
            (Status::Compared | Status::Deleted, None) => "none",
        }
    }

    pub(super) fn has_failed(&self) -> bool {
        matches!(self.status, Status::Unreadable | Status::NotCompared)
    }

    /// What the summary leaves out, and should not be overlooked.
    pub(super) fn warnings(&self) -> Vec<String> {
        let too_low =
            self.deserved.map(|deserved| format!("the recorded version is too low: the change deserved {deserved}"));
        too_low.into_iter().chain(self.notes.iter().map(|note| printable(note).into_owned())).collect()
    }

    pub(super) fn sentence(&self) -> String {
        let lead = if self.commit.is_none() { "Not committed. " } else { "" };
        format!("{lead}{}", self.summary)
    }
}

impl Log {
    /// Counted numbers are marked only beside recorded ones.
    fn is_marked(&self, entry: &Entry) -> bool {
        !entry.recorded && entry.version.is_some() && self.entries.iter().any(|other| other.recorded)
    }

    pub(super) fn number(&self, entry: &Entry) -> String {
        let mark = if self.is_marked(entry) { "*" } else { "" };
        entry.version.map_or("-".into(), |version| format!("{version}{mark}"))
    }

    fn count(&self, test: impl Fn(&Entry) -> bool) -> u64 {
        self.entries.iter().filter(|entry| test(entry)).count() as u64
    }

    /// The versions that the gate could judge.
    fn judged(&self) -> u64 {
        self.count(|entry| matches!(entry.status, Status::Compared | Status::Deleted))
    }

    pub(super) fn conclusion(&self) -> String {
        if self.entries.is_empty() {
            return "No version is in this range.".into();
        }
        let mut text = match self.judged() {
            0 => "There is no change for a gate to judge.".into(),
            judged => {
                let refused = grouped(self.count(|entry| entry.refused));
                format!("--fail-on {} would have refused {refused} of {}.", self.gate, counted(judged, "change"))
            }
        };
        let failed = self.count(Entry::has_failed);
        if failed > 0 {
            let _ = write!(text, " It would have stopped with an error at {}.", counted(failed, "version"));
        }
        text
    }

    /// A section of `datasemver.toml`. `dataset` is its name there, if it has one.
    fn settings(&self, dataset: Option<&str>) -> Option<String> {
        if self.advice.key.is_none() && self.advice.update.is_none() {
            return None;
        }
        let name = dataset.map_or_else(|| crate::Source::new(&self.name).dataset_name(), String::from);
        let is_bare = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        let mut text = format!("[datasets.{}]\n", if is_bare { name } else { string_literal(&name) });
        // The path of a table in a bucket starts at a target.
        if dataset.is_none() && !crate::source::is_remote(&self.name) {
            let _ = writeln!(text, "path = {}", string_literal(self.path_in_settings.as_ref().unwrap_or(&self.name)));
        }
        if let Some(key) = &self.advice.key {
            let _ = writeln!(
                text,
                "key = [{}]",
                key.iter().map(|name| string_literal(name)).collect::<Vec<_>>().join(", ")
            );
        }
        if let Some(update) = self.advice.update {
            let _ = writeln!(text, "update = \"{update}\"");
        }
        Some(text)
    }

    /// Each version has one line, which is cut to the width only `on_screen`. Under `verbose` it is wrapped.
    pub fn to_text(&self, dataset: Option<&str>, terminal: Terminal, on_screen: bool) -> String {
        let mut page = terminal.page();
        let numbers: Vec<String> = self.entries.iter().map(|entry| self.number(entry)).collect();
        let width = numbers.iter().map(String::len).max().unwrap_or(0);
        for (entry, number) in self.entries.iter().zip(&numbers) {
            let colour = if entry.has_failed() { WARNING } else { of_severity(entry.bump) };
            let cells = [
                (DIM, format!("{:7}", entry.short_commit())),
                (Style::new(), entry.date.clone()),
                (colour, format!("{:5}", entry.verdict())),
                (BOLD, format!("{number:width$}")),
            ];
            let indent = cells.iter().map(|(_, cell)| cell.len() + 2).sum();
            let lead: String = cells.iter().map(|(style, cell)| paint(*style, cell) + "  ").collect();
            let sentence = entry.sentence();
            if terminal.verbose || (on_screen && entry.has_failed()) {
                page.hanging(&lead, indent, &sentence, Style::new());
            } else if on_screen {
                let room = terminal.width.saturating_sub(indent).max(LEAST_SUMMARY_WIDTH);
                page.line(&(lead + &fit(&sentence, room)));
            } else {
                page.line(&(lead + &sentence));
            }
            for warning in entry.warnings() {
                page.paragraph(indent, &warning, WARNING);
            }
        }
        if self.entries.iter().any(|entry| self.is_marked(entry)) {
            page.paragraph(0, COUNTED_LEGEND, DIM);
        }
        page.notes(&self.notes.iter().map(|note| printable(note).into_owned()).collect::<Vec<_>>());
        page.heading(&self.conclusion(), BOLD);
        if let Some(settings) = self.settings(dataset) {
            page.heading("The history suggests, for datasemver.toml:", BOLD);
            for line in settings.lines() {
                page.line(&format!("  {}", printable(line)));
            }
        }
        page.into_text()
    }

    pub fn to_markdown(&self, dataset: Option<&str>) -> String {
        let mut text = format!("## The history of {}\n\n", escape_markdown(&self.name));
        text.push_str("| Commit | Date | Bump | Version | What happened |\n| --- | --- | --- | --- | --- |\n");
        for entry in &self.entries {
            let told = [vec![entry.sentence()], entry.warnings()].concat().join("; ");
            let [number, told] = [self.number(entry), told].map(|cell| escape_markdown(&cell));
            let _ = writeln!(
                text,
                "| {} | {} | {} | {number} | {told} |",
                entry.short_commit(),
                entry.date,
                entry.verdict()
            );
        }
        if self.entries.iter().any(|entry| self.is_marked(entry)) {
            let _ = writeln!(text, "\n{}", escape_markdown(COUNTED_LEGEND));
        }
        for note in &self.notes {
            let _ = writeln!(text, "\nNote: {}.", escape_markdown(note));
        }
        let _ = writeln!(text, "\n{}", escape_markdown(&self.conclusion()));
        if let Some(settings) = self.settings(dataset) {
            // Indented, since a name could close a fence.
            text.push_str("\nThe history suggests, for `datasemver.toml`:\n\n");
            text.extend(settings.lines().map(|line| format!("    {line}\n")));
        }
        text
    }

    pub fn to_json(&self) -> String {
        to_json(&json!({
            "dataset": self.name,
            "versions": self.entries,
            "gate": {
                "fail_on": self.gate.to_string(),
                "changes": self.judged(),
                "refused": self.count(|entry| entry.refused),
                "errors": self.count(Entry::has_failed),
            },
            "suggested": self.advice,
            "notes": self.notes,
        }))
    }

    /// An entry for each version that has a number of its own. Where a later one has a recorded number, a counted one
    /// was never given out, and its changes are told under that release.
    pub fn to_changelog(&self) -> String {
        let mut text = String::from("# Changelog\n");
        let mut is_within_release = false;
        for entry in &self.entries {
            let has_own_number = entry.bump.is_some() || entry.recorded || entry.status == Status::First;
            let Some(version) = entry.version.filter(|_| has_own_number) else { continue };
            text.push('\n');
            is_within_release |= entry.recorded;
            match entry.commit {
                Some(_) if is_within_release && !entry.recorded => {
                    let _ = writeln!(text, "Before that, on {}:", entry.date);
                }
                Some(_) => text.push_str(&changelog::heading(version, &entry.date, None)),
                None => text.push_str("## [Unreleased]\n"),
            }
            match &entry.changes {
                Some(changes) => text.push_str(changes),
                None => text.push_str(&format!("\n{}.\n", escape_markdown(&entry.summary))),
            }
        }
        text
    }

    /// What a changelog has no place for.
    pub fn caveats(&self) -> Vec<String> {
        let failed = self.entries.iter().filter(|entry| entry.has_failed());
        let failures = failed.map(|entry| format!("{}: {}", entry.short_commit(), entry.summary));
        failures.chain(self.notes.iter().map(|note| printable(note).into_owned())).collect()
    }
}
