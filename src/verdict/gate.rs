//! The bump at which a change is refused.

use std::fmt;

use hashbrown::HashSet;

use super::{Finding, Severity};
use crate::model::Cause;
use crate::text::counted;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Gate {
    Patch,
    Minor,
    Major,
    /// Any finding that is not ignored, even one that no rule covers.
    Any,
}

/// What would get a refused change through.
#[derive(Default)]
pub(crate) struct WaysOut {
    /// There is a place for a sidecar that declares its version.
    pub can_declare: bool,
    /// Of the findings to accept.
    pub ids: Vec<String>,
    /// Some of those have no place for an acceptance, unless a file is named.
    pub has_no_folder: bool,
}

impl Gate {
    /// The least bump that is refused. `None` where any finding is enough.
    pub fn least(self) -> Option<Severity> {
        match self {
            Self::Patch => Some(Severity::Patch),
            Self::Minor => Some(Severity::Minor),
            Self::Major => Some(Severity::Major),
            Self::Any => None,
        }
    }

    pub fn is_reached_by(self, bump: Option<Severity>) -> bool {
        bump.is_some() && bump >= self.least()
    }

    pub fn refuses(self, finding: &Finding) -> bool {
        if self == Self::Any { !finding.is_ignored() } else { self.is_reached_by(finding.severity()) }
    }

    /// The ids of the findings that stand in the way, if accepting them would get a change through. A patch may be refused too.
    pub fn acceptable(self, findings: &[Finding]) -> Vec<String> {
        if self.is_reached_by(Some(Severity::Patch)) {
            return Vec::new();
        }
        let grave: Vec<&Finding> = findings.iter().filter(|finding| self.is_reached_by(finding.severity())).collect();
        let causes: HashSet<_> = grave.iter().map(|finding| (finding.change.kind, finding.change.column())).collect();
        let comes_with_its_cause = |finding: &Finding| match finding.change.explained_by {
            Some(Cause::Finding(cause)) => causes.contains(&(cause, finding.change.column())),
            Some(Cause::Update) | None => false,
        };
        grave
            .iter()
            .filter(|finding| !comes_with_its_cause(finding))
            .filter_map(|finding| finding.change.id.clone())
            .collect()
    }

    /// Why these findings do not pass, if they do not.
    pub fn refusal(self, findings: &[Finding]) -> Option<String> {
        let cause = if let Some(least) = self.least() {
            let bump = findings.iter().filter_map(Finding::severity).max()?;
            if bump < least {
                return None;
            }
            format!("the change is {bump}")
        } else {
            let count = findings.iter().filter(|finding| !finding.is_ignored()).count();
            if count == 0 {
                return None;
            }
            counted(count as u64, "finding")
        };
        Some(format!("{cause}, and --fail-on is {self}"))
    }
}

impl fmt::Display for Gate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.least().map_or("any", Severity::name))
    }
}
