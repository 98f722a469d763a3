//! SQLite. Any cell may hold any kind of value, so a column is typed by what it holds, as in JSON.

use std::path::Path;

use rusqlite::types::ValueRef;
use rusqlite::{Connection, OptionalExtension};

use super::pushdown::{Dialect, Kind, Testable};
use super::query::{Query, refused};
use super::table::{Request, Table, no_such_table};
use super::{sqlite_kinds, sqlite_math, sqlite_open};
use crate::error::{Error, ErrorKind, Result, contain_panic};
use crate::model::Format;
use crate::model::value::LogicalType;
use crate::model::value::number::DecimalMark;
use crate::source::file::SNIFFED_BYTES;
use crate::source::format::InputFormat;
use crate::source::format::csv::Delimited;
use crate::source::format::spool::{Spool, binary_as_text};
use crate::source::options::ReadOptions;
use crate::source::reader::{Field, Reader, SourceInfo, Stated, Tags};
use crate::source::store::file_state::FileState;
use crate::source::store::file_system;
use crate::text::enclosed;

const TABLES: &str = "SELECT name FROM sqlite_schema
    WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\\_%' ESCAPE '\\' ORDER BY name";
/// An INTEGER PRIMARY KEY is never null, though it is not marked so.
const REQUIRED: &str = "SELECT name FROM pragma_table_xinfo(?1)
    WHERE \"notnull\" OR (pk AND upper(type) = 'INTEGER' AND (SELECT max(pk) FROM pragma_table_xinfo(?1)) = 1)";

struct SqliteTable {
    connection: Connection,
    /// As it is written after `FROM`.
    sql: String,
    columns: Vec<Column>,
    /// The columns that cannot be null. `None` for a query, which does not say.
    required: Option<Vec<String>>,
    /// SQLite's locks order its own writers, but not a program that copies over the file.
    /// `None` where SQLite itself may write to the file during the read.
    state: Option<FileState>,
}

#[derive(Clone)]
struct Column {
    name: String,
    /// SQLite stores a boolean as 0 or 1, so only the declaration tells it from a number.
    is_boolean: bool,
    seen: Tags,
}

/// A read-only transaction, and whether SQLite's locks guard it.
pub(super) fn open(path: &Path) -> Result<(Connection, bool)> {
    check_header(path)?;
    // Joined to the working folder, a name that starts with `file:` is not taken for a URI.
    let path = Path::new(".").join(path);
    let (connection, is_locked) = sqlite_open::open(&path, has_pending_log(&path)).map_err(failure)?;
    sqlite_math::register(&connection).map_err(failure)?;
    connection.execute_batch("PRAGMA trusted_schema = OFF; PRAGMA query_only = ON; BEGIN").map_err(failure)?;
    Ok((connection, is_locked))
}

pub(super) fn connect(path: &Path, wanted: Option<&str>) -> Result<Box<dyn Table>> {
    let (connection, is_locked) = open(path)?;
    let tables = query_names(&connection, TABLES, []).map_err(failure)?;
    // That query took the read lock, which the transaction now holds.
    let state = if is_locked && has_pending_log(path) { None } else { Some(FileState::at(path)?) };
    if let Some(query) = Query::parse(wanted.unwrap_or_default())? {
        let sql = query.subquery();
        connection.prepare(query.statement).map_err(|error| refused(failure(error)))?;
        let columns = describe(&connection, &sql).map_err(refused)?;
        return Ok(Box::new(SqliteTable { connection, sql, columns, required: None, state }));
    }
    let is_wanted = |name: &&String| wanted.is_some_and(|wanted| name.eq_ignore_ascii_case(wanted));
    let name = tables.iter().find(is_wanted).ok_or_else(|| no_such_table(wanted, &tables))?;
    let required = Some(query_names(&connection, REQUIRED, [name]).map_err(failure)?);
    let sql = enclosed(name, '"');
    let columns = describe(&connection, &sql)?;
    Ok(Box::new(SqliteTable { connection, sql, columns, required, state }))
}

