//! One rule, and when it matches a finding.

use std::fmt;

use super::{Condition, Selector};
use crate::model::{AffectedColumn, Change, ChangeKind};
use crate::text::printable;
use crate::verdict::Severity;

/// One entry of a rules file.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Rule {
    pub condition: Condition,
    pub threshold: Option<f64>,
    /// `None` for every column, and for the dataset as a whole.
    pub columns: Option<Vec<String>>,
    /// It passes over a finding that chance alone could give.
    pub beyond_chance: bool,
    /// `None` under `ignore`.
    pub severity: Option<Severity>,
    /// How many `extends` away it was written.
    pub layer: usize,
}

impl Rule {
    /// The figure that its threshold is compared with. Of several columns that it names, the greatest.
    pub fn measured(&self, change: &Change) -> Option<f64> {
        let named = change.shows_in.iter().filter(|column| self.covers(change, Some(column)));
        let greatest = named.filter_map(|column| self.measured_in(change, Some(column))).reduce(f64::max);
        greatest.or_else(|| self.measured_in(change, None))
    }

    /// `column` is the one of [`Change::shows_in`] that is being judged, if the finding has any.
    pub fn matches(&self, change: &Change, column: Option<&AffectedColumn>) -> bool {
        if !self.condition.selector.selects(change) || (self.beyond_chance && change.within_chance) {
            return false;
        }
        let passes_threshold =
            self.threshold.is_none_or(|threshold| self.measured_in(change, column) > Some(threshold));
        passes_threshold && self.covers(change, column)
    }

    /// Whether it names columns for a finding that is never about any.
    pub fn can_never_match(&self) -> bool {
        use ChangeKind as Kind;
        let is_about_no_column = matches!(
            self.condition.selector,
            Selector::Kind(Kind::RowCountIncreased | Kind::RowCountDecreased | Kind::LayoutChanged)
        );
        self.columns.is_some() && is_about_no_column
    }

    fn covers(&self, change: &Change, column: Option<&AffectedColumn>) -> bool {
        let Some(names) = &self.columns else { return true };
        match column {
            Some(column) => names.iter().any(|name| column.is_named(name)),
            None => names.iter().any(|name| change.is_about(name)),
        }
    }

    /// A rule that names columns is measured on each of them, and any other on the dataset.
    fn measured_in(&self, change: &Change, column: Option<&AffectedColumn>) -> Option<f64> {
        let metric = self.condition.metric?;
        match column.and_then(|column| column.evidence.as_ref()) {
            Some(evidence) if self.columns.is_some() => evidence.metric(metric),
            _ => change.metric(metric),
        }
    }

    pub fn heading(&self) -> &'static str {
        self.severity.map_or("ignore", Severity::name)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.condition.name)?;
        if let Some(threshold) = self.threshold {
            write!(f, " > {threshold}")?;
        }
        if self.beyond_chance {
            f.write_str(" beyond chance")?;
        }
        if let Some(columns) = &self.columns {
            write!(f, " [{}]", printable(&columns.join(", ")))?;
        }
        Ok(())
    }
}
