//! One column in both versions.

use super::value::{Family, Typing};
use super::{Cdf, ColumnProfile, View};

/// A column and its place in its version.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Placed<'a> {
    pub index: usize,
    pub column: &'a ColumnProfile,
}

/// Each side is in the view that the other can be compared with.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pair<'a> {
    pub old: &'a ColumnProfile,
    pub new: &'a ColumnProfile,
    pub old_view: View,
    pub new_view: View,
    /// The user has said that these two are one column, whatever their names.
    pub is_declared: bool,
}

impl<'a> Pair<'a> {
    pub fn new(old: Placed<'a>, new: Placed<'a>) -> Self {
        let old_untyped = untyped_against(old.column, new.column);
        let new_untyped = untyped_against(new.column, old.column);
        Self {
            old: old_untyped.unwrap_or(old.column),
            new: new_untyped.unwrap_or(new.column),
            old_view: View { column: old.index, untyped: old_untyped.is_some() },
            new_view: View { column: new.index, untyped: new_untyped.is_some() },
            is_declared: false,
        }
    }

    /// The new name, under which findings are filed.
    pub fn name(&self) -> &'a str {
        &self.new.name
    }

    pub fn is_renamed(&self) -> bool {
        self.old.name != self.new.name && !self.is_declared
    }

    /// In either version.
    pub fn is_named(&self, name: &str) -> bool {
        self.old.name == name || self.new.name == name
    }

    /// Whether both hold the same values, in any order. `None` where nothing proves it either way.
    pub fn same_values(&self) -> Option<bool> {
        self.old.has_same_values_as(self.new)
    }

    pub fn both_were_read(&self) -> bool {
        self.old.any_fingerprint().is_some() && self.new.any_fingerprint().is_some()
    }

    pub fn same_family(&self) -> bool {
        self.old.family() == self.new.family()
    }

    /// Whether a side comes from a profile written by DataSemver 0.8.2.
    pub fn is_legacy(&self) -> bool {
        self.old.typing == Typing::Legacy || self.new.typing == Typing::Legacy
    }

    /// Whether the profiles show a value that the old version did not have.
    pub fn has_new_values(&self) -> bool {
        let has_new_label = match (&self.old.categories, &self.new.categories) {
            (Some(old), Some(new)) => old.is_complete() && new.top.iter().any(|(label, _)| !old.contains(label)),
            _ => false,
        };
        let has_new_number = match (self.old.grid(), self.new.grid()) {
            (Some(old), Some(new)) => old.is_complete() && new.values.iter().any(|value| !old.values.contains(value)),
            _ => false,
        };
        has_new_label || has_new_number
    }

    /// How alike the values are, from 0 to 1.
    pub fn similarity(&self) -> f64 {
        const UNKNOWN: f64 = 0.5;
        let (old, new) = (self.old, self.new);
        if old.values() == 0 || new.values() == 0 {
            return if old.values() == new.values() { 1.0 } else { UNKNOWN };
        }
        if !self.same_family() {
            return 0.0;
        }
        if let (Some(old), Some(new)) = (Cdf::of(old), Cdf::of(new)) {
            return 1.0 - old.distance(&new);
        }
        if let (Some(old), Some(new)) = (&old.categories, &new.categories) {
            return old.overlap(new);
        }
        if let (Some(old), Some(new)) = (&old.text, &new.text) {
            return old.shapes.overlap(&new.shapes);
        }
        UNKNOWN
    }
}

/// Text that is stated to be text is compared as a CSV would hold it, if the other side cannot
/// state as much. JSON states no dates.
fn untyped_against<'a>(column: &'a ColumnProfile, other: &ColumnProfile) -> Option<&'a ColumnProfile> {
    let untyped = column.untyped.as_deref()?;
    let (family, other_family) = (untyped.family(), other.family());
    let applies = match other.typing {
        Typing::Inferred => family == other_family || family == Family::Null || other_family == Family::Null,
        Typing::Legacy => family == other_family && family != Family::Text,
        // Among its numbers, dates and booleans, an empty text is a gap.
        Typing::Tagged if column.empty_texts > 0 && family == Family::Null => {
            !matches!(other_family, Family::Text | Family::Null)
        }
        Typing::Tagged => family == Family::Time && other_family == Family::Time,
        Typing::Declared => false,
    };
    if applies { Some(untyped) } else { None }
}
