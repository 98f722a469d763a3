//! One sentence for several findings. It is safe to print.

use indexmap::IndexSet;

use super::headline::column_list;
use crate::model::{BatchFault, Change, ChangeKind, Evidence};
use crate::text::{brief, counted, percent, printable, quoted, some_of};

/// How many columns a line names where it need not name all.
pub(super) const MOST_NAMED: usize = 5;
const MOST_LABELS: usize = 2;

pub(super) fn can_share_a_line(change: &Change) -> bool {
    change.column.is_some() && plural_predicate(change.kind).is_some()
}

/// `3 columns were removed: 'a', 'b', 'c'`
pub(super) fn sentence(changes: &[&Change], most_named: usize) -> String {
    let [first, others @ ..] = changes else { return String::new() };
    if others.is_empty() {
        return first.description().into();
    }
    let are_alike = changes.iter().all(|change| change.kind == first.kind && change.column.is_some());
    let Some(plural) = plural_predicate(first.kind).filter(|_| are_alike) else { return assorted(changes) };

    let is_about_names = matches!(first.kind, ChangeKind::ColumnAdded | ChangeKind::ColumnRemoved);
    let say_the_same = predicate(first).is_some() && others.iter().all(|other| predicate(other) == predicate(first));
    if say_the_same && !is_about_names {
        let names = some_of(others.iter().map(|change| name(change)), most_named);
        return format!("{}; the same for {names}", first.description());
    }
    let items = some_of(changes.iter().map(|change| item(change)), most_named);
    format!("{} {plural}: {items}", counted(changes.len() as u64, "column"))
}

/// Findings that have nothing in common but that there is no room for them.
fn assorted(changes: &[&Change]) -> String {
    let count = counted(changes.len() as u64, "more change");
    let columns: IndexSet<&str> = changes.iter().filter_map(|change| change.column()).collect();
    if columns.is_empty() {
        return count;
    }
    let all_have_columns = changes.iter().all(|change| change.column.is_some());
    let which = if all_have_columns { "" } else { "some " };
    format!("{count}, {which}in {}", column_list(&Vec::from_iter(columns)))
}

fn name(change: &Change) -> String {
    quoted(change.column().unwrap_or_default())
}

/// What follows "Column 'name'" in its description.
fn predicate(change: &Change) -> Option<&str> {
    change.description().strip_prefix(&format!("Column {} ", name(change)))
}

/// The column's name, with its figures where they are short.
fn item(change: &Change) -> String {
    let figures = match &change.evidence {
        Evidence::Renamed { previous_name } => return format!("{} to {}", quoted(previous_name), name(change)),
        Evidence::Retyped { old, new } => printable(&format!("{old} to {new}")).into_owned(),
        Evidence::NullShare { old, new } => format!("{} to {}", percent(*old), percent(*new)),
        Evidence::Factor(factor) => format!("times {}", brief(*factor)),
        Evidence::LabelsGained(labels) | Evidence::LabelsLost(labels) => {
            some_of(labels.iter().map(|label| quoted(label)), MOST_LABELS)
        }
        Evidence::BadBatch { factor: Some(factor), .. } => format!("times {}", brief(*factor)),
        Evidence::BadBatch { how, .. } => fault(*how).into(),
        _ => return name(change),
    };
    format!("{} ({figures})", name(change))
}

fn fault(how: BatchFault) -> &'static str {
    match how {
        BatchFault::Unit => "another unit",
        BatchFault::Placeholder => "a placeholder",
        BatchFault::Emptied => "empty",
        BatchFault::Respelled => "respelled",
        BatchFault::Format => "another format",
        BatchFault::Swapped => "another column's values",
    }
}

/// Completes "3 columns …". `None` for a kind whose findings each need their own words.
fn plural_predicate(kind: ChangeKind) -> Option<&'static str> {
    use ChangeKind as Kind;
    let predicate = match kind {
        Kind::ColumnRemoved => "were removed",
        Kind::ColumnAdded => "were added",
        Kind::ColumnRenamed => "were renamed",
        Kind::ColumnEmptied => "were emptied",
        Kind::TypeChangedIncompatible | Kind::TypeChangedCompatible => "changed type",
        Kind::NullabilityRelaxed => "may now be null",
        Kind::FormatChanged => "changed format",
        Kind::NullsIntroduced => "have a greater share of nulls",
        Kind::NullsFixed => "have a smaller share of nulls",
        Kind::NewCategoryAdded => "gained values",
        Kind::CategoryRemoved => "lost values",
        Kind::CategoryBalanceShift => "shifted in the balance of their values",
        Kind::DistributionShift => "shifted in distribution",
        Kind::ValuesRescaled => "changed scale or time zone",
        Kind::OutliersIntroduced => "have new outliers",
        Kind::PeriodExtended => "cover a longer time",
        Kind::MinorStatChange => "moved in their mean",
        Kind::CardinalityChanged => "changed in their share of distinct values",
        Kind::UniquenessLost => "are no longer unique",
        Kind::ValuesChanged => "have changed values",
        Kind::AddedRowsDiffer => "look wrong in the added rows",
        Kind::ValuesMisjoined => "have their old values on other rows",
        Kind::LabelsRecoded => "had their labels recoded",
        Kind::PrecisionLost => "lost precision",
        _ => return None,
    };
    Some(predicate)
}
