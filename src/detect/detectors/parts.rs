//! `column_removed`, from some parts of a dataset. It reads as null there, and among many parts that is only a few nulls.

use crate::detect::context::{Column, Context};
use crate::model::{Change, ChangeKind, Edition, Evidence};
use crate::text::{counted, printable};

pub(super) fn lack_a_column(context: &Context<'_>, column: &Column<'_>) -> Option<Change> {
    let pair = &column.pair;
    let partial = context.new.detail.partial_columns.iter().find(|partial| partial.name == pair.name())?;
    let lacking_before = context.old.detail.partial_columns.iter().find(|partial| partial.name == pair.old.name);
    // A profile of the first edition does not say which parts had it.
    let is_known = context.old.edition() >= Edition::SECOND;
    if !is_known || lacking_before.is_some() || pair.new.nulls <= pair.old.nulls {
        return None;
    }
    let (parts, first) = (counted(partial.lacking_parts, "part"), printable(&partial.first_lacking_part));
    let predicate = format!("was removed from {parts}, such as {first}");
    let change = Change::of_column(ChangeKind::ColumnRemoved, pair.name(), predicate);
    Some(change.with(Evidence::ColumnRemoved { logical: pair.old.logical.clone() }))
}
