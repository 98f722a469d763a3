//! `new_category_added`, `category_removed` and `category_balance_shift`.

use crate::detect::context::{Column, Context};
use crate::detect::signals::labels_of;
use crate::model::{Change, ChangeKind, Evidence, LabelCounts};
use crate::text::{percent, quoted, some_quoted};

pub(super) fn gained(_: &Context<'_>, column: &Column<'_>) -> Option<Change> {
    let labels = labels_where(column, |counts| counts.old == 0.0)?;
    let predicate = format!("gained {}", the_values(&labels));
    Some(
        Change::of_column(ChangeKind::NewCategoryAdded, column.pair.name(), predicate)
            .with(Evidence::LabelsGained(labels)),
    )
}

pub(super) fn lost(_: &Context<'_>, column: &Column<'_>) -> Option<Change> {
    let labels = labels_where(column, |counts| counts.new == 0.0)?;
    let predicate = format!("lost {}", the_values(&labels));
    Some(
        Change::of_column(ChangeKind::CategoryRemoved, column.pair.name(), predicate)
            .with(Evidence::LabelsLost(labels)),
    )
}

/// `None` if there are none, or if a side does not list all its labels.
fn labels_where(column: &Column<'_>, test: fn(&LabelCounts<'_>) -> bool) -> Option<Vec<String>> {
    if column.signals.is_identifier || !column.pair.same_family() {
        return None;
    }
    let [old, new] = labels_of(&column.pair)?;
    if !old.is_complete() || !new.is_complete() {
        return None;
    }
    let found = old.beside(&new).into_iter().filter(test).filter_map(|counts| counts.label);
    let labels: Vec<String> = found.map(String::from).collect();
    if labels.is_empty() { None } else { Some(labels) }
}

fn the_values(labels: &[String]) -> String {
    let noun = if labels.len() == 1 { "value" } else { "values" };
    format!("the {noun} {}", some_quoted(labels))
}

pub(super) fn rebalanced(_: &Context<'_>, column: &Column<'_>) -> Option<Change> {
    let shift = column.signals.balance.as_ref()?;
    let subject = shift.label.as_deref().map_or("its rarer values".into(), quoted);
    let (old, new) = (percent(shift.old_share), percent(shift.new_share));
    let predicate = format!("shifted in balance: {subject} went from {old} to {new} (PSI {:.2})", shift.psi);
    let evidence = Evidence::Balance { psi: shift.psi, largest_move: shift.label.clone() };
    Some(Change::of_column(ChangeKind::CategoryBalanceShift, column.pair.name(), predicate).with(evidence))
}
