//! The findings on the schema, for what lies inside lists. A field is named by its path, such as `items[].price`.

use crate::detect::Context;
use crate::detect::signals::{ItemChange, ItemDifference, Retyping};
use crate::model::{Change, ChangeKind, Evidence};
use crate::text::printable;

pub(super) fn changed(context: &Context<'_>) -> Vec<Change> {
    let mut changes = Vec::new();
    for column in &context.columns {
        for item in &column.item_changes {
            // The type of a column names that of its items, but not their fields.
            let is_told = column.retyping != Retyping::None
                && matches!(item.difference, ItemDifference::Retyped { .. })
                && !item.path.contains('.');
            if !is_told {
                changes.push(describe(column.pair.name(), item));
            }
        }
    }
    changes
}

fn describe(column: &str, item: &ItemChange) -> Change {
    use ChangeKind as Kind;
    let (kind, predicate, evidence) = match &item.difference {
        ItemDifference::Removed(logical) => {
            (Kind::ColumnRemoved, "was removed".into(), Evidence::ColumnRemoved { logical: logical.clone() })
        }
        ItemDifference::Added(logical) => (Kind::ColumnAdded, format!("was added ({logical})"), Evidence::None),
        ItemDifference::Retyped { old, new, is_compatible } => (
            if *is_compatible { Kind::TypeChangedCompatible } else { Kind::TypeChangedIncompatible },
            format!("changed type from {old} to {new}"),
            Evidence::Retyped { old: old.clone(), new: new.clone() },
        ),
        ItemDifference::Length { old, new: (least, most) } => {
            let new = if least == most { least.to_string() } else { format!("between {least} and {most}") };
            let predicate = format!("changed the length of its vectors from {old} to {new}");
            (Kind::FormatChanged, predicate, Evidence::TextFormat { old: old.to_string(), new })
        }
    };
    let mut change = Change::of_column(kind, &format!("{column}{}", item.path), printable(&predicate)).with(evidence);
    if !item.path.is_empty() {
        change.also_about.push(column.into());
    }
    change
}
