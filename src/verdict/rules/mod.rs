//! Rules give each finding its severity.

mod catalogue;
mod file;

use std::fmt;
use std::path::Path;
use std::str::FromStr;

pub(crate) use catalogue::{Condition, Explanation, explain, reference};
use serde::Serialize;

use crate::error::{Error, Result};
use crate::model::Change;
use crate::text::{printable, quoted};

/// How much a change matters: the part of the version that it raises.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// The data says what it said before, with fewer gaps or less noise.
    Patch,
    /// There is more than there was, and nothing that was there has moved.
    Minor,
    /// Something that consumers depend on is gone, or means something else now.
    Major,
}

impl Severity {
    pub(crate) const FALLING: [Self; 3] = [Self::Major, Self::Minor, Self::Patch];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Patch => "patch",
            Self::Minor => "minor",
            Self::Major => "major",
        }
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Severity {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let known = Self::FALLING.into_iter().find(|severity| name.eq_ignore_ascii_case(severity.name()));
        known.ok_or_else(|| {
            Error::usage(format_args!("unknown severity {}", quoted(name))).advise("choose major, minor or patch")
        })
    }
}

/// One entry of a rules file.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Rule {
    pub condition: Condition,
    pub threshold: Option<f64>,
    /// `None` for every column, and for the dataset as a whole.
    pub columns: Option<Vec<String>>,
    /// `None` under `ignore`.
    pub severity: Option<Severity>,
    /// How many `extends` away it was written.
    pub layer: usize,
}

impl Rule {
    /// The figure that its threshold is compared with.
    pub fn measured(&self, change: &Change) -> Option<f64> {
        change.metric(self.condition.metric?)
    }

    fn matches(&self, change: &Change) -> bool {
        self.condition.kind == change.kind
            && self.threshold.is_none_or(|threshold| self.measured(change).is_some_and(|value| value > threshold))
            && self.columns.as_ref().is_none_or(|columns| columns.iter().any(|column| change.is_about(column)))
    }

    pub fn heading(&self) -> &'static str {
        self.severity.map_or("ignore", Severity::name)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.condition.name)?;
        if let Some(threshold) = self.threshold {
            write!(f, " > {threshold}")?;
        }
        self.columns.as_ref().map_or(Ok(()), |columns| write!(f, " [{}]", printable(&columns.join(", "))))
    }
}

/// A set of rules. The default is the bundled `default`.
#[derive(Debug, Clone, PartialEq)]
pub struct Rules {
    /// The names of the file and of those that it extends.
    pub(crate) layers: Vec<String>,
    /// In the order in which they are tried.
    pub(crate) list: Vec<Rule>,
}

impl Rules {
    /// The names of the bundled rules.
    pub const BUNDLED: &[&str] = &["default", "strict", "lenient"];

    /// Reads a rules file, or, where there is no such file, the bundled rules of that name.
    pub fn load(file_or_name: impl AsRef<Path>) -> Result<Self> {
        file::load(file_or_name.as_ref(), 0)
    }

    /// The bundled rules of this name, whatever files there are.
    pub fn bundled(name: &str) -> Result<Self> {
        file::bundled(name, 0)
    }

    /// Reads the text of a rules file. It may extend bundled rules, but no file.
    pub fn from_yaml(text: &str) -> Result<Self> {
        file::parse("rules", text, None, 0)
    }

    /// The file's path, or the bundled name.
    pub fn name(&self) -> &str {
        self.layers.first().map_or("", String::as_str)
    }

    pub(crate) fn classify(&self, change: Change) -> Finding {
        Finding { rule: self.list.iter().find(|rule| rule.matches(&change)).cloned(), change }
    }
}

impl Default for Rules {
    fn default() -> Self {
        Self::bundled("default").expect("the bundled rules are valid, as a test shows")
    }
}

/// A change, and what the rules make of it.
#[derive(Debug, Clone, PartialEq)]
pub struct Finding {
    pub(crate) change: Change,
    pub(crate) rule: Option<Rule>,
}

impl Finding {
    /// The fact.
    pub fn change(&self) -> &Change {
        &self.change
    }

    /// `None` if it is ignored, or if no rule covers it.
    pub fn severity(&self) -> Option<Severity> {
        self.rule.as_ref()?.severity
    }

    /// The name of the rule that matched.
    pub fn rule(&self) -> Option<&str> {
        Some(self.rule.as_ref()?.condition.name)
    }

    /// Whether a rule under `ignore` matched.
    pub fn is_ignored(&self) -> bool {
        self.rule.as_ref().is_some_and(|rule| rule.severity.is_none())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::ChangeKind;

    fn shift(column: &str, psi: f64) -> Change {
        Change::of_column(ChangeKind::CategoryBalanceShift, column, "moved").with_metric("psi", psi)
    }

    #[test]
    fn bundled_rules_cover_every_finding_but_layout() {
        for name in Rules::BUNDLED {
            let rules = Rules::bundled(name).unwrap();
            for kind in ChangeKind::ALL.iter().filter(|kind| **kind != ChangeKind::LayoutChanged) {
                assert!(
                    rules.classify(Change::of_dataset(*kind, String::new())).severity().is_some(),
                    "{name}: {kind}"
                );
            }
        }
    }

    #[test]
    fn a_threshold_must_be_exceeded() {
        let severity = |psi| Rules::default().classify(shift("a", psi)).severity();
        assert_eq!([severity(0.25), severity(0.251)], [Some(Severity::Minor), Some(Severity::Major)]);
    }

    #[test]
    fn own_rules_come_before_inherited_ones_and_ignore_before_all() {
        let text = "extends: default\npatch:\n  - psi_greater_than: {threshold: 0.1, columns: [a, b]}\nignore:\n  - category_balance_shift: {columns: [b]}";
        let rules = Rules::from_yaml(text).unwrap();
        let severities = ["a", "b", "c"].map(|column| rules.classify(shift(column, 0.9)).severity());
        assert_eq!(severities, [Some(Severity::Patch), None, Some(Severity::Major)]);
    }
}
