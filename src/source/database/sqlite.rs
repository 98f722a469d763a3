//! SQLite. Any cell may hold any kind of value, so a column is typed by what it holds, as in JSON.

use std::path::Path;

use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};

use super::{identifier, no_such_table};
use crate::error::{Error, ErrorKind, Result};
use crate::model::Format;
use crate::model::value::number::DecimalMark;
use crate::source::ReadOptions;
use crate::source::format::InputFormat;
use crate::source::format::csv::Delimited;
use crate::source::format::spool::{Spool, binary_as_text};
use crate::source::reader::{Field, SourceInfo, Stated, Tags};
use crate::source::store::blob::Blob;

const TABLES: &str = "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\\_%' ESCAPE '\\' ORDER BY name";
/// An INTEGER PRIMARY KEY is never null, though it is not marked so.
const REQUIRED: &str = "SELECT name FROM pragma_table_xinfo(?1)
    WHERE \"notnull\" OR (pk AND upper(type) = 'INTEGER' AND (SELECT max(pk) FROM pragma_table_xinfo(?1)) = 1)";

pub(in crate::source) fn read(path: &Path, wanted: Option<&str>, options: &ReadOptions) -> Result<Delimited> {
    let head = Blob::open(path)?.slice(0, 512)?;
    if !head.starts_with(b"SQLite format 3\0") {
        InputFormat::sniff(&head)?;
        return Err(Error::damaged("this is not a SQLite database")
            .advise("check the path; an encrypted database cannot be read"));
    }
    // Joined to the working folder, a name that starts with `file:` is not taken for a URI.
    let connection =
        Connection::open_with_flags(Path::new(".").join(path), OpenFlags::SQLITE_OPEN_READ_ONLY).map_err(failed)?;
    connection.execute_batch("PRAGMA trusted_schema = OFF; PRAGMA query_only = ON").map_err(failed)?;
    let tables = names(&connection, TABLES, []).map_err(failed)?;
    let table = tables
        .iter()
        .find(|name| wanted.is_some_and(|wanted| name.eq_ignore_ascii_case(wanted)))
        .ok_or_else(|| no_such_table(wanted, &tables))?;
    let required = names(&connection, REQUIRED, [table]).map_err(failed)?;

    let mut statement = connection.prepare(&format!("SELECT * FROM {}", identifier(table, '"'))).map_err(failed)?;
    let is_flag = |stated: &str| stated.to_ascii_uppercase().starts_with("BOOL");
    let mut columns: Vec<_> = statement
        .columns()
        .map(|column| (column.name().to_owned(), column.decl_type().is_some_and(is_flag), Tags::NONE))
        .collect();
    let mut rows = statement.query([]).map_err(failed)?;
    let mut spool = Spool::new(&options.progress);
    while let Some(row) = rows.next().map_err(failed)? {
        for (index, (_, is_flag, tags)) in columns.iter_mut().enumerate() {
            *tags = tags.with(write(row.get_ref(index).map_err(failed)?, *is_flag, &mut spool));
        }
        spool.end_row()?;
    }
    let field = |(name, _, tags): (String, bool, Tags)| Field {
        required: Some(required.contains(&name)),
        ..Field::new(name, Stated::Tags(tags))
    };
    let info = SourceInfo { format: Format::Sqlite, decimal_mark: Some(DecimalMark::Point), ..SourceInfo::default() };
    Ok(Delimited::of_query(spool.finish()?, columns.into_iter().map(field).collect(), info, options))
}

fn write(value: ValueRef<'_>, is_flag: bool, spool: &mut Spool<'_>) -> Tags {
    match value {
        ValueRef::Null => spool.cell(b""),
        ValueRef::Integer(flag @ (0 | 1)) if is_flag => spool.cell(if flag == 0 { b"false" } else { b"true" }),
        ValueRef::Integer(value) => spool.integer(value),
        ValueRef::Real(value) => spool.float(value),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => spool.cell(&binary_as_text(bytes)),
    }
    match value {
        ValueRef::Null | ValueRef::Text([]) | ValueRef::Blob([]) => Tags::NONE,
        ValueRef::Integer(0 | 1) if is_flag => Tags::BOOL,
        ValueRef::Integer(_) | ValueRef::Real(_) => Tags::NUMBER,
        ValueRef::Text(_) | ValueRef::Blob(_) => Tags::STRING,
    }
}

fn names(connection: &Connection, query: &str, parameters: impl rusqlite::Params) -> rusqlite::Result<Vec<String>> {
    connection.prepare(query)?.query_map(parameters, |row| row.get(0))?.collect()
}

fn failed(error: rusqlite::Error) -> Error {
    Error::new(ErrorKind::Database, format_args!("SQLite reports: {error}"))
        .advise("check that the file is whole and that no writer holds it locked")
}
