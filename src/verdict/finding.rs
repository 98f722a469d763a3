//! A change with its severity.

use super::{Rule, Severity};
use crate::model::{Acceptance, Change};

/// A change, and what the rules make of it.
#[derive(Debug, Clone, PartialEq)]
pub struct Finding {
    pub(crate) change: Change,
    pub(crate) rule: Option<Rule>,
    /// Its own, or that of the finding that it follows from.
    pub(crate) acceptance: Option<Acceptance>,
}

impl Finding {
    /// The fact.
    pub fn change(&self) -> &Change {
        &self.change
    }

    /// A short name for this change of this content, which `datasemver accept` takes.
    pub fn id(&self) -> Option<&str> {
        self.change.id.as_deref()
    }

    /// `None` if it is ignored, or if no rule covers it. An accepted finding is a patch.
    pub fn severity(&self) -> Option<Severity> {
        let by_rule = self.rule.as_ref()?.severity?;
        Some(if self.acceptance.is_some() { Severity::Patch } else { by_rule })
    }

    /// The reason for which it was accepted, or the finding that it follows from was.
    pub fn accepted_because(&self) -> Option<&str> {
        Some(&self.acceptance.as_ref()?.reason)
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