/// Whether a write-ahead log holds pages. A checkpoint may move them into the file, and no reader is the worse for it.
fn has_pending_log(path: &Path) -> bool {
    // The log lies beside the file itself, and not beside a link to it.
    let mut log = path.canonicalize().unwrap_or_else(|_| path.to_owned()).into_os_string();
    log.push("-wal");
    std::fs::metadata(log).is_ok_and(|log| log.len() > 0)
}

fn check_header(path: &Path) -> Result<()> {
    let head = file_system::open_file(path)?.slice(0, SNIFFED_BYTES)?;
    if head.starts_with(b"SQLite format 3\0") {
        return Ok(());
    }
    // This has better words for an empty file, a saved error page and the like.
    InputFormat::sniff(&head)?;
    Err(Error::damaged("this is not a SQLite database").advise("check the path; an encrypted database cannot be read"))
}

impl Table for SqliteTable {
    fn format(&self) -> Format {
        Format::Sqlite
    }

    fn dialect(&self) -> Dialect {
        Dialect::Sqlite
    }

    fn sql(&self) -> &str {
        &self.sql
    }

    fn names(&self) -> Vec<String> {
        self.columns.iter().map(|column| column.name.clone()).collect()
    }

    fn testable(&mut self, place: usize, _: &LogicalType) -> Result<Option<Testable>> {
        let Column { name, is_boolean, .. } = &self.columns[place];
        let (quoted, table) = (enclosed(name, '"'), &self.sql);
        // Its collation may be one that only the program that wrote the file has.
        if self.connection.prepare(&format!("SELECT {quoted} = '' FROM {table}")).is_err() {
            return Ok(None);
        }
        let query = format!("SELECT {quoted} FROM {table}");
        let kind = sqlite_kinds::common_kind(&self.connection, &query, *is_boolean).map_err(failure)?;
        // The bytes of UTF-16 sort otherwise.
        if matches!(kind, Some(Kind::Text(_))) && self.ask("PRAGMA encoding")? != [Some("UTF-8".to_owned())] {
            return Ok(None);
        }
        Ok(kind.map(|kind| Testable::new(quoted, kind)))
    }

    fn ask(&mut self, query: &str) -> Result<Vec<Option<String>>> {
        let cells = |row: &rusqlite::Row<'_>| (0..row.as_ref().column_count()).map(|index| row.get(index)).collect();
        Ok(self.connection.query_row(query, [], cells).optional().map_err(failure)?.unwrap_or_default())
    }

    fn fetch(&mut self, request: &Request, options: &ReadOptions) -> Result<Box<dyn Reader>> {
        let rows = self.spool_rows(request, options);
        // A change comes first, since it may be why the rows could not be read.
        if let Some(state) = &self.state {
            state.check_path()?;
        }
        rows
    }
}

impl SqliteTable {
    fn spool_rows(&self, request: &Request, options: &ReadOptions) -> Result<Box<dyn Reader>> {
        let mut columns: Vec<Column> = request.columns.iter().map(|place| self.columns[*place].clone()).collect();
        let names: Vec<String> = columns.iter().map(|column| enclosed(&column.name, '"')).collect();
        let mut statement = self.connection.prepare(&request.select(&names, &self.sql)).map_err(failure)?;

        let mut rows = statement.query([]).map_err(failure)?;
        let mut spool = Spool::new(&options.progress);
        while let Some(row) = rows.next().map_err(failure)? {
            for (index, column) in columns.iter_mut().enumerate() {
                let value = row.get_ref(index).map_err(failure)?;
                write(value, column.is_boolean, &mut spool);
                column.seen |= tag_of(value, column.is_boolean);
            }
            spool.end_row()?;
        }

        let mut fields = Vec::new();
        for column in columns {
            let required = self.required.as_ref().map(|required| required.contains(&column.name));
            fields.push(Field { required, ..Field::new(column.name, Stated::Tags(column.seen)) });
        }
        let info = SourceInfo { format: self.format(), decimal_mark: Some(DecimalMark::Point), ..Default::default() };
        Ok(Box::new(Delimited::of_query(spool.finish()?, fields, info, options)))
    }
}

