//! What a column is for, as far as its name, type and values tell.

use crate::execution::rows::SampleColumn;
use crate::model::value::Family;
use crate::model::{ColumnProfile, is_dense, is_named_like_an_id, period_ordinal};

/// The fittest for a key first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Id,
    Period,
    Label,
    /// Integers that repeat, or that count the rows.
    Code,
    Measure,
}

impl Role {
    pub fn of(profile: &ColumnProfile, sample: &SampleColumn) -> Self {
        let repeats = profile.distinct.is_some_and(|distinct| distinct * 2 <= profile.values());
        if is_named_like_an_id(&profile.name) && profile.family() != Family::Time {
            Self::Id
        } else if holds_periods(sample) {
            Self::Period
        } else if profile.family() != Family::Number {
            Self::Label
        } else if profile.logical.is_integer() && (repeats || is_dense(profile)) {
            Self::Code
        } else {
            Self::Measure
        }
    }
}

/// Whether it has values, and each names a period.
pub(super) fn holds_periods(column: &SampleColumn) -> bool {
    let mut values = column.values.iter().filter(|value| !value.is_null()).peekable();
    values.peek().is_some() && values.all(|value| period_ordinal(column.cell(*value)).is_some())
}
