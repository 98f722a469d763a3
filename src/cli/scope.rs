//! The arguments that choose which rows and columns are compared.

use clap::Args;

use crate::error::{Error, Result};
use crate::text::quoted;
use crate::{Filter, Scope};

#[derive(Args)]
pub(super) struct Narrowing {
    /// Only the rows that meet this SQL condition, such as "region = 'EU' and day >= '2025-01-01'"
    #[arg(long = "where", value_name = "EXPR", allow_hyphen_values = true)]
    filters: Vec<String>,
    /// Only these columns, and those of the key; a name that holds a comma goes in double quotes
    #[arg(long, value_name = "A,B")]
    columns: Vec<String>,
}

#[derive(Args)]
pub(super) struct Naming {
    /// Compare the column OLD with the column NEW, and report no rename; repeat it for more
    #[arg(long, value_name = "OLD=NEW")]
    map: Vec<String>,
    /// Take column names that differ only in case as the same
    #[arg(long)]
    ignore_name_case: bool,
}

impl Narrowing {
    pub fn scope(&self) -> Result<Scope> {
        let mut scope = Scope::default();
        for text in &self.filters {
            let filter = text.parse::<Filter>().map_err(|error| error.of("--where"))?;
            scope.fall_back_on(&Scope { filter: Some(filter), ..Scope::default() });
        }
        for list in &self.columns {
            let names = split_names(list);
            if names.is_empty() {
                return Err(Error::usage("no column is named").of("--columns").advise("write A,B"));
            }
            scope.columns.extend(names);
        }
        Ok(scope)
    }
}

impl Naming {
    pub fn add_to(&self, scope: &mut Scope) -> Result<()> {
        for text in &self.map {
            let Some((old, new)) = text.split_once('=').filter(|(old, new)| !old.is_empty() && !new.is_empty()) else {
                let cause = format!("{} does not name two columns", quoted(text));
                return Err(Error::usage(cause).of("--map").advise("write OLD=NEW"));
            };
            if scope.renames.iter().any(|(known_old, known_new)| known_old == old || known_new == new) {
                let cause = format!("{} pairs a column that is paired already", quoted(text));
                return Err(Error::usage(cause).of("--map").advise("name each column once"));
            }
            scope.renames.push((old.into(), new.into()));
        }
        scope.ignore_name_case = self.ignore_name_case;
        Ok(())
    }
}

/// Splits at the commas that stand outside double quotes.
fn split_names(list: &str) -> Vec<String> {
    let mut is_quoted = false;
    let separates = |character: char| {
        is_quoted ^= character == '"';
        character == ',' && !is_quoted
    };
    let unquoted = |name: &str| match name.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) => inner.replace("\"\"", "\""),
        None => name.to_owned(),
    };
    list.split(separates).map(str::trim).filter(|name| !name.is_empty()).map(unquoted).collect()
}
