//! A finding: one fact about how two versions differ. It has no severity; the verdict gives it one.

use std::fmt;

use indexmap::IndexMap;
use serde::{Serialize, Serializer};

use super::{ChangeKind, Evidence};
use crate::text::quoted;

/// One fact about how two versions of a dataset differ.
#[derive(Debug, Clone, PartialEq)]
pub struct Change {
    pub(crate) kind: ChangeKind,
    /// Only the verdict sets it, and only for a change of data.
    pub(crate) id: Option<String>,
    pub(crate) column: Option<String>,
    pub(crate) description: String,
    pub(crate) evidence: Evidence,
    /// What this finding follows from. Only the verdict sets it.
    pub(crate) explained_by: Option<Cause>,
    /// It rests on so few rows that came or went that chance alone could give it.
    pub(crate) within_chance: bool,
    /// The other columns that it is about: a former name, the partner of a swap.
    pub(crate) also_about: Vec<String>,
    /// For a finding on the dataset, the columns in which it shows. Rules judge it once for each.
    pub(crate) shows_in: Vec<AffectedColumn>,
}

/// One of the columns in which a finding on the dataset shows.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct AffectedColumn {
    pub old_name: String,
    pub new_name: String,
    /// The finding's figures for this column alone, where they differ from those for the dataset.
    pub evidence: Option<Evidence>,
}

impl AffectedColumn {
    /// In either version.
    pub fn is_named(&self, name: &str) -> bool {
        self.old_name == name || self.new_name == name
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cause {
    /// Another finding, on the same column or on the whole dataset.
    Finding(ChangeKind),
    /// A routine update: rows came, went or moved as they usually do.
    Update,
}

impl Cause {
    /// Its name in the JSON report.
    pub fn id(self) -> &'static str {
        match self {
            Self::Finding(kind) => kind.id(),
            Self::Update => "update",
        }
    }
}

impl Change {
    pub(crate) fn of_dataset(kind: ChangeKind, description: String) -> Self {
        Self {
            kind,
            id: None,
            column: None,
            description,
            evidence: Evidence::None,
            explained_by: None,
            within_chance: false,
            also_about: Vec::new(),
            shows_in: Vec::new(),
        }
    }

    /// `predicate` completes "Column 'name' …".
    pub(crate) fn of_column(kind: ChangeKind, column: &str, predicate: impl fmt::Display) -> Self {
        let description = format!("Column {} {predicate}", quoted(column));
        Self { column: Some(column.into()), ..Self::of_dataset(kind, description) }
    }

    /// A rename is filed under the new name, and is about both. `remark` ends the sentence.
    pub(crate) fn of_rename(old: &str, new: &str, remark: &str) -> Self {
        let predicate = format!("was renamed to {}{remark}", quoted(new));
        Self {
            column: Some(new.into()),
            also_about: vec![old.into()],
            evidence: Evidence::Renamed { previous_name: old.into() },
            ..Self::of_column(ChangeKind::ColumnRenamed, old, predicate)
        }
    }

    pub(crate) fn with(self, evidence: Evidence) -> Self {
        Self { evidence, ..self }
    }

    pub(crate) fn showing_in(self, shows_in: Vec<AffectedColumn>) -> Self {
        Self { shows_in, ..self }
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
        self.metrics().find(|(known, _)| *known == name).map(|(_, value)| value)
    }

    /// Every such figure.
    pub fn metrics(&self) -> impl Iterator<Item = (&str, f64)> {
        // JSON has no infinity.
        self.evidence.metrics().into_iter().map(|(name, value)| (name, value.clamp(f64::MIN, f64::MAX)))
    }

    /// The JSON report's `details`.
    pub(crate) fn details(&self) -> Vec<(&'static str, serde_json::Value)> {
        self.evidence.details()
    }

    pub(crate) fn is_about(&self, column: &str) -> bool {
        self.column() == Some(column) || self.also_about.iter().any(|other| other == column)
    }
}

impl Serialize for Change {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Json<'a> {
            r#type: ChangeKind,
            column: Option<&'a str>,
            description: &'a str,
            metrics: IndexMap<&'a str, f64>,
            details: IndexMap<&'a str, serde_json::Value>,
            #[serde(skip_serializing_if = "Option::is_none")]
            explained_by: Option<&'static str>,
            #[serde(skip_serializing_if = "std::ops::Not::not")]
            within_chance: bool,
        }
        let json = Json {
            r#type: self.kind,
            column: self.column(),
            description: &self.description,
            metrics: self.metrics().collect(),
            details: self.details().into_iter().collect(),
            explained_by: self.explained_by.map(Cause::id),
            within_chance: self.within_chance,
        };
        json.serialize(serializer)
    }
}
