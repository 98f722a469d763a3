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
    /// It passes over a finding that chance alone could give.
    pub beyond_chance: bool,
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
        if !self.condition.selector.selects(change) || (self.beyond_chance && change.within_chance) {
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
        if self.beyond_chance {
            f.write_str(" beyond chance")?;
        }
        if let Some(columns) = &self.columns {
            write!(f, " [{}]", printable(&columns.join(", ")))?;
        }
        Ok(())
    }
}
