//! The bump of a whole dataset or sheet that came or went. There is nothing to compare, so no rule applies.

use super::Severity;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Presence {
    Added,
    Removed,
}

impl Presence {
    pub fn bump(self) -> Severity {
        match self {
            Self::Added => Severity::Minor,
            Self::Removed => Severity::Major,
        }
    }
}
