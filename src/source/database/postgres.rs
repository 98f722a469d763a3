//! PostgreSQL. The server writes each value as text, which loses nothing and suits every type.

use postgres::error::SqlState;
use postgres::fallible_iterator::FallibleIterator;
use postgres::{Client, Row};

use super::postgres_login::log_in;
use super::postgres_types::{self, OF_QUERY, OF_TABLE, Transfer, describe, with_types};
use super::pushdown::{Dialect, Testable};
use super::query::{self, Query, refused};
use super::server::failure;
use super::table::{Listed, Request, Table};
use crate::error::{Error, Result};
use crate::model::value::LogicalType;
use crate::model::{Format, ReadNote};
use crate::progress::Progress;
use crate::source::address::DatabaseUrl;
use crate::source::format::csv::Delimited;
use crate::source::format::json;
use crate::source::format::spool::{Spool, binary_as_text};
use crate::source::options::ReadOptions;
use crate::source::reader::{Reader, SourceInfo};

/// One snapshot, with values written the same way whatever the server's settings.
const SESSION: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
    SET LOCAL TIME ZONE 'UTC'; SET LOCAL datestyle = ISO; SET LOCAL intervalstyle = postgres; SET LOCAL extra_float_digits = 3";

const TABLES: &str = "SELECT c.oid, n.nspname::text, c.relname::text, pg_table_is_visible(c.oid)
    FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname NOT IN ('pg_catalog', 'information_schema') ORDER BY 2, 3";

struct PostgresTable {
    client: Client,
    url: DatabaseUrl,
    /// Its columns, as [`with_types`] gives them.
    described: Vec<Row>,
    /// As it is written after `FROM`.
    sql: String,
    is_utf8: bool,
}

pub(super) fn connect(url: &DatabaseUrl, progress: &Progress) -> Result<Box<dyn Table>> {
    let failed = |error: postgres::Error| failure(url, &error);
    let mut client = log_in(url, progress)?;
    client.batch_execute(SESSION).map_err(failed)?;
    let encoding = client.query_one("SHOW server_encoding", &[]).map_err(failed)?;
    let is_utf8 = encoding.try_get::<_, &str>(0).map_err(failed)? == "UTF8";
    if let Some(query) = Query::parse(&url.table)? {
        let described = describe_query(&mut client, query, url)?;
        return Ok(Box::new(PostgresTable { client, url: url.clone(), described, sql: query.subquery(), is_utf8 }));
    }
    let rows = client.query(TABLES, &[]).map_err(failed)?;
    let tables = rows.iter().map(listed_table).collect::<Result<Vec<_>, _>>().map_err(failed)?;
    let index = Listed::find(&tables, &url.table)?;
    let id: u32 = rows[index].try_get(0).map_err(failed)?;
    let described = client.query(&with_types(OF_TABLE), &[&id]).map_err(failed)?;
    Ok(Box::new(PostgresTable { client, url: url.clone(), described, sql: tables[index].sql('"'), is_utf8 }))
}

fn describe_query(client: &mut Client, query: Query<'_>, url: &DatabaseUrl) -> Result<Vec<Row>> {
    let failed = |error: postgres::Error| refused(failure(url, &error));
    client.prepare(query.statement).map_err(failed)?;
    let statement = client.prepare(&format!("SELECT * FROM {}", query.subquery())).map_err(failed)?;
    let names: Vec<&str> = statement.columns().iter().map(|column| column.name()).collect();
    let types: Vec<u32> = statement.columns().iter().map(|column| column.type_().oid()).collect();
    let modifiers: Vec<i32> = statement.columns().iter().map(|column| column.type_modifier()).collect();
    query::check_names(names.iter().copied())?;
    client.query(&with_types(OF_QUERY), &[&names, &types, &modifiers]).map_err(failed)
}

/// From a row of [`TABLES`].
fn listed_table(row: &Row) -> Result<Listed, postgres::Error> {
    Ok(Listed { schema: row.try_get(1)?, name: row.try_get(2)?, is_visible: row.try_get(3)? })
}

impl Table for PostgresTable {
    fn format(&self) -> Format {
        Format::PostgreSql
    }

    fn dialect(&self) -> Dialect {
        Dialect::Postgres
    }

    fn sql(&self) -> &str {
        &self.sql
    }

    fn names(&self) -> Vec<String> {
        self.described.iter().map(|row| row.try_get(0).unwrap_or_default()).collect()
    }

