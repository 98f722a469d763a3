//! A table in a DuckDB file. It is opened read-only, and its views can reach nothing outside it.

use std::path::Path;

use arrow_ipc::writer::StreamWriter;
use duckdb::arrow::datatypes::Schema;
use duckdb::arrow::error::ArrowError;
use duckdb::{AccessMode, Connection, OptionalExt};

use super::pushdown::{Dialect, Index, Kind, Testable};
use super::query::{Query, refused};
use super::table::{Listed, Request, Table, no_such_table};
use crate::duckdb_library::{failure, sealed};
use crate::error::{Error, ErrorKind, Result, contain_panic};
use crate::model::Format;
use crate::model::value::LogicalType;
use crate::scratch::ScratchWriter;
use crate::source::format::arrow::Ipc;
use crate::source::options::ReadOptions;
use crate::source::reader::Reader;
use crate::source::store::file_system;
use crate::text::enclosed;

const TABLES: &str = "SELECT table_schema, table_name FROM information_schema.tables
    WHERE table_catalog = current_database() ORDER BY 1, 2";
const REQUIRED: &str = "SELECT column_name FROM information_schema.columns
    WHERE table_catalog = current_database() AND table_schema = ? AND table_name = ? AND is_nullable = 'NO'";

struct DuckDbTable {
    connection: Connection,
    /// As it is written after `FROM`.
    sql: String,
    /// The name and the type of each.
    columns: Vec<(String, String)>,
    /// The columns that cannot be null. `None` for a query, which does not say.
    required: Option<Vec<String>>,
}

pub(super) fn connect(path: &Path, wanted: Option<&str>) -> Result<Box<dyn Table>> {
    let connection = open(path)?;
    if let Some(query) = Query::parse(wanted.unwrap_or_default())? {
        // To prepare several statements, the driver would run all but the last. This function takes one SELECT alone.
        let sql = format!("query({})", enclosed(query.statement, '\''));
        let columns = describe(&connection, &sql).map_err(|error| refused(failure(error)))?;
        return Ok(Box::new(DuckDbTable { connection, sql, columns, required: None }));
    }
    let table = find_table(&connection, wanted)?;
    let required = Some(required_columns(&connection, &table).map_err(failure)?);
    let sql = table.sql('"');
    let columns = describe(&connection, &sql).map_err(failure)?;
    Ok(Box::new(DuckDbTable { connection, sql, columns, required }))
}

fn describe(connection: &Connection, table: &str) -> duckdb::Result<Vec<(String, String)>> {
    let mut statement = connection.prepare(&format!("DESCRIBE SELECT * FROM {table}"))?;
    statement.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?.collect()
}

pub(super) fn open(path: &Path) -> Result<Connection> {
    check_header(path)?;
    let connection =
        open_read_only(path).map_err(|error| failure(error).advise("close any program that is writing to it"))?;
    // Only builds with ICU have this setting. The others are in UTC already.
    let _ = connection.execute_batch("SET TimeZone = 'UTC'");
    connection.execute_batch("SET enable_external_access = false; SET lock_configuration = true").map_err(failure)?;
    Ok(connection)
}

fn check_header(path: &Path) -> Result<()> {
    // The magic number follows a checksum of eight bytes.
    match file_system::open_file(path)?.slice(8, 4) {
        Ok(magic) if magic == b"DUCK" => Ok(()),
        _ => Err(Error::damaged("this is not a DuckDB database")
            .advise("name a data file by its path alone, without duckdb:///")),
    }
}

fn open_read_only(path: &Path) -> duckdb::Result<Connection> {
    let config = sealed()?.access_mode(AccessMode::ReadOnly)?.with("temp_directory", "")?;
    // A leading dot keeps a name such as md:x from being taken for a service.
    Connection::open_with_flags(Path::new(".").join(path), config)
}

