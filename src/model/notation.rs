//! What a column of text writes beside its numbers. The statistics are of the numbers alone, so a change
//! of this would go unseen in them.

use serde::{Deserialize, Serialize};

use super::Fingerprint;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Notation {
    /// The sign or unit that every number has, such as `$`, `%` or `kg`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    /// Of the numbers that have a flag, such as `12.5 p`, with their flags.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flags: Option<Fingerprint>,
    /// They are codes such as `250.1` and `250.10`, and were kept as text.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub are_codes: bool,
}

impl Notation {
    pub fn is_plain(&self) -> bool {
        *self == Self::default()
    }
}
