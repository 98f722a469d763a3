//! The gate on one pair of versions, and its verdict as test cases.

use super::console;
use super::exit::Exit;
use super::format::Format;
use crate::error::{Error, Result};
use crate::report::cases::{Case, Judged, Outcome, Suite};
use crate::report::{github, junit};
use crate::source::Companion;
use crate::text::quoted;
use crate::verdict::{Finding, Gate, Impact, WaysOut};
use crate::{Report, Source};

#[derive(Clone, Copy)]
pub(super) struct Gating<'a> {
    pub gate: Option<Gate>,
    /// If set, only what reaches this consumer counts.
    pub consumer: Option<&'a str>,
    /// The sidecar owns up to the bump, and that is allowed.
    pub is_declared: bool,
}

impl Gating<'_> {
    /// The gate, if it refuses, and the findings that it looked at.
    fn refused_by(self, report: &Report) -> Option<(Gate, &[Finding])> {
        let impact = report.consumers().iter().find(|impact| Some(impact.name()) == self.consumer);
        let findings = impact.map_or(report.findings(), Impact::findings);
        let gate = self.gate.filter(|gate| !self.is_declared && gate.refusal(findings).is_some())?;
        Some((gate, findings))
    }

    pub fn refusal(self, report: &Report, new: &Source) -> Option<Exit> {
        let (gate, findings) = self.refused_by(report)?;
        let whom = self.consumer.map(|name| format!("for {}, ", quoted(name))).unwrap_or_default();
        let ways = WaysOut {
            can_declare: new.sidecar_path().is_some() && report.bump().is_some(),
            ids: gate.acceptable(findings),
            has_no_folder: new.companion_path(Companion::Acceptances).is_none(),
        };
        Some(Exit::Gated(whom + &gate.refusal(findings)?, ways))
    }

    pub fn suite(self, report: &Report, new: &Source) -> Suite {
        let judged = Judged {
            bump: report.bump(),
            remarks: vec![report.verdict().1],
            findings: report.findings(),
            consumers: report.consumers(),
            refused_by: self.refused_by(report),
        };
        Suite { name: new.to_string(), file: new.path_in_repository(), cases: judged.cases() }
    }
}

fn suite_of_failure(error: &Error, new: &Source) -> Suite {
    let case = Case::not_compared(Outcome::Error, super::passwords::hide_in(error.with_hint()));
    Suite { name: new.to_string(), file: new.path_in_repository(), cases: vec![case] }
}

/// The formats that a CI system reads tell of a failure too, or it would find no report.
pub(super) fn or_print_failure<T>(outcome: Result<T>, format: Option<Format>, new: &Source) -> Result<T> {
    if let Err(error) = &outcome {
        match format {
            Some(Format::Junit) => console::print_document(&junit::render(&[suite_of_failure(error, new)]))?,
            Some(Format::Github) => console::print_document(&github::render(&[suite_of_failure(error, new)]))?,
            _ => {}
        }
    }
    outcome
}
