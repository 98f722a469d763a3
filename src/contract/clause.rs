//! A contract as its list of clauses, whichever form of file it came from, and the words for each clause.

use std::fmt;

use super::{Allowance, Field, Invariant};
use crate::text::{counted, printable, some_quoted};
use crate::verdict::Version;

#[derive(Debug, Default)]
pub(crate) struct Contract {
    pub(super) source: String,
    pub(super) table: Option<String>,
    pub(super) schema: Option<String>,
    pub(super) owner: Option<String>,
    pub(super) version: Version,
    pub(super) columns: Vec<Field>,
    pub(super) clauses: Vec<Clause>,
    pub(super) notice_days: u32,
    pub(super) notice_given: Option<jiff::civil::Date>,
}

/// One guarantee on some columns, or on the table if it names none.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Clause {
    pub(super) columns: Vec<String>,
    pub(super) guarantee: Guarantee,
    /// How many rows may break it. With none, no row may.
    pub(super) allowance: Option<Allowance>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Guarantee {
    NotNull,
    PrimaryKey,
    Unique,
    Among(Vec<String>),
    /// Neither null nor one of these stand-ins for a missing value.
    Filled(Vec<String>),
    Invariant(Invariant),
    References {
        table: String,
        column: String,
    },
    Fresh {
        seconds: u64,
    },
    /// Every row counts against the allowance.
    RowCount,
    /// A part of a standard contract that nothing here can test. `content` tells when it changes.
    Unchecked {
        name: String,
        content: String,
    },
}

impl Contract {
    pub(super) fn field(&self, name: &str) -> Option<&Field> {
        self.columns.iter().find(|field| field.name == name)
    }

    pub(super) fn column_names(&self) -> Vec<&str> {
        self.columns.iter().map(|field| field.name.as_str()).collect()
    }

    /// The table's name, with its schema if it has one.
    pub(super) fn qualified_name(&self) -> Option<String> {
        let table = self.table.as_ref()?;
        Some(self.schema.as_ref().map_or_else(|| table.clone(), |schema| format!("{schema}.{table}")))
    }

    pub(super) fn title(&self) -> String {
        printable(&format!("{} {}", self.table.as_ref().unwrap_or(&self.source), self.version)).into_owned()
    }

    pub(super) fn requires_value(&self, column: &str) -> bool {
        self.clauses.iter().any(|clause| {
            matches!(clause.guarantee, Guarantee::NotNull | Guarantee::PrimaryKey)
                && clause.allowance.is_none()
                && clause.columns.iter().any(|name| name == column)
        })
    }
}

impl Clause {
    pub(super) fn on(column: &str, guarantee: Guarantee) -> Self {
        Self { columns: vec![column.into()], guarantee, allowance: None }
    }

    /// The name of the check that tests it.
    pub(super) fn check(&self) -> &'static str {
        match (&self.guarantee, &self.allowance) {
            (Guarantee::Among(_), _) => "accepted_values",
            (Guarantee::Invariant(_), _) => "invariant",
            (Guarantee::References { .. }, _) => "references",
            (Guarantee::Fresh { .. }, _) => "freshness",
            (Guarantee::Unchecked { .. }, _) => "other",
            (Guarantee::Filled(_) | Guarantee::RowCount, _) | (_, Some(_)) => "quality",
            (Guarantee::NotNull, None) => "not_null",
            (Guarantee::PrimaryKey, None) => "primary_key",
            (Guarantee::Unique, None) => "unique",
        }
    }
}

/// Completes "it promises …", and is safe to print.
impl fmt::Display for Clause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let promise = match &self.guarantee {
            Guarantee::NotNull => "no nulls".into(),
            Guarantee::PrimaryKey => format!("the primary key {}", some_quoted(&self.columns)),
            Guarantee::Unique if self.columns.len() > 1 => format!("unique {}", some_quoted(&self.columns)),
            Guarantee::Unique => "unique values".into(),
            Guarantee::Among(values) => format!("only {}", some_quoted(values)),
            Guarantee::Filled(_) => "no missing values".into(),
            Guarantee::Invariant(invariant) => invariant.to_string(),
            Guarantee::References { table, column } => format!("values from {table}.{column}"),
            Guarantee::Fresh { seconds } => format!("a lag of at most {}", duration(*seconds)),
            Guarantee::RowCount => "a row count".into(),
            Guarantee::Unchecked { name, .. } => name.clone(),
        };
        f.write_str(&printable(&promise))?;
        match (&self.allowance, &self.guarantee) {
            (Some(allowance), Guarantee::RowCount) => write!(f, " {allowance}"),
            (Some(allowance), _) => write!(f, " (exceptions {allowance})"),
            (None, _) => Ok(()),
        }
    }
}

/// In its two greatest units: `3 days 4 hours`.
pub(super) fn duration(seconds: u64) -> String {
    let parts = [
        (seconds / 86_400, "day"),
        (seconds / 3600 % 24, "hour"),
        (seconds / 60 % 60, "minute"),
        (seconds % 60, "second"),
    ];
    let greatest = parts.into_iter().skip_while(|(count, _)| *count == 0).take(2).filter(|(count, _)| *count > 0);
    let words: Vec<_> = greatest.map(|(count, unit)| counted(count, unit)).collect();
    if words.is_empty() { counted(0, "second") } else { words.join(" ") }
}
