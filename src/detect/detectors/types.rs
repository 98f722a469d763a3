//! `type_changed_compatible`, `type_changed_incompatible` and `nullability_relaxed`.

use crate::detect::context::{Column, Context};
use crate::detect::signals::Retyping;
use crate::model::value::{Family, Typing};
use crate::model::{Change, ChangeKind, Evidence, Pair};
use crate::text::{grouped, printable, quoted};

pub(super) fn retyped(_: &Context<'_>, column: &Column<'_>) -> Option<Change> {
    let pair = &column.pair;
    let (old, new) = (pair.old.logical.clone(), pair.new.logical.clone());
    let (kind, verb) = match column.retyping {
        Retyping::None => return None,
        Retyping::Compatible if old.widens_to(&new) => (ChangeKind::TypeChangedCompatible, "widened"),
        Retyping::Compatible => (ChangeKind::TypeChangedCompatible, "changed type"),
        Retyping::Incompatible => (ChangeKind::TypeChangedIncompatible, "changed type"),
    };
    let mut predicate = printable(&format!("{verb} from {old} to {new}")).into_owned();
    if let Some(cause) = cause(pair) {
        predicate = format!("{predicate}: {cause}");
    }
    Some(Change::of_column(kind, pair.name(), predicate).with(Evidence::Retyped { old, new }))
}

/// The one cell, or the one property, that accounts for the change.
fn cause(pair: &Pair<'_>) -> Option<String> {
    let (old, new) = (pair.old, pair.new);
    if let Some(stray) = new.strays.iter().find(|stray| stray.family == old.family()) {
        return Some(format!("row {} holds {}", grouped(stray.row), quoted(&stray.text)));
    }
    // Digits alone are inferred to be text only where some begin with a zero.
    let was_all_digits = old.text.as_ref().is_some_and(|text| text.shapes.top.iter().all(|(shape, _)| shape == "9"));
    if old.typing == Typing::Inferred && new.family() == Family::Number && was_all_digits {
        return Some("its leading zeros were lost".into());
    }
    let stray = old.strays.iter().find(|stray| stray.family == new.family())?;
    Some(format!("it was text because row {} held {}", grouped(stray.row), quoted(&stray.text)))
}

pub(super) fn made_nullable(_: &Context<'_>, column: &Column<'_>) -> Option<Change> {
    let pair = &column.pair;
    if pair.old.required != Some(true) || pair.new.required != Some(false) {
        return None;
    }
    Some(Change::of_column(ChangeKind::NullabilityRelaxed, pair.name(), "was declared required, and may now be null"))
}
