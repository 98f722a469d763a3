//! A person's word that one finding is harmless.

use serde::{Deserialize, Serialize};

/// Its field names are keys in the acceptance file and in profiles.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Acceptance {
    /// That of the finding.
    pub id: String,
    /// The finding's description, for those who review the acceptance.
    #[serde(default)]
    pub finding: String,
    pub reason: String,
    #[serde(default)]
    pub date: String,
}

/// The hexadecimal digits of a finding's id.
pub(crate) const ID_DIGITS: usize = 8;

pub(crate) fn is_finding_id(text: &str) -> bool {
    text.len() == ID_DIGITS && text.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
}
