//! A run, or a log, as a list to choose from.

use super::run_report::{Entry, RunReport};
use crate::report::{Report, Standing};
use crate::text::counted;
use crate::verdict::Severity;

pub(crate) struct Listing<T> {
    pub title: String,
    /// What the entries come to.
    pub conclusion: String,
    pub entries: Vec<Listed<T>>,
}

pub(crate) struct Listed<T> {
    pub bump: Option<Severity>,
    /// The bump's name, or why it has none.
    pub verdict: &'static str,
    pub has_failed: bool,
    pub name: String,
    pub step: String,
    pub summary: String,
    /// Findings, and notes, which have no standing.
    pub details: Vec<(Option<Standing>, String)>,
    /// What it takes to compare it again. `None` unless it has two versions that can be read.
    pub subject: Option<T>,
}

impl RunReport {
    /// The gravest first. Each subject is the path of a dataset of the batch.
    pub fn to_listing(&self) -> Listing<String> {
        let mut entries: Vec<_> = self.entries.iter().map(Entry::listed).collect();
        for contract in &self.contracts {
            let details = contract.refusal.iter().chain(&contract.changes).map(|text| (None, text.clone())).collect();
            let summary = format!("The contract of {} changed", contract.dataset);
            entries.push(Listed { details, ..Listed::new(&contract.path, contract.bump, summary) });
        }
        for skipped in &self.skipped {
            let verdict = if skipped.error { "error" } else { "skipped" };
            entries.push(Listed {
                verdict,
                has_failed: skipped.error,
                ..Listed::new(&skipped.path, None, skipped.reason.clone())
            });
        }
        entries.sort_by_key(|entry| std::cmp::Reverse((entry.has_failed, entry.bump)));
        let bump = self.bump().map_or("none needs a bump".into(), |bump| format!("the greatest bump is {bump}"));
        let compared = format!("{} compared, and {bump}", counted(self.entries.len() as u64, "dataset"));
        let conclusion = [compared].into_iter().chain(self.notes.iter().cloned()).collect::<Vec<_>>().join("; ");
        Listing { title: format!("{} → {}", self.from, self.to), conclusion, entries }
    }
}

impl<T> Listing<T> {
    pub fn map<U>(self, convert: impl Fn(T) -> U) -> Listing<U> {
        let entries = self.entries.into_iter().map(
            |Listed { bump, verdict, has_failed, name, step, summary, details, subject }| Listed {
                bump,
                verdict,
                has_failed,
                name,
                step,
                summary,
                details,
                subject: subject.map(&convert),
            },
        );
        Listing { title: self.title, conclusion: self.conclusion, entries: entries.collect() }
    }
}

impl<T> Listed<T> {
    pub(super) fn new(name: &str, bump: Option<Severity>, summary: String) -> Self {
        let verdict = bump.map_or("none", Severity::name);
        Self {
            bump,
            verdict,
            has_failed: false,
            name: name.into(),
            step: String::new(),
            summary,
            details: Vec::new(),
            subject: None,
        }
    }
}

impl Entry {
    fn listed(&self) -> Listed<String> {
        let findings = self.report.iter().flat_map(Report::counted_findings);
        let mut details: Vec<_> = findings.map(|(standing, text)| (Some(standing), text)).collect();
        details.extend(self.remarks().into_iter().map(|remark| (None, remark)));
        let summary = self.report.as_ref().map_or_else(|| self.state(), Report::summary);
        let subject = self.report.is_some().then(|| self.path.clone());
        Listed { step: self.version_step(), details, subject, ..Listed::new(&self.path, self.bump, summary) }
    }
}
