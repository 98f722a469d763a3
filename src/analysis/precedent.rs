//! Has the two versions read alike: what was decided about the header, a total or a footer of one is tried on the other.

use super::Subject;
use crate::error::Result;
use crate::model::{Format, Margins, Precedent, Profile};

/// Returns whether `subject` must be profiled again.
pub(super) fn follow(subject: &mut Subject, other: &Profile) -> Result<bool> {
    let Subject::Data { table, .. } = subject else { return Ok(false) };
    // Data that kept its total drops it in its own turn. A stored profile cannot.
    let keeps_total = other.is_stored && other.detail.margins.keeps_total;
    table.follow(&Precedent {
        names: other.column_names().map(String::from).collect(),
        margins: Margins { keeps_total, ..other.detail.margins.clone() },
        keeps_line_ends: other.detail.format != Format::Csv,
    })
}
