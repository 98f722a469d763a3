//! What fingerprints prove about the two versions as wholes. Sameness is claimed only of what was compared.

use super::Context;
use crate::model::{Change, ChangeKind, Fingerprint, Profile, View};

/// Whether both hold the same data, row order and layout aside. `None` where content could not be compared.
pub(crate) fn is_identical(context: &Context<'_>, changes: &[Change]) -> Option<bool> {
    let data_changed = changes.iter().any(|change| change.kind != ChangeKind::LayoutChanged);
    if !data_changed && same_columns(context) != Some(false) {
        return same_rows(context);
    }
    let content_was_read = context.old.detail.row_fingerprint.is_some() && context.new.detail.row_fingerprint.is_some();
    if content_was_read { Some(false) } else { None }
}

/// Whether each paired column holds the same values as before.
pub(super) fn same_columns(context: &Context<'_>) -> Option<bool> {
    let mut all_same = true;
    for pair in &context.pairing.pairs {
        all_same &= pair.same_values()?;
    }
    Some(all_same)
}

/// A row's hash depends on the columns' names, so it proves nothing once they differ.
pub(super) fn same_rows(context: &Context<'_>) -> Option<bool> {
    if !context.pairing.has_same_names() {
        return None;
    }
    let pairs = &context.pairing.pairs;
    let old = row_fingerprint(context.old, pairs.iter().map(|pair| pair.old_view))?;
    let new = row_fingerprint(context.new, pairs.iter().map(|pair| pair.new_view))?;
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
