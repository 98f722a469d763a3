//! The report, and the ways to show it.

mod changelog;
mod chart;
mod columns;
pub(crate) mod html;
mod json;
pub(crate) mod markdown;
mod markup;
mod story;
mod terminal;
pub(crate) mod words;

use std::fmt;
use std::sync::Arc;

use crate::verdict::Version;
pub(crate) use chart::Chart;
pub(crate) use columns::{ColumnDiff, Status};
pub(crate) use json::Classified;
pub(crate) use markdown::escape as escape_markdown;
pub(crate) use markup::escape as escape_markup;
pub(crate) use story::{Standing, Story};
pub(crate) use terminal::{Terminal, style};

use crate::error::{Error, Result};
use crate::execution::rows::RowDiff;
use crate::model::{Change, Pairing, Profile};
use crate::verdict::{Finding, Rules, Severity};

/// The facts that a report is made from.
pub(crate) struct Comparison<'a> {
    pub profiles: [&'a Profile; 2],
    pub pairing: &'a Pairing<'a>,
    pub changes: Vec<Change>,
    pub identical: Option<bool>,
    pub rows: Option<RowDiff>,
    pub notes: Vec<String>,
}

/// What changed between two versions, and the bump that it deserves.
///
/// It displays as the terminal report, 80 columns wide and without colour.
#[derive(Debug, Clone)]
pub struct Report {
    pub(crate) profiles: Arc<[Profile; 2]>,
    pub(crate) columns: Arc<[ColumnDiff]>,
    pub(crate) rules: Rules,
    findings: Vec<Finding>,
    identical: Option<bool>,
    rows: Option<RowDiff>,
    notes: Vec<String>,
    current_version: Version,
    date: String,
}

impl Report {
    pub(crate) fn new(comparison: Comparison<'_>, current_version: Version, rules: Rules) -> Result<Self> {
        if Severity::FALLING.iter().any(|bump| current_version.bumped(Some(*bump)).is_none()) {
            return Err(Error::usage(format_args!("the version {current_version} is too great to raise"))
                .advise("give another with --current-version"));
        }
        Ok(Self {
            profiles: Arc::new(comparison.profiles.map(Profile::clone)),
            columns: columns::list(&comparison).into(),
            findings: comparison.changes.into_iter().map(|change| rules.classify(change)).collect(),
            rules,
            identical: comparison.identical,
            rows: comparison.rows,
            notes: comparison.notes,
            current_version,
            date: crate::text::today(),
        })
    }

    /// The same facts under other rules. Nothing is read again.
    #[must_use]
    pub fn reclassify(&self, rules: &Rules) -> Self {
        let findings = self.findings.iter().map(|finding| rules.classify(finding.change.clone())).collect();
        Self { findings, rules: rules.clone(), ..self.clone() }
    }

    /// The strongest severity among the findings. `None` if the version stays.
    pub fn bump(&self) -> Option<Severity> {
        self.findings.iter().filter_map(Finding::severity).max()
    }

    /// The old version's number.
    pub fn current_version(&self) -> Version {
        self.current_version
    }

    /// The number that the new version deserves.
    pub fn next_version(&self) -> Version {
        self.current_version.bumped(self.bump()).unwrap_or(self.current_version)
    }

    /// Every finding, the ignored and the unclassified too.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// Whether both hold the same data, row order aside. `None` where content could not be compared.
    pub fn identical(&self) -> Option<bool> {
        self.identical
    }

    /// What was assumed, skipped or not checked.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The differing rows, if rows were compared.
    pub fn rows(&self) -> Option<&RowDiff> {
        self.rows.as_ref()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        anstream::adapter::strip_str(&Terminal { width: 80, verbose: false }.render(self)).fmt(f)
    }
}
