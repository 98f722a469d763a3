//! Whether a column's type changed. Only what both formats can express is compared.

use super::legacy;
use crate::model::value::{Family, LogicalType, Typing};
use crate::model::{ColumnProfile, Format, Pair};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::detect) enum Retyping {
    None,
    Compatible,
    Incompatible,
}

impl Retyping {
    pub fn of(pair: &Pair<'_>, old_format: Format, new_format: Format) -> Self {
        let (old, new) = (pair.old, pair.new);
        if old.logical == new.logical || old.family() == Family::Null || new.family() == Family::Null {
            return Self::None;
        }
        if pair.is_legacy() {
            return Self::of_legacy(pair);
        }
        let formats_differ = old_format != new_format;
        let families = (old.family(), new.family());
        // Formats differ in their kinds of text: what is a UUID in one is a string in another.
        if formats_differ && families == (Family::Text, Family::Text) {
            return Self::None;
        }
        if old.typing == Typing::Declared && new.typing == Typing::Declared {
            return if old.logical.widens_to(&new.logical) { Self::Compatible } else { Self::Incompatible };
        }
        if is_opaque_text(old, new) || is_opaque_text(new, old) {
            return Self::None;
        }
        // They also differ in whether they write 7 as 7.0, and whether they write a midnight.
        let only_notation_differs = formats_differ && old.is_whole() && new.is_whole();
        match families {
            (Family::Number, Family::Number) if old.logical.is_integer() == new.logical.is_integer() => Self::None,
            (Family::Number, Family::Number) if only_notation_differs => Self::None,
            (Family::Number, Family::Number) => Self::Compatible,
            (Family::Time, Family::Time) => Self::of_times(old, new, only_notation_differs),
            (Family::Bool, Family::Number) if formats_differ && is_sqlite_flag(new, new_format) => Self::None,
            (Family::Number, Family::Bool) if formats_differ && is_sqlite_flag(old, old_format) => Self::None,
            (Family::Bool, Family::Number) => Self::Compatible,
            _ => Self::Incompatible,
        }
    }

    fn of_times(old: &ColumnProfile, new: &ColumnProfile, only_notation_differs: bool) -> Self {
        let is_zoned = |column: &ColumnProfile| matches!(column.logical, LogicalType::Timestamp { zone: Some(_) });
        if old.logical != LogicalType::Date && new.logical != LogicalType::Date {
            if is_zoned(old) == is_zoned(new) { Self::None } else { Self::Incompatible }
        } else if only_notation_differs {
            Self::None
        } else if old.is_whole() && !is_zoned(old) {
            Self::Compatible
        } else {
            Self::Incompatible
        }
    }

    fn of_legacy(pair: &Pair<'_>) -> Self {
        if legacy::could_be_one_type(pair) {
            return Self::None;
        }
        match (pair.old.family(), pair.new.family()) {
            (Family::Number | Family::Bool, Family::Number) => Self::Compatible,
            _ => Self::Incompatible,
        }
    }
}

/// SQLite has no booleans, and stores them as 0 and 1.
fn is_sqlite_flag(column: &ColumnProfile, format: Format) -> bool {
    let is_zero_or_one = column.range.is_some_and(|(least, most)| least >= 0.0 && most <= 1.0);
    format == Format::Sqlite && column.logical.is_integer() && is_zero_or_one
}

/// Declared text with no values, or whose values were not read, may hold text of any look.
fn is_opaque_text(column: &ColumnProfile, other: &ColumnProfile) -> bool {
    let is_unread = column.any_fingerprint().is_none() && column.untyped.is_none() && column.typing == Typing::Declared;
    let other_cannot_state_text =
        other.typing == Typing::Inferred || (other.typing == Typing::Tagged && other.family() == Family::Time);
    column.family() == Family::Text && (is_unread || column.values() == 0) && other_cannot_state_text
}
