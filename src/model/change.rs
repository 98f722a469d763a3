//! A finding: one fact about how two versions differ. It has no severity; rules give it one.

use std::fmt;

use indexmap::IndexMap;
use serde::{Serialize, Serializer};
use serde_json::Value;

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

/// One fact about how two versions of a dataset differ.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Change {
    #[serde(rename = "type")]
    pub(crate) kind: ChangeKind,
    pub(crate) column: Option<String>,
    pub(crate) description: String,
    pub(crate) metrics: IndexMap<&'static str, f64>,
    pub(crate) details: IndexMap<&'static str, Value>,
    /// The finding on the same column that this one follows from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) explained_by: Option<ChangeKind>,
    /// The other columns that it is about: a former name, the partner of a swap.
    #[serde(skip)]
    pub(crate) also_about: Vec<String>,
}

impl Change {
    pub(crate) fn of_dataset(kind: ChangeKind, description: String) -> Self {
        Self {
            kind,
            column: None,
            description,
            metrics: IndexMap::new(),
            details: IndexMap::new(),
            explained_by: None,
            also_about: Vec::new(),
        }
    }

    /// `predicate` completes "Column 'name' …".
    pub(crate) fn of_column(kind: ChangeKind, column: &str, predicate: impl fmt::Display) -> Self {
        Self {
            column: Some(column.into()),
            ..Self::of_dataset(kind, format!("Column {} {predicate}", crate::text::quoted(column)))
        }
    }

    /// A rename is filed under the new name, and is about both. `remark` ends the sentence.
    pub(crate) fn of_rename(old: &str, new: &str, remark: &str) -> Self {
        let predicate = format!("was renamed to {}{remark}", crate::text::quoted(new));
        let change = Self::of_column(ChangeKind::ColumnRenamed, old, predicate);
        Self { column: Some(new.into()), also_about: vec![old.into()], ..change }.with_detail("previous_name", old)
    }

    pub(crate) fn with_metric(mut self, name: &'static str, value: f64) -> Self {
        self.metrics.insert(name, value.clamp(f64::MIN, f64::MAX));
        self
    }

    /// Rounded as DataSemver 0.8.2 rounds percentages, so that thresholds cut at the same place.
    pub(crate) fn with_percentage(self, name: &'static str, share: f64) -> Self {
        self.with_metric(name, (share * 1e6).round() / 1e4)
    }

    pub(crate) fn with_detail(mut self, name: &'static str, value: impl Into<Value>) -> Self {
        self.details.insert(name, value.into());
        self
    }

    /// What kind of finding it is.
    pub fn kind(&self) -> ChangeKind {
        self.kind
    }

    /// The column, by its new name. `None` for a finding on the whole dataset.
    pub fn column(&self) -> Option<&str> {
        self.column.as_deref()
    }

    /// What changed, in a sentence that is safe to print.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// A figure of the JSON report's `metrics`, such as `ks_statistic`.
    pub fn metric(&self, name: &str) -> Option<f64> {
        self.metrics.get(name).copied()
    }

    /// Every such figure.
    pub fn metrics(&self) -> impl Iterator<Item = (&str, f64)> {
        self.metrics.iter().map(|(name, value)| (*name, *value))
    }

    pub(crate) fn is_about(&self, column: &str) -> bool {
        self.column() == Some(column) || self.also_about.iter().any(|other| other == column)
    }
}
