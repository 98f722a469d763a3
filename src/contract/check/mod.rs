//! Holds a source to a contract: data row by row, and a profile as far as its statistics can tell.

mod answers;
mod binding;
mod cluster;
mod export;
mod keys;
mod offenders;
mod options;
mod placeholders;
mod query;
mod reference;
mod row_checks;
mod rows;
mod stored;
mod tables;
mod test;

use super::checklist::{Check, Checklist, Checklists};
use super::{Contract, ContractFile};
use crate::analysis::Subject;
use crate::error::{Error, Result};
use crate::execution::Step;
use crate::execution::rows::{Spool, write_spools};
use crate::source::Source;
use crate::text::{printable, some_quoted};
use answers::Checked;
pub(crate) use options::CheckOptions;

/// Checks one table.
pub(crate) fn check(contract: &Contract, source: &Source, options: &CheckOptions) -> Result<Checklist> {
    check_table(contract, source, options, &mut Vec::new())
}

/// Checks every table of a file, and writes the offending rows if they are asked for.
pub(crate) fn check_file(file: &ContractFile, source: &Source, options: &CheckOptions) -> Result<Checklists> {
    options::refuse_misspelt_tables(file, options)?;
    let mut spools = Vec::new();
    let mut tables = if file.has_several() || source.of_every_sheet().is_some() {
        check_each(file, source, options, &mut spools)?
    } else {
        vec![check_table(file.first(), source, options, &mut spools)?]
    };
    if let Some(path) = &options.rows_output {
        let losses = write_spools(&export::labels(), &spools, path, &options.reading.read.progress)?;
        if let Some(first) = tables.first_mut() {
            first.notes.extend(losses.iter().map(|loss| format!("{}: {loss}", printable(&path.to_string_lossy()))));
        }
    }
    Ok(Checklists { title: file.title(), source: source.to_string(), tables })
}

/// The statements that [`check_file`] would run in a cluster, but for the contract's own queries and those of an export.
pub(crate) fn explain_file(file: &ContractFile, source: &Source, options: &CheckOptions) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    let sources = if file.has_several() { tables::locate(file, source, options)? } else { vec![Some(source.clone())] };
    for (contract, source) in file.tables().iter().zip(sources) {
        let Some(source) = source.map(|source| table_of(contract, &source)) else { continue };
        if let Subject::Data { table, .. } = Subject::open(&source, &options.reading)?
            && let Some(held) = table.in_cluster()
        {
            steps.extend(cluster::explain(contract, &source, (&table, held), options)?);
        }
    }
    Ok(steps)
}

/// The source itself, unless it is a database that leaves the table to the contract.
fn table_of(contract: &Contract, source: &Source) -> Source {
    contract.qualified_name().and_then(|name| source.or_table(&name)).unwrap_or_else(|| source.clone())
}

fn check_each(
    file: &ContractFile,
    source: &Source,
    given: &CheckOptions,
    spools: &mut Vec<Spool>,
) -> Result<Vec<Checklist>> {
    let has_key = |contract: &Contract| given.key.iter().all(|name| contract.field(name).is_some());
    if !file.tables().iter().any(has_key) {
        let cause = format!("no table of the contract has {}", some_quoted(&given.key));
        return Err(Error::usage(cause).of("--key").advise("leave it out, and each table's primary key is used"));
    }
    let sources = tables::locate(file, source, given)?;
    let mut options = given.clone();
    for (contract, found) in file.tables().iter().zip(&sources) {
        let name = contract.table.clone().unwrap_or_default();
        match found {
            Some(found) => options.tables.push((name, found.clone())),
            None => options.missing_tables.push(name),
        }
    }
    let mut lists = Vec::new();
    for (contract, found) in file.tables().iter().zip(&sources) {
        let Some(found) = found else {
            let message =
                format!("{} is missing from {}", some_quoted(&contract.own_names()), printable(&source.to_string()));
            let list = Checklist::new(contract, vec![Check::new("table", &[], Some(false), message)]);
            lists.push(Checklist { strict: given.strict, ..list });
            continue;
        };
        options.key = if has_key(contract) { given.key.clone() } else { Vec::new() };
        lists.push(check_table(contract, found, &options, spools)?);
    }
    Ok(lists)
}

/// Its offending rows are added to `spools`, if they are asked for.
fn check_table(
    contract: &Contract,
    source: &Source,
    options: &CheckOptions,
    spools: &mut Vec<Spool>,
) -> Result<Checklist> {
    let source = table_of(contract, source);
    let mut reading = options.reading.clone();
    reading.read.hints.wants_bare_numbers = true;
    let mut subject = Subject::open(&source, &reading)?;
    let backend = options.reading.start_engine()?;
    let Checked { mut checks, rows, notes, offending_rows } = match &mut subject {
        Subject::Data { table, .. } if !options.reading.schema_only => match table.in_cluster() {
            Some(held) => cluster::check(contract, &source, (table, held), &*backend, options)
                .map_err(|error| error.of(&source))?,
            None => rows::check(contract, &source, table, &*backend, options)?,
        },
        _ if options.rows_output.is_some() => {
            let error = Error::usage("no rows are read, so none can be written").of(&source);
            return Err(error.advise("check the data itself and without --schema-only, or leave out --rows-output"));
        }
        _ => stored::check(contract, &subject.profile(&options.reading)?, options),
    };
    spools.extend(offending_rows);
    checks.extend(query::check_all(contract, &source, options)?);
    checks.sort_by_cached_key(|check| {
        check.column.as_ref().and_then(|name| contract.places.get(name)).copied().unwrap_or(usize::MAX)
    });
    let list = Checklist::new(contract, checks);
    Ok(Checklist { source: Some(source.to_string()), rows: Some(rows), strict: options.strict, notes, ..list })
}
