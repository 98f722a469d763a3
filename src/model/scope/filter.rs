//! A filter as the user wrote it, and what it means.

use std::fmt;
use std::str::FromStr;

use super::condition::Condition;
use super::operand::ColumnName;
use super::parser;
use crate::error::{Error, Result};

/// A condition on rows, as in SQL's `where`. A row is kept if it is true, and a null makes no comparison true.
///
/// ```
/// let filter: datasemver::Filter = "region = 'EU' and amount between 10 and 500".parse()?;
/// # Ok::<(), datasemver::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Filter {
    text: String,
    condition: Condition,
    columns: Vec<ColumnName>,
}

impl Filter {
    pub(crate) fn condition(&self) -> &Condition {
        &self.condition
    }

    /// Each once. The condition refers to them by their places here.
    pub(crate) fn columns(&self) -> &[ColumnName] {
        &self.columns
    }

    pub(super) fn columns_mut(&mut self) -> &mut [ColumnName] {
        &mut self.columns
    }

    /// Keeps the rows that both keep.
    pub(crate) fn and(mut self, other: &Self) -> Self {
        if self == *other {
            return self;
        }
        let mut places = Vec::new();
        for column in &other.columns {
            let known = self.columns.iter().position(|own| own.name == column.name);
            places.push(known.unwrap_or(self.columns.len()));
            if known.is_none() {
                self.columns.push(column.clone());
            }
        }
        let mut added = other.condition.clone();
        added.move_columns(&places);
        // A comment ends with its line, and must not swallow what is added.
        let closed = |text: &str| format!("({text}{})", if text.contains("--") { "\n" } else { "" });
        Self {
            text: format!("{} and {}", closed(&self.text), closed(&other.text)),
            condition: Condition::All(vec![self.condition, added]),
            columns: self.columns,
        }
    }
}

/// Spacing and the case of words make no difference.
impl PartialEq for Filter {
    fn eq(&self, other: &Self) -> bool {
        let names = |filter: &Self| filter.columns.iter().map(|column| column.name.to_lowercase()).collect::<Vec<_>>();
        self.condition == other.condition && names(self) == names(other)
    }
}

impl FromStr for Filter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (condition, columns) = parser::parse(text)?;
        Ok(Self { text: text.trim().into(), condition, columns })
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