/// DuckDB's names match in any case.
fn find_table(connection: &Connection, wanted: Option<&str>) -> Result<Listed> {
    let mut tables = list_tables(connection).map_err(failure)?;
    let names: Vec<String> = tables.iter().map(Listed::shortest_name).collect();
    if let Some(wanted) = wanted {
        for (index, name) in names.iter().enumerate() {
            if name.eq_ignore_ascii_case(wanted) || format!("main.{name}").eq_ignore_ascii_case(wanted) {
                return Ok(tables.swap_remove(index));
            }
        }
    }
    Err(no_such_table(wanted, &names))
}

pub(super) fn list_tables(connection: &Connection) -> duckdb::Result<Vec<Listed>> {
    let mut statement = connection.prepare(TABLES)?;
    let tables = statement.query_map([], |row| {
        let schema: String = row.get(0)?;
        Ok(Listed { is_visible: schema == "main", schema, name: row.get(1)? })
    })?;
    tables.collect()
}

fn required_columns(connection: &Connection, table: &Listed) -> duckdb::Result<Vec<String>> {
    let mut statement = connection.prepare(REQUIRED)?;
    statement.query_map([&table.schema, &table.name], |row| row.get(0))?.collect()
}

impl Table for DuckDbTable {
    fn format(&self) -> Format {
        Format::Arrow
    }

    fn dialect(&self) -> Dialect {
        Dialect::DuckDb
    }

    fn sql(&self) -> &str {
        &self.sql
    }

    fn names(&self) -> Vec<String> {
        self.columns.iter().map(|(name, _)| name.clone()).collect()
    }

    fn testable(&mut self, place: usize, logical: &LogicalType) -> Result<Option<Testable>> {
        let (name, stated) = &self.columns[place];
        let column = |kind| Testable::new(enclosed(name, '"'), kind);
        Ok(Some(match (stated.split(['(', ' ']).next().unwrap_or_default(), Kind::of(logical)) {
            (_, kind @ Kind::Float { .. }) => column(kind).with_nan(),
            ("VARCHAR", kind) => column(kind),
            // A text that is none of its labels would be an error.
            ("ENUM", Kind::Text(_)) => column(Kind::Text(Index::None)),
            // A timestamp's literal has only microseconds, and other types are merely sent as text.
            ("TIMESTAMP_NS", _) | (_, Kind::Text(_)) => column(Kind::Opaque),
            (_, kind) => column(kind),
        }))
    }

    fn ask(&mut self, query: &str) -> Result<Vec<Option<String>>> {
        let cells = |row: &duckdb::Row<'_>| (0..row.as_ref().column_count()).map(|index| row.get(index)).collect();
        Ok(self.connection.query_row(query, [], cells).optional().map_err(failure)?.unwrap_or_default())
    }

    /// The rows are kept as Arrow, so that their types mean what they do in a Parquet file.
    fn fetch(&mut self, request: &Request, options: &ReadOptions) -> Result<Box<dyn Reader>> {
        let names: Vec<String> = request.columns.iter().map(|place| enclosed(&self.columns[*place].0, '"')).collect();
        let query = request.select(&names, &self.sql);
        let mut statement = self.connection.prepare(&query).map_err(failure)?;
        let mut batches = statement.stream_arrow([]).map_err(failure)?;

        // The result of a query calls every column nullable.
        let mut fields = Vec::new();
        let schema = contain_panic::<_, Error>(|| Ok(batches.get_schema()))?;
        for field in schema.fields() {
            let is_nullable = !self.required.as_ref().is_some_and(|required| required.contains(field.name()));
            fields.push(field.as_ref().clone().with_nullable(is_nullable));
        }
        let mut writer = StreamWriter::try_new(ScratchWriter::default(), &Schema::new(fields)).map_err(unwritable)?;
        while let Some(batch) = contain_panic(|| batches.next().transpose().map_err(failure))? {
            options.progress.check()?;
            writer.write(&batch).map_err(unwritable)?;
        }
        let stored = writer.into_inner().map_err(unwritable)?.finish()?;
        let rows = Ipc::open(stored.into(), options.edition)?;
        Ok(Box::new(if self.required.is_some() { rows } else { rows.without_nullability() }))
    }
}

fn unwritable(error: ArrowError) -> Error {
    match error {
        ArrowError::IoError(_, error) => error.into(),
        other => Error::new(ErrorKind::Unsupported, other),
    }
}
