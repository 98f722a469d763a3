//! A change with its severity.

use super::{Rule, Severity};
use crate::model::Change;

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
