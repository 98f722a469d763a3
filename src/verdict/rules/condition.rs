//! Every name that a rules file may use.

use crate::error::{Error, ErrorKind, Result};
use crate::model::{Cause, Change, ChangeKind};
use crate::text::{nearest, quoted};

/// The findings that a rule is about.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Selector {
    Kind(ChangeKind),
    /// Those of any kind that a routine update accounts for.
    ExplainedByUpdate,
}

impl Selector {
    pub fn id(self) -> &'static str {
        match self {
            Self::Kind(kind) => kind.id(),
            Self::ExplainedByUpdate => "explained_by_update",
        }
    }

    pub fn all() -> impl Iterator<Item = Self> {
        ChangeKind::ALL.iter().copied().map(Self::Kind).chain([Self::ExplainedByUpdate])
    }

    pub fn selects(self, change: &Change) -> bool {
        match self {
            Self::Kind(kind) => change.kind == kind,
            Self::ExplainedByUpdate => change.explained_by == Some(Cause::Update),
        }
    }
}

/// What a rule's name stands for: some findings, and perhaps a figure that must pass a threshold.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Condition {
    pub name: &'static str,
    pub selector: Selector,
    pub metric: Option<&'static str>,
    /// What the figure is.
    pub unit: &'static str,
}

const fn threshold(name: &'static str, kind: ChangeKind, metric: &'static str, unit: &'static str) -> Condition {
    Condition { name, selector: Selector::Kind(kind), metric: Some(metric), unit }
}

pub(super) const THRESHOLDS: [Condition; 11] = {
    use ChangeKind as Kind;
    [
        threshold(
            "row_count_decrease_greater_than",
            Kind::RowCountDecreased,
            "decrease_pct",
            "the percentage of rows lost",
        ),
        threshold(
            "row_count_increase_greater_than",
            Kind::RowCountIncreased,
            "increase_pct",
            "the percentage of rows gained",
        ),
        threshold(
            "null_ratio_increase_greater_than",
            Kind::NullsIntroduced,
            "delta_pct",
            "the rise in the share of nulls, in points",
        ),
        threshold(
            "null_ratio_decrease_greater_than",
            Kind::NullsFixed,
            "delta_pct",
            "the fall in the share of nulls, in points",
        ),
        threshold(
            "mean_shift_greater_than",
            Kind::DistributionShift,
            "mean_shift_pct",
            "the move of the mean, as a percentage of the old one",
        ),
        threshold(
            "ks_statistic_greater_than",
            Kind::DistributionShift,
            "ks_statistic",
            "the Kolmogorov–Smirnov distance, from 0 to 1",
        ),
        threshold("psi_greater_than", Kind::CategoryBalanceShift, "psi", "the population stability index"),
        threshold(
            "cardinality_change_greater_than",
            Kind::CardinalityChanged,
            "change_pct",
            "the change in the count of distinct values, as a percentage",
        ),
        threshold(
            "rows_modified_greater_than",
            Kind::RowsModified,
            "modified_pct",
            "the percentage of matched rows that were modified",
        ),
        threshold(
            "rows_replaced_greater_than",
            Kind::RowsReplaced,
            "replaced_pct",
            "rows added and removed, as a percentage of the new rows",
        ),
        threshold(
            "rows_removed_greater_than",
            Kind::RowsReplaced,
            "removed_pct",
            "the percentage of old rows whose key is gone",
        ),
    ]
};

impl Condition {
    fn all() -> impl Iterator<Item = Self> {
        Selector::all().map(|selector| Self { name: selector.id(), selector, metric: None, unit: "" }).chain(THRESHOLDS)
    }

    pub fn named(name: &str) -> Result<Self> {
        Self::all().find(|condition| condition.name == name).ok_or_else(|| {
            let error = Error::new(ErrorKind::Rules, format_args!("unknown rule {}", quoted(name)));
            match nearest(name, Self::all().map(|condition| condition.name)) {
                Some(known) => error.advise(format_args!("did you mean '{known}'?")),
                None => error.advise("datasemver explain lists them all"),
            }
        })
    }
}
