//! The part of a dataset that a profile or a report covers.

use serde::{Deserialize, Serialize};

use super::choice::Scope;
use crate::text::{printable, some_quoted};

/// By default, all of it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Extent {
    /// The text of the filter.
    #[serde(rename = "where")]
    pub filter: Option<String>,
    /// Empty for all.
    pub columns: Vec<String>,
}

impl Extent {
    pub fn of(scope: &Scope) -> Self {
        Self { filter: scope.filter.as_ref().map(ToString::to_string), columns: scope.columns.clone() }
    }

    pub fn is_whole(&self) -> bool {
        *self == Self::default()
    }

    /// Whether it surely has every row and column that `other` has.
    pub fn covers(&self, other: &Self) -> bool {
        let has_rows = self.filter.is_none() || self.filter == other.filter;
        let has_each_column = !other.columns.is_empty() && other.columns.iter().all(|name| self.columns.contains(name));
        has_rows && (self.columns.is_empty() || has_each_column)
    }

    /// The text of a filter, safe to print.
    pub fn one_line(filter: &str) -> String {
        printable(&filter.lines().map(str::trim).collect::<Vec<_>>().join(" ")).into_owned()
    }

    /// `compared only 'id', 'amount' in the rows where region = 'EU'`. It is safe to print.
    pub fn clause(&self) -> Option<String> {
        let rows = self.filter.as_ref().map(|filter| format!("the rows where {}", Self::one_line(filter)));
        let columns = (!self.columns.is_empty()).then(|| some_quoted(&self.columns));
        let parts: Vec<String> = columns.into_iter().chain(rows).collect();
        (!parts.is_empty()).then(|| format!("compared only {}", parts.join(" in ")))
    }
}
