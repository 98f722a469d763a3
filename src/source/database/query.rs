//! The user's own query, as a source.
//!
//! Its text is not judged here, since only a database knows its own syntax. Each prepares it twice, which runs nothing:
//! alone, which proves it to be one whole statement, and as a subquery, where nothing that writes is allowed. It only
//! ever runs as that subquery, in a read-only transaction.

use hashbrown::HashSet;

use crate::error::{Error, Result};
use crate::source::address::is_query;
use crate::text::quoted;

pub(super) const HOW_TO_WRITE: &str = "a query is one SELECT that only reads, written as URL#(select …)";

#[derive(Clone, Copy)]
pub(super) struct Query<'a> {
    /// Without the parentheses around it, or a semicolon at its end.
    pub statement: &'a str,
}

impl<'a> Query<'a> {
    /// From what follows the `#`. `None` for the name of a table.
    pub fn parse(text: &'a str) -> Result<Option<Self>> {
        if !is_query(text) {
            return Ok(None);
        }
        let Some(inside) = text.trim_end().strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) else {
            return Err(refused(Error::usage("the query does not end with a )")));
        };
        Ok(Some(Self { statement: inside.trim().trim_end_matches(';') }))
    }

    /// As it is written after `FROM`. The line break ends any comment.
    pub fn subquery(self) -> String {
        format!("({}\n) AS query", self.statement)
    }
}

pub(super) fn refused(error: Error) -> Error {
    error.advise(HOW_TO_WRITE)
}

/// Columns are paired and selected by name.
pub(super) fn check_names<'a>(names: impl IntoIterator<Item = &'a str>) -> Result<()> {
    let mut seen = HashSet::new();
    match names.into_iter().find(|name| !seen.insert(*name)) {
        Some(name) => Err(Error::usage(format_args!("the query gives two columns the name {}", quoted(name)))
            .advise("name one of them otherwise, with AS")),
        None => Ok(()),
    }
}
