//! The one place where findings are reconciled: one cause reads as one finding.
//!
//! An effect keeps its own severity, so ignoring a cause hides nothing that follows from it.

use hashbrown::{HashMap, HashSet};

use crate::model::{Cause, Change, ChangeKind, Evidence};

/// Findings that account for others on their column, the most telling first.
const CAUSES: [ChangeKind; 15] = [
    ChangeKind::ColumnsSwapped,
    ChangeKind::ColumnEmptied,
    ChangeKind::TypeChangedIncompatible,
    ChangeKind::ValuesRescaled,
    ChangeKind::LabelsRecoded,
    ChangeKind::AddedRowsDiffer,
    ChangeKind::FormatChanged,
    ChangeKind::HistoryLost,
    ChangeKind::SeriesLost,
    ChangeKind::ValuesMisjoined,
    ChangeKind::OutliersIntroduced,
    ChangeKind::UniquenessLost,
    ChangeKind::PrecisionLost,
    ChangeKind::CategoryBalanceShift,
    ChangeKind::DistributionShift,
];

/// Sets `explained_by` on each effect, and drops `values_changed` where another finding says more.
///
/// `is_routine` says whether the update accounts for a finding.
pub(crate) fn link_causes(mut changes: Vec<Change>, is_routine: impl Fn(&Change) -> bool) -> Vec<Change> {
    for change in &mut changes {
        if is_routine(change) {
            change.explained_by = Some(Cause::Update);
        }
    }
    drop_what_is_told(&mut changes);

    let mut kinds_by_column: HashMap<String, Vec<ChangeKind>> = HashMap::new();
    for change in changes.iter().filter(|change| is_about_content(change) && change.explained_by.is_none()) {
        for column in change.column.iter().chain(&change.also_about) {
            kinds_by_column.entry(column.clone()).or_default().push(change.kind);
        }
    }
    let has_duplicates = changes.iter().any(|change| change.kind == ChangeKind::RowsDuplicated);
    for change in changes.iter_mut().filter(|change| change.explained_by.is_none()) {
        if has_duplicates && matches!(change.kind, ChangeKind::UniquenessLost | ChangeKind::CardinalityChanged) {
            change.explained_by = Some(Cause::Finding(ChangeKind::RowsDuplicated));
        } else if is_about_content(change)
            && let Some(kinds) = change.column().and_then(|column| kinds_by_column.get(column))
            && let Some(cause) = CAUSES.into_iter().find(|cause| kinds.contains(cause))
            && explains(cause, change.kind)
        {
            change.explained_by = Some(Cause::Finding(cause));
        }
    }
    changes
}

/// What the update accounts for may go uncounted, so it tells nothing here.
fn drop_what_is_told(changes: &mut Vec<Change>) {
    use ChangeKind as Kind;
    let mut told_columns = HashSet::new();
    let mut turnover_is_told = false;
    for change in changes.iter().filter(|change| change.explained_by.is_none()) {
        if says_how_values_differ(change) {
            told_columns.extend(change.column.iter().chain(&change.also_about).cloned());
            turnover_is_told = true;
        }
        // Among whole rows, an edit shows as a row that went and one that came.
        let is_an_edit = change.kind == Kind::ValuesChanged && change.evidence == Evidence::None;
        turnover_is_told |= is_an_edit
            || matches!(
                change.kind,
                Kind::RowCountIncreased | Kind::RowCountDecreased | Kind::RowsReplaced | Kind::WindowMoved
            );
    }
    changes.retain(|change| match (change.kind, change.column()) {
        (Kind::ValuesChanged, Some(column)) => !told_columns.contains(column),
        _ => !(turnover_is_told && matches!(change.evidence, Evidence::Turnover { .. })),
    });
}

/// Whether it is about what one column holds, as against the set of columns or the rows' key.
fn is_about_content(change: &Change) -> bool {
    let is_about_names =
        matches!(change.kind, ChangeKind::ColumnRemoved | ChangeKind::ColumnAdded | ChangeKind::ColumnRenamed);
    change.column.is_some() && !is_about_names
}

fn says_how_values_differ(change: &Change) -> bool {
    let leaves_values_open = matches!(
        change.kind,
        ChangeKind::ValuesChanged
            | ChangeKind::TypeChangedCompatible
            | ChangeKind::NullabilityRelaxed
            | ChangeKind::WindowMoved
    );
    is_about_content(change) && !leaves_values_open && !matches!(change.evidence, Evidence::DateSpelling { .. })
}

fn explains(cause: ChangeKind, effect: ChangeKind) -> bool {
    use ChangeKind as Kind;
    match effect {
        _ if effect == cause => false,
        Kind::CardinalityChanged | Kind::MinorStatChange => true,
        // Rows that went are a matter of their own.
        Kind::WindowMoved | Kind::HistoryLost | Kind::SeriesLost => false,
        Kind::NullsIntroduced => matches!(cause, Kind::ColumnsSwapped | Kind::ColumnEmptied | Kind::AddedRowsDiffer),
        // No change of unit or format makes a null or a repeat.
        Kind::NullsFixed | Kind::NullabilityRelaxed | Kind::UniquenessLost => cause == Kind::ColumnsSwapped,
        _ => !matches!(
            cause,
            Kind::TypeChangedIncompatible | Kind::UniquenessLost | Kind::CategoryBalanceShift | Kind::DistributionShift
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ChangeKind as Kind;

    fn linked(found: &[(Kind, &str)]) -> Vec<(Kind, Option<Cause>)> {
        let changes = found.iter().map(|(kind, column)| Change::of_column(*kind, column, "changed")).collect();
        link_causes(changes, |_| false).iter().map(|change| (change.kind, change.explained_by)).collect()
    }

    #[test]
    fn a_cause_explains_its_own_column_but_not_its_nulls() {
        let found = [
            (Kind::NullsIntroduced, "a"),
            (Kind::ValuesRescaled, "a"),
            (Kind::DistributionShift, "a"),
            (Kind::DistributionShift, "b"),
        ];
        let causes: Vec<_> = linked(&found).into_iter().map(|(_, cause)| cause).collect();
        assert_eq!(causes, [None, None, Some(Cause::Finding(Kind::ValuesRescaled)), None]);
    }

    #[test]
    fn changed_values_are_told_unless_something_says_how() {
        assert_eq!(linked(&[(Kind::NullsFixed, "a"), (Kind::ValuesChanged, "a")]), [(Kind::NullsFixed, None)]);
        assert_eq!(linked(&[(Kind::TypeChangedCompatible, "a"), (Kind::ValuesChanged, "a")]).len(), 2);
    }
}
