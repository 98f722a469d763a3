//! The one place where findings are reconciled: one cause reads as one finding.
//!
//! An effect keeps its own severity, so ignoring a cause hides nothing that follows from it.

use hashbrown::HashMap;

use crate::model::{Cause, Change, ChangeKind, Evidence};

/// Findings that account for others on their column, the most telling first.
const CAUSES: [ChangeKind; 8] = [
    ChangeKind::ColumnsSwapped,
    ChangeKind::TypeChangedIncompatible,
    ChangeKind::ValuesRescaled,
    ChangeKind::FormatChanged,
    ChangeKind::OutliersIntroduced,
    ChangeKind::UniquenessLost,
    ChangeKind::CategoryBalanceShift,
    ChangeKind::DistributionShift,
];

/// Sets `explained_by` on each effect, and drops `values_changed` where another finding says more.
pub(crate) fn link_causes(mut changes: Vec<Change>) -> Vec<Change> {
    let mut kinds_by_column: HashMap<String, Vec<ChangeKind>> = HashMap::new();
    for change in changes.iter().filter(|change| is_about_content(change)) {
        for column in change.column.iter().chain(&change.also_about) {
            kinds_by_column.entry(column.clone()).or_default().push(change.kind);
        }
    }
    let mut told_columns = hashbrown::HashSet::new();
    for change in changes.iter().filter(|change| says_how_values_differ(change)) {
        told_columns.extend(change.column.iter().chain(&change.also_about).cloned());
    }
    changes.retain(|change| {
        change.kind != ChangeKind::ValuesChanged || !change.column().is_some_and(|column| told_columns.contains(column))
    });

    for change in changes.iter_mut().filter(|change| is_about_content(change)) {
        let Some(kinds) = change.column().and_then(|column| kinds_by_column.get(column)) else { continue };
        if let Some(cause) = CAUSES.into_iter().find(|cause| kinds.contains(cause))
            && explains(cause, change.kind)
        {
            change.explained_by = Some(Cause::Finding(cause));
        }
    }
    changes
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
        ChangeKind::ValuesChanged | ChangeKind::TypeChangedCompatible | ChangeKind::NullabilityRelaxed
    );
    is_about_content(change) && !leaves_values_open && !matches!(change.evidence, Evidence::DateSpelling { .. })
}

fn explains(cause: ChangeKind, effect: ChangeKind) -> bool {
    use ChangeKind as Kind;
    match effect {
        _ if effect == cause => false,
        Kind::CardinalityChanged | Kind::MinorStatChange => true,
        // No change of unit or format makes a null or a repeat.
        Kind::NullsIntroduced | Kind::NullsFixed | Kind::NullabilityRelaxed | Kind::UniquenessLost => {
            cause == Kind::ColumnsSwapped
        }
        _ => matches!(
            cause,
            Kind::ColumnsSwapped | Kind::ValuesRescaled | Kind::FormatChanged | Kind::OutliersIntroduced
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ChangeKind as Kind;

    fn linked(found: &[(Kind, &str)]) -> Vec<(Kind, Option<Cause>)> {
        let changes = found.iter().map(|(kind, column)| Change::of_column(*kind, column, "changed")).collect();
        link_causes(changes).iter().map(|change| (change.kind, change.explained_by)).collect()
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
