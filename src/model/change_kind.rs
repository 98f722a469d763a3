//! The kinds of finding, and their ids. The ids are promised, and so is their order: add at the end.

use std::fmt;

use serde::{Serialize, Serializer};

macro_rules! change_kinds {
    ($($variant:ident $id:literal,)*) => {
        /// The kinds of finding. `datasemver explain` describes each by its id.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum ChangeKind {
            $(#[doc = concat!("`", $id, "`")] $variant,)*
        }

        impl ChangeKind {
            /// Every kind.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Its name in rules files, in JSON and in the docs.
            pub fn id(self) -> &'static str {
                match self {
                    $(Self::$variant => $id,)*
                }
            }
        }
    };
}

change_kinds! {
    ColumnRemoved "column_removed",
    ColumnAdded "column_added",
    ColumnRenamed "column_renamed",
    ColumnsSwapped "columns_swapped",
    ColumnsReordered "columns_reordered",
    TypeChangedIncompatible "type_changed_incompatible",
    TypeChangedCompatible "type_changed_compatible",
    NullabilityRelaxed "nullability_relaxed",
    FormatChanged "format_changed",
    RowCountIncreased "row_count_increased",
    RowCountDecreased "row_count_decreased",
    NullsIntroduced "nulls_introduced",
    NullsFixed "nulls_fixed",
    NewCategoryAdded "new_category_added",
    CategoryRemoved "category_removed",
    CategoryBalanceShift "category_balance_shift",
    DistributionShift "distribution_shift",
    ValuesRescaled "values_rescaled",
    OutliersIntroduced "outliers_introduced",
    PeriodExtended "period_extended",
    MinorStatChange "minor_stat_change",
    CardinalityChanged "cardinality_changed",
    UniquenessLost "uniqueness_lost",
    ValuesChanged "values_changed",
    RowsModified "rows_modified",
    RowsReplaced "rows_replaced",
    RowsCleaned "rows_cleaned",
    LayoutChanged "layout_changed",
    RequiredColumnAdded "required_column_added",
    GuaranteeWithdrawn "guarantee_withdrawn",
    GuaranteeAdded "guarantee_added",
    AddedRowsDiffer "added_rows_differ",
    RowsDuplicated "rows_duplicated",
    ValuesMisjoined "values_misjoined",
    LabelsRecoded "labels_recoded",
    HistoryLost "history_lost",
    SeriesLost "series_lost",
    ColumnEmptied "column_emptied",
    WindowMoved "window_moved",
    PrecisionLost "precision_lost",
}

impl fmt::Display for ChangeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.id())
    }
}

impl Serialize for ChangeKind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.id())
    }
}
