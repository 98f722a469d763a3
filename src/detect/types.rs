//! Findings on a column's type. Only what both sides can express is compared.

use super::legacy;
use crate::model::value::{Family, LogicalType, Typing};
use crate::model::{Change, ChangeKind, ColumnProfile, Pair, Profile};
use crate::text::{grouped, printable, quoted};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Retyping {
    None,
    Compatible,
    Incompatible,
}

pub(super) fn compare(pair: &Pair<'_>, old: &Profile, new: &Profile) -> Option<Change> {
    let (kind, verb) = match judge(pair, old, new) {
        Retyping::None => return None,
        Retyping::Compatible if pair.old.logical.widens_to(&pair.new.logical) => {
            (ChangeKind::TypeChangedCompatible, "widened")
        }
        Retyping::Compatible => (ChangeKind::TypeChangedCompatible, "changed type"),
        Retyping::Incompatible => (ChangeKind::TypeChangedIncompatible, "changed type"),
    };
    let (before, after) = (pair.old.logical.to_string(), pair.new.logical.to_string());
    let predicate =
        format!("{verb} from {} to {}{}", printable(&before), printable(&after), cause(pair).unwrap_or_default());
    let change = Change::of_column(kind, pair.name(), predicate)
        .with_detail("dtype_old", pair.old.logical.dtype())
        .with_detail("dtype_new", pair.new.logical.dtype());
    Some(change.with_detail("logical_type_old", before).with_detail("logical_type_new", after))
}

pub(super) fn nullability(pair: &Pair<'_>) -> Option<Change> {
    (pair.old.required == Some(true) && pair.new.required == Some(false)).then(|| {
        Change::of_column(ChangeKind::NullabilityRelaxed, pair.name(), "was declared required, and may now be null")
    })
}

fn judge(pair: &Pair<'_>, old_profile: &Profile, new_profile: &Profile) -> Retyping {
    let (old, new) = (pair.old, pair.new);
    let (from, to) = (&old.logical, &new.logical);
    let same_format = old_profile.detail.format == new_profile.detail.format;
    if from == to || *from == LogicalType::Null || *to == LogicalType::Null {
        return Retyping::None;
    }
    if pair.is_legacy() {
        return legacy::retyping(pair);
    }
    let both_declared = old.typing == Typing::Declared && new.typing == Typing::Declared;
    let is_whole = |column: &ColumnProfile| {
        column.numbers.as_ref().and_then(|numbers| numbers.grid.as_ref()).is_none_or(|grid| grid.whole)
    };
    let is_sqlite_flag = |column: &ColumnProfile, profile: &Profile| {
        profile.detail.format == crate::model::Format::Sqlite
            && column.logical.is_integer()
            && column.range.is_some_and(|(least, most)| least >= 0.0 && most <= 1.0)
    };
    // A declared type with no values, or whose values were not read, may hold text of any look.
    let is_opaque_text = |column: &ColumnProfile, other: &ColumnProfile| {
        let unread = column.fingerprint.is_none() && column.untyped.is_none() && column.typing == Typing::Declared;
        let other_cannot_state = other.typing == Typing::Inferred
            || (other.typing == Typing::Tagged && other.logical.family() == Family::Time);
        (unread || column.values() == 0) && column.logical.family() == Family::Text && other_cannot_state
    };
    match (from.family(), to.family()) {
        // Formats differ in their kinds of text: what is a UUID in one is a string in another.
        (Family::Text, Family::Text) if !same_format => Retyping::None,
        _ if both_declared => {
            if from.widens_to(to) {
                Retyping::Compatible
            } else {
                Retyping::Incompatible
            }
        }
        _ if is_opaque_text(old, new) || is_opaque_text(new, old) => Retyping::None,
        (Family::Text, Family::Text) => Retyping::Incompatible,
        (Family::Number, Family::Number) if from.is_integer() == to.is_integer() => Retyping::None,
        (Family::Number, Family::Number) => {
            // Formats differ in whether they write 7 as 7.0.
            if !same_format && is_whole(old) && is_whole(new) { Retyping::None } else { Retyping::Compatible }
        }
        (Family::Time, Family::Time) => {
            let zoned = |logical: &LogicalType| matches!(logical, LogicalType::Timestamp { zone: Some(_) });
            match (from, to) {
                (LogicalType::Timestamp { .. }, LogicalType::Timestamp { .. }) if zoned(from) == zoned(to) => {
                    Retyping::None
                }
                (LogicalType::Timestamp { .. }, LogicalType::Timestamp { .. }) => Retyping::Incompatible,
                // Likewise in whether they write a midnight.
                _ if !same_format && is_whole(old) && is_whole(new) => Retyping::None,
                _ if is_whole(old) && !zoned(from) => Retyping::Compatible,
                _ => Retyping::Incompatible,
            }
        }
        (Family::Bool, Family::Number) if !same_format && is_sqlite_flag(new, new_profile) => Retyping::None,
        (Family::Number, Family::Bool) if !same_format && is_sqlite_flag(old, old_profile) => Retyping::None,
        (Family::Bool, Family::Number) => Retyping::Compatible,
        _ => Retyping::Incompatible,
    }
}

/// The one cell, or the one trait, that accounts for the change.
fn cause(pair: &Pair<'_>) -> Option<String> {
    let (from, to) = (pair.old.logical.family(), pair.new.logical.family());
    let all_digits = |column: &ColumnProfile| {
        column.text.as_ref().is_some_and(|text| text.shapes.top.iter().all(|(shape, _)| shape == "9"))
    };
    if let Some(stray) = pair.new.strays.iter().find(|stray| stray.family == from) {
        return Some(format!(": row {} holds {}", grouped(stray.row), quoted(&stray.text)));
    }
    if pair.old.typing == Typing::Inferred && to == Family::Number && all_digits(pair.old) {
        return Some(": its leading zeros were lost".into());
    }
    let stray = pair.old.strays.iter().find(|stray| stray.family == to)?;
    Some(format!(": it was text because row {} held {}", grouped(stray.row), quoted(&stray.text)))
}
