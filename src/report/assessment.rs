//! The part of a report that does not depend on what was compared: the findings, and the version
//! that they lead to. The next version always exists, since one that cannot be raised is refused here.

use super::headline;
use super::story::{self, Story};
use crate::error::{Error, Result};
use crate::model::Update;
use crate::verdict::{Finding, Severity, Version};

#[derive(Debug, Clone)]
pub(super) struct Assessment {
    pub findings: Vec<Finding>,
    /// `None` where content could not be compared.
    pub identical: Option<bool>,
    /// `None` where the data is identical, or its content was not compared.
    pub update: Option<Update>,
    /// What was set aside in reading, and differs or was not compared.
    pub unlike_asides: Option<String>,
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
            identical,
            update: None,
            unlike_asides: None,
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

    pub fn stories(&self) -> Vec<Story<'_>> {
        story::fold(&self.findings)
    }

    /// What happened to the rows, if that is known.
    pub fn headline(&self) -> Option<String> {
        match (self.update.as_ref().map(headline::sentence), &self.unlike_asides) {
            (Some(rows), Some(asides)) => Some(format!("{rows}; {asides}")),
            // Each such clause begins with "the".
            (None, Some(asides)) => Some(format!("T{}", &asides[1..])),
            (rows, None) => rows,
        }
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
        } else if self.findings.is_empty() {
            "no change was found"
        } else {
            "no rule counts what was found"
        };
        format!("stays {}: {reason}", self.current_version)
    }
}
