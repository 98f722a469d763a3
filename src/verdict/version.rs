//! Version numbers, and the sidecar files that record them.

use std::fmt;
use std::str::FromStr;

use serde::{Serialize, Serializer};

use super::Severity;
use crate::error::{Error, Result};
use crate::text::quoted;

/// `MAJOR.MINOR.PATCH`. It parses with or without a leading `v`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    /// Raised by a break.
    pub major: u64,
    /// Raised by an addition.
    pub minor: u64,
    /// Raised by a correction.
    pub patch: u64,
}

impl Version {
    /// That of a first release.
    pub(crate) const FIRST: Self = Self { major: 1, minor: 0, patch: 0 };

    /// `None` if a part would overflow.
    pub(crate) fn bumped(self, bump: Option<Severity>) -> Option<Self> {
        Some(match bump {
            None => self,
            Some(Severity::Patch) => Self { patch: self.patch.checked_add(1)?, ..self },
            Some(Severity::Minor) => Self { minor: self.minor.checked_add(1)?, patch: 0, ..self },
            Some(Severity::Major) => Self { major: self.major.checked_add(1)?, minor: 0, patch: 0 },
        })
    }

    /// `3` and `3.1` are 3.0.0 and 3.1.0.
    pub(crate) fn parse_short(text: &str) -> Option<Self> {
        ["", ".0", ".0.0"].iter().find_map(|rest| format!("{text}{rest}").parse().ok())
    }
}

impl FromStr for Version {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let number = |part: &str| part.parse().ok().filter(|_| !part.starts_with('+'));
        let parts: Option<Vec<u64>> = text.strip_prefix(['v', 'V']).unwrap_or(text).split('.').map(number).collect();
        match parts.as_deref() {
            Some(&[major, minor, patch]) => Ok(Self { major, minor, patch }),
            _ => Err(Error::usage(format_args!("{} is not a version", quoted(text)))
                .advise("write three numbers, such as 1.4.2")),
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major, self.minor, self.patch)
    }
}

impl Serialize for Version {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bump_resets_the_lesser_parts() {
        let version: Version = "v1.4.2\r\n".parse().unwrap();
        assert_eq!(
            Severity::FALLING.map(|bump| version.bumped(Some(bump)).unwrap().to_string()),
            ["2.0.0", "1.5.0", "1.4.3"]
        );
    }

    #[test]
    fn only_three_plain_numbers_are_a_version() {
        assert!(
            ["", "1.2", "1.2.3.4", "1.2.x", "1.+2.3", "-1.2.3", "1.2.3-rc1"]
                .iter()
                .all(|text| text.parse::<Version>().is_err())
        );
    }
}
