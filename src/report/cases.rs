//! A verdict as the test cases that a CI system shows, from which JUnit and GitHub's annotations are written.

use super::consumers;
use crate::text::printable;
use crate::verdict::{Finding, Gate, Impact, Severity};

/// The cases of one dataset or contract.
pub(crate) struct Suite {
    pub name: String,
    /// From the top of its repository.
    pub file: Option<String>,
    pub cases: Vec<Case>,
}

pub(crate) struct Case {
    pub name: String,
    /// The kind of finding or check.
    pub kind: String,
    pub outcome: Outcome,
    /// It may be empty.
    pub message: String,
    pub bump: Option<Severity>,
    /// It says nothing that the other cases do not.
    pub is_summary: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Outcome {
    Passed,
    Failed,
    /// It should have been checked, and could not be.
    Error,
    Skipped,
}

/// What became of one dataset.
pub(crate) struct Judged<'a> {
    pub bump: Option<Severity>,
    /// The rest of what its own case says, such as the step of its version.
    pub remarks: Vec<String>,
    pub findings: &'a [Finding],
    pub consumers: &'a [Impact],
    /// The gate that refuses it, and the findings that this looked at.
    pub refused_by: Option<(Gate, &'a [Finding])>,
}

impl Case {
    pub fn new(name: impl Into<String>, kind: impl Into<String>, outcome: Outcome, message: String) -> Self {
        Self { name: name.into(), kind: kind.into(), outcome, message, bump: None, is_summary: false }
    }

    pub fn not_compared(outcome: Outcome, reason: String) -> Self {
        Self::new("dataset", "not_compared", outcome, reason)
    }

    fn of_finding(finding: &Finding, is_refused: bool) -> Self {
        let change = finding.change();
        let column = change.column().map(|column| format!(" in {}", printable(column))).unwrap_or_default();
        let id = finding.id().map(|id| format!(" [{id}]")).unwrap_or_default();
        let (outcome, standing) = match finding.severity() {
            _ if finding.is_ignored() => (Outcome::Skipped, "ignored"),
            severity => (Outcome::failed_if(is_refused), severity.map_or("unclassified", Severity::name)),
        };
        let accepted = finding.accepted_because().map(|reason| format!(". Accepted: {reason}")).unwrap_or_default();
        let message = format!("{standing}: {}{accepted}", change.description());
        let kind = change.kind().id();
        Self { bump: finding.severity(), ..Self::new(format!("{kind}{column}{id}"), kind, outcome, message) }
    }
}

impl Outcome {
    pub fn failed_if(has_failed: bool) -> Self {
        if has_failed { Self::Failed } else { Self::Passed }
    }
}

impl Judged<'_> {
    /// One for the dataset, and one for each finding.
    pub fn cases(&self) -> Vec<Case> {
        let refused: hashbrown::HashSet<_> = match self.refused_by {
            Some((gate, gated)) => gated.iter().filter(|finding| gate.refuses(finding)).map(Finding::id).collect(),
            None => hashbrown::HashSet::new(),
        };
        let mut cases: Vec<_> =
            self.findings.iter().map(|finding| Case::of_finding(finding, refused.contains(&finding.id()))).collect();

        let mut message = format!("{}: {}", self.bump.map_or("no bump", Severity::name), self.remarks.join("; "));
        if !self.consumers.is_empty() {
            message = format!("{message}. For consumers, {}", consumers::lines(self.consumers).join("; "));
        }
        let outcome = Outcome::failed_if(self.refused_by.is_some());
        let is_summary =
            self.consumers.is_empty() && cases.iter().any(|case| (case.outcome, case.bump) == (outcome, self.bump));
        cases.insert(0, Case { bump: self.bump, is_summary, ..Case::new("dataset", "dataset", outcome, message) });
        cases
    }
}
