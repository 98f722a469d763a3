//! A contract as its list of clauses, whichever form of file it came from, and the words for each clause.

use std::fmt;

use hashbrown::{HashMap, HashSet};

use super::{Allowance, Field, Invariant};
use crate::text::{counted, printable, quoted, some_quoted};
use crate::verdict::Version;

#[derive(Debug, Default)]
pub(crate) struct Contract {
    pub(super) source: String,
    /// As the data has it: in a standard contract, the physical name.
    pub(super) table: Option<String>,
    /// Every table of a standard contract's file, this one too.
    pub(super) siblings: Vec<TableName>,
    pub(super) schema: Option<String>,
    pub(super) owner: Option<String>,
    pub(super) version: Version,
    pub(super) columns: Vec<Field>,
    /// The place of each column, by its name.
    pub(super) places: HashMap<String, usize>,
    pub(super) clauses: Vec<Clause>,
    pub(super) notice_days: u32,
    pub(super) notice_given: Option<jiff::civil::Date>,
}

/// The two names that a standard contract has for a table.
#[derive(Debug, Clone)]
pub(super) struct TableName {
    pub logical: String,
    pub physical: String,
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
    /// The allowance bounds the one value that the query gives.
    Query {
        name: Option<String>,
        sql: String,
    },
    /// A part of a standard contract that nothing here can test. `content` tells when it changes.
    Unchecked {
        name: String,
        content: String,
    },
}

impl Contract {
    pub(super) fn field(&self, name: &str) -> Option<&Field> {
        self.columns.get(*self.places.get(name)?)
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

    /// What a table of this file may be called in the data, the likelier name first.
    pub(super) fn names_of<'a>(&'a self, table: &'a str) -> Vec<&'a str> {
        let by_physical = self.siblings.iter().find(|name| name.physical == table);
        match by_physical.or_else(|| self.siblings.iter().find(|name| name.logical == table)) {
            Some(name) if name.logical != name.physical => vec![&name.physical, &name.logical],
            _ => vec![table],
        }
    }

    pub(super) fn own_names(&self) -> Vec<&str> {
        self.table.as_deref().map(|table| self.names_of(table)).unwrap_or_default()
    }

    /// All but the queries, which a database answers.
    pub(super) fn clauses_on_rows(&self) -> impl Iterator<Item = &Clause> {
        self.clauses.iter().filter(|clause| !matches!(clause.guarantee, Guarantee::Query { .. }))
    }

    pub(super) fn primary_key(&self) -> &[String] {
        let key = self.clauses.iter().find(|clause| clause.guarantee == Guarantee::PrimaryKey);
        key.map_or(&[], |clause| &clause.columns)
    }

    /// The columns that every row must fill.
    pub(super) fn required_columns(&self) -> HashSet<&str> {
        let mut required = HashSet::new();
        for clause in &self.clauses {
            if matches!(clause.guarantee, Guarantee::NotNull | Guarantee::PrimaryKey) && clause.allowance.is_none() {
                required.extend(clause.columns.iter().map(String::as_str));
            }
        }
        required
    }
}

impl Clause {
    pub(super) fn on(column: &str, guarantee: Guarantee) -> Self {
        Self { columns: vec![column.into()], guarantee, allowance: None }
    }

    /// Whether it holds of `rows` rows when `bad_rows` of them break it.
    pub(super) fn tolerates(&self, bad_rows: u64, rows: u64) -> bool {
        self.allowance.as_ref().map_or(bad_rows == 0, |allowance| allowance.permits(bad_rows, rows))
    }

    /// The name of the check that tests it.
    pub(super) fn check(&self) -> &'static str {
        match (&self.guarantee, &self.allowance) {
            (Guarantee::Among(_), _) => "accepted_values",
            (Guarantee::Invariant(_), _) => "invariant",
            (Guarantee::References { .. }, _) => "references",
            (Guarantee::Fresh { .. }, _) => "freshness",
            (Guarantee::Unchecked { .. }, _) => "other",
            (Guarantee::Filled(_) | Guarantee::RowCount | Guarantee::Query { .. }, _) | (_, Some(_)) => "quality",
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
            Guarantee::Query { name, sql } => {
                let on_one_line = || sql.split_whitespace().collect::<Vec<_>>().join(" ");
                format!("a result of the query {}", quoted(&name.clone().unwrap_or_else(on_one_line)))
            }
            Guarantee::Unchecked { name, .. } => name.clone(),
        };
        f.write_str(&printable(&promise))?;
        match (&self.allowance, &self.guarantee) {
            (Some(allowance), Guarantee::RowCount | Guarantee::Query { .. }) => write!(f, " {allowance}"),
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