fn describe(connection: &Connection, table: &str) -> Result<Vec<Column>> {
    let statement = connection.prepare(&format!("SELECT * FROM {table}")).map_err(failure)?;
    // The driver panics on a name or a declaration that is not UTF-8.
    let declarations = contain_panic::<_, Error>(|| Ok(statement.columns().collect::<Vec<_>>()))?;
    let mut columns = Vec::new();
    for declaration in declarations {
        let declared_type = declaration.decl_type().unwrap_or_default().to_ascii_uppercase();
        let is_boolean = declared_type.starts_with("BOOL");
        columns.push(Column { name: declaration.name().to_owned(), is_boolean, seen: Tags::NONE });
    }
    Ok(columns)
}

fn write(value: ValueRef<'_>, is_boolean: bool, spool: &mut Spool<'_>) {
    match value {
        ValueRef::Null => spool.cell(b""),
        ValueRef::Integer(0) if is_boolean => spool.cell(b"false"),
        ValueRef::Integer(1) if is_boolean => spool.cell(b"true"),
        ValueRef::Integer(value) => spool.integer(value),
        ValueRef::Real(value) => spool.float(value),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => spool.text(&binary_as_text(bytes)),
    }
}

fn tag_of(value: ValueRef<'_>, is_boolean: bool) -> Tags {
    match value {
        ValueRef::Null | ValueRef::Text([]) | ValueRef::Blob([]) => Tags::NONE,
        ValueRef::Integer(0 | 1) if is_boolean => Tags::BOOL,
        ValueRef::Integer(_) | ValueRef::Real(_) => Tags::NUMBER,
        ValueRef::Text(_) | ValueRef::Blob(_) => Tags::STRING,
    }
}

fn query_names(
    connection: &Connection,
    query: &str,
    parameters: impl rusqlite::Params,
) -> rusqlite::Result<Vec<String>> {
    connection.prepare(query)?.query_map(parameters, |row| row.get(0))?.collect()
}

pub(super) fn failure(error: rusqlite::Error) -> Error {
    Error::new(ErrorKind::Database, format_args!("SQLite reports: {error}"))
        .advise("check that the file is whole and that no writer holds it locked")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::database::pushdown::Clause;

    fn first_column() -> Request {
        Request { columns: vec![0], rows: Clause::EVERY_ROW }
    }

    fn create(path: &Path, statements: &str) -> Connection {
        let writer = Connection::open(path).unwrap();
        writer.execute_batch(statements).unwrap();
        // A tick of the file system's clock.
        std::thread::sleep(std::time::Duration::from_millis(20));
        writer
    }

    #[test]
    fn a_file_that_is_copied_over_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let [path, other] = ["a.db", "b.db"].map(|name| folder.path().join(name));
        create(&path, "CREATE TABLE t (x); INSERT INTO t VALUES (1)");
        create(&other, "CREATE TABLE t (x); INSERT INTO t VALUES (2)");
        let mut table = connect(&path, Some("t")).unwrap();
        std::fs::write(&path, std::fs::read(other).unwrap()).unwrap();
        let error = table.fetch(&first_column(), &ReadOptions::default()).err().unwrap();
        // Wine gives a rewritten file a new time of creation, which makes it another file.
        let is_taken_for_another =
            cfg!(windows) && error.to_string() == "the file was replaced while it was being read";
        if !is_taken_for_another {
            assert_eq!(error.to_string(), "the file was changed while it was being read");
        }
    }

    #[test]
    fn a_writer_with_a_log_does_not_disturb_the_read() {
        for first_checkpoint in ["", "PRAGMA wal_checkpoint(TRUNCATE)"] {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("a.db");
            let setup = "PRAGMA journal_mode = WAL; CREATE TABLE t (x); INSERT INTO t VALUES (1)";
            let writer = create(&path, &format!("{setup}; {first_checkpoint}"));
            let mut table = connect(&path, Some("t")).unwrap();
            writer.execute_batch("INSERT INTO t VALUES (2); PRAGMA wal_checkpoint").unwrap();
            let reader = table.fetch(&first_column(), &ReadOptions::default()).unwrap();
            let task = reader.tasks().unwrap().next().unwrap().unwrap();
            assert_eq!((task.load)(None).unwrap().rows(), 1);
        }
    }
}
