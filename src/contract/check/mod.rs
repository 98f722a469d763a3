//! Holds a source to a contract: data row by row, and a profile as far as its statistics can tell.

mod answers;
mod binding;
mod keys;
mod offenders;
mod options;
mod rows;
mod stored;
mod test;

use super::Contract;
use super::checklist::{Check, Checklist};
use crate::analysis::Subject;
use crate::error::Result;
use crate::source::Source;
use answers::Checked;
pub(crate) use options::{CheckOptions, refuse_misspelt_tables};

pub(crate) fn check(contract: &Contract, source: &Source, options: &CheckOptions) -> Result<Checklist> {
    let source = contract.qualified_name().and_then(|name| source.or_table(&name)).unwrap_or_else(|| source.clone());
    let mut reading = options.reading.clone();
    reading.read.hints.wants_bare_numbers = true;
    let mut subject = Subject::open(&source, &reading)?;
    let backend = options.reading.engine.start(options.reading.duckdb_memory_limit.as_deref())?;
    let Checked { mut checks, rows, notes } = match &mut subject {
        Subject::Data { table, .. } if !options.reading.schema_only => {
            rows::check(contract, &source, table, &*backend, options)?
        }
        _ => stored::check(contract, &subject.profile(&options.reading)?, options),
    };
    let place = |check: &Check| contract.columns.iter().position(|field| Some(&field.name) == check.column.as_ref());
    checks.sort_by_cached_key(|check| place(check).unwrap_or(usize::MAX));
    let list = Checklist::new(contract, checks);
    Ok(Checklist { source: Some(source.to_string()), rows: Some(rows), strict: options.strict, notes, ..list })
}
