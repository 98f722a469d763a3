//! The part of a report that does not depend on what was compared: the findings, and the version
//! that they lead to. The next version always exists, since one that cannot be raised is refused here.

use super::story::{self, Story};
use super::{consumers, headline};
use crate::error::{Error, Result};
use crate::model::{Extent, Update};
use crate::verdict::{Finding, Impact, Severity, Version};

#[derive(Debug, Clone)]
pub(super) struct Assessment {
    pub findings: Vec<Finding>,
    pub consumers: Vec<Impact>,
    /// `None` where content could not be compared.
    pub identical: Option<bool>,
    /// `None` where the data is identical, or its content was not compared.
    pub update: Option<Update>,
    /// What was set aside in reading, and differs or was not compared.
    pub unlike_asides: Option<String>,
    pub extent: Extent,
    pub notes: Vec<String>,
    pub current_version: Version,
    /// The day of the comparison, as `2026-12-20`.
    pub date: String,
}

impl Assessment {
    pub fn new(
        findings: Vec<Finding>,
        identical: Option<bool>,
        notes: Vec<String>,
        current_version: Version,
    ) -> Result<Self> {
        // Every bump must fit, not only this one: other rules may be applied later.
        if Severity::FALLING.iter().any(|bump| current_version.bumped(Some(*bump)).is_none()) {
            return Err(Error::usage(format_args!("the version {current_version} is too great to raise"))
                .advise("give another with --current-version"));
        }
        Ok(Self {
            findings,
            consumers: Vec::new(),
            identical,
            update: None,
            unlike_asides: None,
            extent: Extent::default(),
            notes,
            current_version,
            date: crate::text::today(),
        })
    }

    pub fn bump(&self) -> Option<Severity> {
        self.findings.iter().filter_map(Finding::severity).max()
    }

    pub fn next_version(&self) -> Version {
        self.current_version.bumped(self.bump()).unwrap_or(self.current_version)
    }

    pub fn consumer_lines(&self) -> Vec<String> {
        consumers::lines(&self.consumers)
    }

    pub fn stories(&self) -> Vec<Story<'_>> {
        story::fold(&self.findings)
    }

    /// What happened to the rows, if that is known, and what was left out.
    pub fn headline(&self) -> Option<String> {
        let clauses = [self.update.as_ref().map(headline::sentence), self.unlike_asides.clone(), self.extent.clause()];
        let mut sentence = clauses.into_iter().flatten().collect::<Vec<_>>().join("; ");
        // Each clause begins with a word of our own.
        sentence.get_mut(..1)?.make_ascii_uppercase();
        Some(sentence)
    }

    /// `MAJOR`, or `NO BUMP`.
    pub fn verdict(&self) -> String {
        match self.bump() {
            Some(bump) => bump.name().to_uppercase(),
            None => "NO BUMP".into(),
        }
    }

    /// `1.4.2 → 2.0.0`, or why the version stays.
    pub fn version_step(&self) -> String {
        if self.bump().is_some() {
            return format!("{} → {}", self.current_version, self.next_version());
        }
        let reason = if self.identical == Some(true) {
            "the data is identical"
        } else if self.findings.is_empty() && self.unlike_asides.is_some() {
            "no change was found in the table"
        } else if self.findings.is_empty() && !self.extent.is_whole() {
            "no change was found in the part that was compared"
        } else if self.findings.is_empty() {
            "no change was found"
        } else {
            "no rule counts what was found"
        };
        format!("stays {}: {reason}", self.current_version)
    }
}
