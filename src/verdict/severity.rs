//! The three parts of a version, as the weight of a change.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

use crate::error::{Error, Result};
use crate::text::quoted;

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
