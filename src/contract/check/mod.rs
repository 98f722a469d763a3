//! Holds a source to a contract.

mod binding;
mod keys;
mod offenders;
mod rows;
mod stored;
mod test;

use super::checklist::{Check, Checklist};
use super::{Clause, Contract, Guarantee, duration};
use crate::analysis::{Options, Subject};
use crate::error::{Error, Result};
use crate::model::value::time::NANOS_PER_SECOND;
use crate::model::value::{LogicalType, time};
use crate::source::Source;
use crate::text::{quoted, suggestion};

pub(crate) struct CheckOptions {
    pub reading: Options,
    /// The sources of the tables that `references` name.
    pub tables: Vec<(String, Source)>,
    pub now: jiff::Timestamp,
    /// Behaviour checks fail, where otherwise they alert.
    pub strict: bool,
    pub most_examples: usize,
}

/// What a source showed.
struct Checked {
    checks: Vec<Check>,
    rows: u64,
    notes: Vec<String>,
}

pub(crate) fn check(contract: &Contract, source: &Source, options: &CheckOptions) -> Result<Checklist> {
    let source = contract.qualified_name().and_then(|name| source.or_table(&name)).unwrap_or_else(|| source.clone());
    let mut subject = Subject::open(&source, &options.reading)?;
    let backend = options.reading.engine.start(options.reading.duckdb_memory_limit.as_deref())?;
    let Checked { mut checks, rows, notes } = match &mut subject {
        Subject::Data { table, .. } if !options.reading.schema_only => {
            rows::check(contract, (&source, table), &*backend, options)?
        }
        _ => stored::check(contract, &subject.profile(&options.reading)?, options),
    };
    let place = |check: &Check| contract.columns.iter().position(|field| Some(&field.name) == check.column.as_ref());
    checks.sort_by_cached_key(|check| place(check).unwrap_or(usize::MAX));
    let list = Checklist::new(contract, checks);
    Ok(Checklist { source: Some(source.to_string()), rows: Some(rows), strict: options.strict, notes, ..list })
}

/// A misspelt name would leave its reference unchecked. A spare one does no harm.
pub(crate) fn refuse_misspelt_tables(contract: &Contract, options: &CheckOptions) -> Result<()> {
    let referenced = contract.clauses.iter().filter_map(|clause| match &clause.guarantee {
        Guarantee::References { table, .. } => Some(table.as_str()),
        _ => None,
    });
    let referenced: Vec<_> = referenced.collect();
    let unused = options.tables.iter().find(|(name, _)| !referenced.iter().any(|table| is_table(name, table)));
    let is_given = |table: &&str| options.tables.iter().any(|(name, _)| is_table(name, table));
    match unused.filter(|_| !referenced.iter().all(is_given)) {
        None => Ok(()),
        Some((name, _)) => Err(Error::usage(format_args!("no column references the table {}", quoted(name)))
            .of("--table")
            .advise(suggestion(name, &referenced))),
    }
}

/// `name` may leave out the schema.
fn is_table(name: &str, table: &str) -> bool {
    table == name || table.rsplit('.').next() == Some(name)
}

/// `newest` is in nanoseconds since 1970.
fn freshness(clause: &Clause, allowed: u64, newest: Option<i128>, now: jiff::Timestamp) -> Check {
    let Some(newest) = newest else {
        return Check::new(
            clause.check(),
            &clause.columns,
            Some(false),
            format!("promises {clause}, and holds no time"),
        );
    };
    let lag = u64::try_from((now.as_nanosecond() - newest) / i128::from(NANOS_PER_SECOND)).unwrap_or(0);
    let spelled = time::spell(newest, &LogicalType::timestamp(Some("UTC")));
    let message = format!("promises {clause}; the newest value, {spelled}, is {} old", duration(lag));
    Check::new(clause.check(), &clause.columns, Some(lag <= allowed), message)
}
