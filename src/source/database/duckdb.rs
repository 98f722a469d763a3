//! A table in a DuckDB file. It is opened read-only, and its views can reach nothing outside it.

use std::path::Path;
use std::sync::Arc;

use arrow_ipc::writer::StreamWriter;
use duckdb::arrow::datatypes::Schema;
use duckdb::arrow::error::ArrowError;
use duckdb::{AccessMode, Connection};

use super::{identifier, no_such_table};
use crate::duckdb_library::{failure, sealed};
use crate::error::{Error, ErrorKind, Result};
use crate::scratch::ScratchWriter;
use crate::source::ReadOptions;
use crate::source::format::arrow::Ipc;
use crate::source::store::blob::Blob;

const TABLES: &str = "SELECT table_schema, table_name FROM information_schema.tables WHERE table_catalog = current_database() ORDER BY 1, 2";
const REQUIRED: &str = "SELECT column_name FROM information_schema.columns
    WHERE table_catalog = current_database() AND table_schema = ? AND table_name = ? AND is_nullable = 'NO'";

/// The rows are kept as Arrow, so that their types mean what they do in a Parquet file.
pub(in crate::source) fn read(path: &Path, wanted: Option<&str>, options: &ReadOptions) -> Result<Ipc> {
    let connection = open(path)?;
    let (schema, table) = find_table(&connection, wanted)?;
    let list_required = || connection.prepare(REQUIRED)?.query_map([&schema, &table], |row| row.get(0))?.collect();
    let required: Vec<String> = duckdb::Result::map_err(list_required(), failure)?;

    let mut statement = connection
        .prepare(&format!("SELECT * FROM {}.{}", identifier(&schema, '"'), identifier(&table, '"')))
        .map_err(failure)?;
    let batches = statement.stream_arrow([]).map_err(failure)?;
    let stated = batches.get_schema();
    let fields =
        stated.fields().iter().map(|field| Arc::new((**field).clone().with_nullable(!required.contains(field.name()))));
    let unwritable = |error| match error {
        ArrowError::IoError(_, error) => error.into(),
        other => Error::new(ErrorKind::Unsupported, other),
    };
    let mut writer = StreamWriter::try_new(ScratchWriter::default(), &Schema::new(fields.collect::<Vec<_>>()))
        .map_err(unwritable)?;
    for batch in batches {
        options.progress.check()?;
        writer.write(&batch.map_err(failure)?).map_err(unwritable)?;
    }
    Ipc::open(writer.into_inner().map_err(unwritable)?.finish()?.into())
}

fn open(path: &Path) -> Result<Connection> {
    if Blob::open(path)?.slice(8, 4).ok().is_none_or(|magic| magic != b"DUCK") {
        return Err(Error::damaged("this is not a DuckDB database")
            .advise("name a data file by its path alone, without duckdb:///"));
    }
    let config = || sealed()?.access_mode(AccessMode::ReadOnly)?.with("temp_directory", "");
    // A leading dot keeps a name such as md:x from being taken for a service.
    let connection = config().and_then(|config| Connection::open_with_flags(Path::new(".").join(path), config));
    let connection = connection.map_err(|error| failure(error).advise("close any program that is writing to it"))?;
    // Only builds with ICU have this setting. The others are in UTC already.
    let _ = connection.execute_batch("SET TimeZone = 'UTC'");
    connection.execute_batch("SET enable_external_access = false; SET lock_configuration = true").map_err(failure)?;
    Ok(connection)
}

/// The user's text is only ever compared with the catalogue's.
fn find_table(connection: &Connection, wanted: Option<&str>) -> Result<(String, String)> {
    let list = || connection.prepare(TABLES)?.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?.collect();
    let mut tables: Vec<(String, String)> = duckdb::Result::map_err(list(), failure)?;
    let names: Vec<_> = tables
        .iter()
        .map(|(schema, table)| if schema == "main" { table.clone() } else { format!("{schema}.{table}") })
        .collect();
    let is_wanted = |name: &String| {
        wanted.is_some_and(|wanted| {
            name.eq_ignore_ascii_case(wanted) || format!("main.{name}").eq_ignore_ascii_case(wanted)
        })
    };
    Ok(tables.swap_remove(names.iter().position(is_wanted).ok_or_else(|| no_such_table(wanted, &names))?))
}