    fn testable(&mut self, place: usize, logical: &LogicalType) -> Result<Option<Testable>> {
        let column = postgres_types::testable(&self.described[place], logical, self.is_utf8);
        column.map(Some).map_err(|error| failure(&self.url, &error))
    }

    fn ask(&mut self, query: &str) -> Result<Vec<Option<String>>> {
        let failed = |error: postgres::Error| failure(&self.url, &error);
        let Some(row) = self.client.query_opt(query, &[]).map_err(failed)? else { return Ok(Vec::new()) };
        (0..row.len()).map(|index| row.try_get(index).map_err(failed)).collect()
    }

    fn fetch(&mut self, request: &Request, options: &ReadOptions) -> Result<Box<dyn Reader>> {
        let mut info = SourceInfo { format: self.format(), ..SourceInfo::default() };
        let failed = |error: postgres::Error| failure(&self.url, &error);
        let columns = request.columns.iter().map(|place| describe(&self.described[*place], options.edition));
        let columns = columns.collect::<Result<Vec<_>, _>>().map_err(failed)?;
        if columns.is_empty() {
            return Err(Error::damaged("the table has no columns").advise("name another table"));
        }

        let expressions: Vec<String> = columns.iter().map(|column| column.expression.clone()).collect();
        let query = request.select(&expressions, &self.sql);
        if is_filtered_by_policy(&mut self.client, &query).map_err(failed)? {
            info.notes.push(ReadNote::RowSecurity);
        }
        let mut rows = self.client.query_raw(&query, std::iter::empty::<i32>()).map_err(failed)?;
        let mut writer = CellWriter { spool: Spool::new(&options.progress), saw_infinity: false };
        while let Some(row) = rows.next().map_err(failed)? {
            for (index, column) in columns.iter().enumerate() {
                writer.write(&row, index, &column.transfer).map_err(failed)?;
            }
            writer.spool.end_row()?;
        }

        if writer.saw_infinity {
            info.notes.push(ReadNote::InfiniteTimes);
        }
        let fields = columns.into_iter().map(|column| column.field).collect();
        Ok(Box::new(Delimited::of_query(writer.spool.finish()?, fields, info, options)))
    }
}

/// Whether row-level security applies to `query` for this user, through any number of views.
///
/// With `row_security` off, the server refuses such a query. If it refuses for another reason, so will it the real one.
fn is_filtered_by_policy(client: &mut Client, query: &str) -> Result<bool, postgres::Error> {
    client.batch_execute("SAVEPOINT probe")?;
    let outcome = client.batch_execute(&format!("SET LOCAL row_security = off; {query} LIMIT 0"));
    client.batch_execute("ROLLBACK TO SAVEPOINT probe")?;
    Ok(outcome.is_err_and(|error| error.code() == Some(&SqlState::INSUFFICIENT_PRIVILEGE)))
}

struct CellWriter<'a> {
    spool: Spool<'a>,
    saw_infinity: bool,
}

impl CellWriter<'_> {
    fn write(&mut self, row: &Row, index: usize, transfer: &Transfer) -> Result<(), postgres::Error> {
        match transfer {
            Transfer::Text => match row.try_get::<_, Option<&str>>(index)? {
                Some(text) => self.spool.text(text.as_bytes()),
                None => self.spool.cell(b""),
            },
            Transfer::Json => {
                let text = text_at(row, index)?.as_bytes();
                self.spool.cell(json::canonical(text).as_deref().unwrap_or(text));
            }
            Transfer::Binary => match row.try_get::<_, Option<&[u8]>>(index)? {
                Some(bytes) => self.spool.text(&binary_as_text(bytes)),
                None => self.spool.cell(b""),
            },
            Transfer::Time { midnight } => match text_at(row, index)? {
                "infinity" => self.write_infinity("9999-12-31", midnight),
                "-infinity" => self.write_infinity("0001-01-01", midnight),
                text => self.spool.cell(text.as_bytes()),
            },
        }
        Ok(())
    }

    fn write_infinity(&mut self, date: &str, midnight: &str) {
        self.saw_infinity = true;
        self.spool.cell(format!("{date}{midnight}").as_bytes());
    }
}

/// Empty for a null.
fn text_at(row: &Row, index: usize) -> Result<&str, postgres::Error> {
    let text: Option<&str> = row.try_get(index)?;
    Ok(text.unwrap_or_default())
}
