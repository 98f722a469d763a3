//! Each consumer's bump, in words.

use std::cmp::Reverse;

use crate::text::printable;
use crate::verdict::{Impact, Severity};

/// As `mailing: major`.
pub(crate) fn line(impact: &Impact) -> String {
    format!("{}: {}", printable(impact.name()), impact.bump().map_or("no bump", Severity::name))
}

/// The gravest first.
pub(crate) fn lines(impacts: &[Impact]) -> Vec<String> {
    let mut ranked: Vec<_> = impacts.iter().collect();
    ranked.sort_by_key(|impact| Reverse(impact.bump()));
    ranked.into_iter().map(line).collect()
}
