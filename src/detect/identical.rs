//! What fingerprints prove about the two versions as wholes. Sameness is claimed only of what was compared.

use super::Context;
use crate::model::{Change, ChangeKind, Fingerprint, Pairing, Profile, View};

/// Whether both hold the same data, row order and layout aside. `None` where content could not be compared.
pub(crate) fn is_identical(context: &Context<'_>, changes: &[Change]) -> Option<bool> {
    let data_changed = changes.iter().any(|change| change.kind != ChangeKind::LayoutChanged);
    if !data_changed && same_columns(context) != Some(false) {
        let by_fingerprints = rows_are_the_same([context.old, context.new], context.pairing);
        return if by_fingerprints.is_none() && every_row_was_kept(context) { Some(true) } else { by_fingerprints };
    }
    let content_was_read = context.old.detail.row_fingerprint.is_some() && context.new.detail.row_fingerprint.is_some();
    if content_was_read { Some(false) } else { None }
}

/// Whether aligning proved the rows equal. That counts where a mix of views leaves no fingerprint to compare.
fn every_row_was_kept(context: &Context<'_>) -> bool {
    let Some(alignment) = context.alignment else { return false };
    let counts = alignment.counts;
    let has_both_sides = !context.old.is_stored && !context.new.is_stored;
    let is_unchanged = counts.added + counts.removed == 0 && counts.revised == Some(0);
    has_both_sides && !context.skips_columns && counts.kept == context.new.rows && is_unchanged
}

/// Whether each paired column holds the same values as before.
pub(super) fn same_columns(context: &Context<'_>) -> Option<bool> {
    let mut all_same = true;
    for pair in &context.pairing.pairs {
        all_same &= pair.same_values()?;
    }
    Some(all_same)
}

/// The paired columns that hold the same values as before, and in the same rows as far as rows were aligned.
pub(crate) fn proven_unchanged(context: &Context<'_>) -> Vec<String> {
    let all_rows_were_kept =
        context.alignment.is_some_and(|alignment| alignment.counts.added + alignment.counts.removed == 0);
    let mut names = Vec::new();
    for column in &context.columns {
        let mismatches =
            column.aligned.filter(|aligned| aligned.kept.is_some()).map(|aligned| aligned.tally.mismatches);
        let is_proven = match mismatches {
            Some(0) => all_rows_were_kept || column.pair.same_values() == Some(true),
            Some(_) => false,
            None => column.pair.same_values() == Some(true),
        };
        if is_proven {
            names.push(column.pair.name().to_owned());
        }
    }
    names
}

/// A row's hash depends on the columns' names, so it proves nothing once they differ.
pub(crate) fn rows_are_the_same([old, new]: [&Profile; 2], pairing: &Pairing<'_>) -> Option<bool> {
    if !pairing.has_same_names() || old.detail.row_scheme != new.detail.row_scheme {
        return None;
    }
    let old = row_fingerprint(old, pairing.pairs.iter().map(|pair| pair.old_view))?;
    let new = row_fingerprint(new, pairing.pairs.iter().map(|pair| pair.new_view))?;
    Some(old == new)
}

/// A profile has one for its stated views and one for its untyped views, but none for a mix.
fn row_fingerprint(profile: &Profile, views: impl Iterator<Item = View>) -> Option<Fingerprint> {
    let chosen: Vec<View> = views.filter(|view| profile.columns[view.column].untyped.is_some()).collect();
    if chosen.iter().all(|view| !view.untyped) {
        profile.detail.row_fingerprint
    } else if chosen.iter().all(|view| view.untyped) {
        profile.detail.untyped_row_fingerprint
    } else {
        None
    }
}
