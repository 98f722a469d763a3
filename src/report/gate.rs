//! The bump at which a change is refused.

use std::fmt;

use super::Report;
use crate::rules::Severity;
use crate::text::counted;

#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Gate {
    Patch,
    Minor,
    Major,
    Any,
}

impl Gate {
    /// `None` where any finding that is not ignored is enough.
    pub fn least(self) -> Option<Severity> {
        match self {
            Self::Patch => Some(Severity::Patch),
            Self::Minor => Some(Severity::Minor),
            Self::Major => Some(Severity::Major),
            Self::Any => None,
        }
    }
}

impl fmt::Display for Gate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.least().map_or("any", Severity::name))
    }
}

impl Report {
    pub(crate) fn refusal(&self, gate: Gate) -> Option<String> {
        let cause = match gate.least() {
            Some(least) => format!("the change is {}", self.bump().filter(|bump| *bump >= least)?),
            None => {
                let count = self.findings.iter().filter(|finding| !finding.is_ignored()).count();
                counted(Some(count as u64).filter(|count| *count > 0)?, "finding")
            }
        };
        Some(format!("{cause}, and --fail-on is {gate}"))
    }
}
