//! One rule, and when it matches a finding.

use std::fmt;

use super::Condition;
use crate::model::Change;
use crate::text::printable;
use crate::verdict::Severity;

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

    pub fn matches(&self, change: &Change) -> bool {
        if self.condition.kind != change.kind {
            return false;
        }
        let passes_threshold = self.threshold.is_none_or(|threshold| self.measured(change) > Some(threshold));
        let is_in_scope = self.columns.as_ref().is_none_or(|names| names.iter().any(|name| change.is_about(name)));
        passes_threshold && is_in_scope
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
        if let Some(columns) = &self.columns {
            write!(f, " [{}]", printable(&columns.join(", ")))?;
        }
        Ok(())
    }
}
