//! How a command ends. Scripts tell a refusal from a failure by the exit code, so the two never share one.

use crate::verdict::WaysOut;

pub(super) const SUCCESS: u8 = 0;
pub(super) const REFUSED: u8 = 1;
pub(super) const COULD_NOT_RUN: u8 = 2;

/// How a command that could run has ended.
pub(super) enum Exit {
    Done,
    /// By a gate, for this reason.
    Refused(String),
    /// By `--fail-on`, for this reason.
    Gated(String, WaysOut),
}

impl Exit {
    pub fn unless_refused(refusal: Option<String>) -> Self {
        match refusal {
            Some(reason) => Self::Refused(reason),
            None => Self::Done,
        }
    }
}
