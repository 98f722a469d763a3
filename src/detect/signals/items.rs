//! How the inside of a column of lists differs. Only what both versions can show is compared.

use crate::model::thresholds::{LONG_VECTOR, MIN_SAMPLE};
use crate::model::value::LogicalType;
use crate::model::{ItemKind, ItemType, Pair};

pub(in crate::detect) struct ItemChange {
    /// From the column down, such as `[].price`.
    pub path: String,
    pub difference: ItemDifference,
}

pub(in crate::detect) enum ItemDifference {
    Removed(LogicalType),
    Added(LogicalType),
    Retyped {
        old: LogicalType,
        new: LogicalType,
        is_compatible: bool,
    },
    /// Vectors had one length. `new` is their least and greatest now.
    Length {
        old: u64,
        new: (u64, u64),
    },
}

pub(in crate::detect) fn item_changes(pair: &Pair<'_>) -> Vec<ItemChange> {
    let (old, new) = (&pair.old.list, &pair.new.list);
    let mut changes = Vec::new();
    let Some(seen) = old.seen_or_declared().zip(new.seen_or_declared()) else { return changes };
    let (old, new) = old.declared.as_ref().zip(new.declared.as_ref()).unwrap_or(seen);
    compare_types(old, new, "", &mut changes);
    compare_lengths(seen.0, seen.1, "", &mut changes);
    changes
}

fn compare_types(old: &ItemType, new: &ItemType, path: &str, changes: &mut Vec<ItemChange>) {
    if let Some(is_compatible) = retyping(old, new) {
        let difference = ItemDifference::Retyped { old: old.logical(), new: new.logical(), is_compatible };
        changes.push(ItemChange { path: path.into(), difference });
        return;
    }
    if old.kind != new.kind {
        return;
    }
    if let (Some(old), Some(new)) = (&old.item, &new.item) {
        compare_types(old, new, &format!("{path}[]"), changes);
    }
    for (name, field) in &old.fields {
        let path = format!("{path}.{name}");
        match new.fields.get(name) {
            Some(kept) => compare_types(field, kept, &path, changes),
            None => changes.push(ItemChange { path, difference: ItemDifference::Removed(field.logical()) }),
        }
    }
    for (name, field) in new.fields.iter().filter(|(name, _)| !old.fields.contains_key(*name)) {
        changes.push(ItemChange { path: format!("{path}.{name}"), difference: ItemDifference::Added(field.logical()) });
    }
}

/// Whether the new type is compatible. `None` if it is the old one, as far as can be told.
fn retyping(old: &ItemType, new: &ItemType) -> Option<bool> {
    if old.kind == ItemKind::Null || new.kind == ItemKind::Null || (old.kind.is_object() && new.kind.is_object()) {
        return None;
    }
    match (&old.declared, &new.declared) {
        (Some(old), Some(new)) if old != new => Some(old.widens_to(new)),
        _ if old.kind == new.kind => None,
        // Whatever read several kinds reads one.
        _ => Some(old.kind == ItemKind::Mixed),
    }
}

fn compare_lengths(old: &ItemType, new: &ItemType, path: &str, changes: &mut Vec<ItemChange>) {
    if old.is_vector()
        && new.is_vector()
        && let (Some(length), Some(lengths)) = (fixed_length(old), new.lengths)
        && lengths != (length, length)
        // Lists that all held one number so far are no vectors.
        && (length > 1 || fixed_length(new).is_some())
    {
        changes
            .push(ItemChange { path: path.into(), difference: ItemDifference::Length { old: length, new: lengths } });
    }
    if let (Some(old), Some(new)) = (&old.item, &new.item) {
        compare_lengths(old, new, &format!("{path}[]"), changes);
    }
    for (name, field) in &old.fields {
        if let Some(kept) = new.fields.get(name) {
            compare_lengths(field, kept, &format!("{path}.{name}"), changes);
        }
    }
}

/// The one length of its lists, unless they may share it by luck.
fn fixed_length(list: &ItemType) -> Option<u64> {
    let (least, most) = list.lengths?;
    let is_beyond_luck = list.lists.is_none_or(|lists| lists >= MIN_SAMPLE || (lists > 1 && least >= LONG_VECTOR));
    if least == most && is_beyond_luck { Some(least) } else { None }
}
