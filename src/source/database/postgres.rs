//! PostgreSQL. The server writes each value as text, which loses nothing and suits every type.

use postgres::error::SqlState;
use postgres::fallible_iterator::FallibleIterator;
use postgres::{Client, Row};

use super::postgres_login::log_in;
use super::query::{self, Query, refused};
use super::server::{declared_field, failure};
use super::table::{Listed, Table, identifier};
use crate::error::{Error, Result};
use crate::model::value::LogicalType;
use crate::model::{Edition, Format, ReadNote};
use crate::progress::Progress;
use crate::source::address::DatabaseUrl;
use crate::source::format::csv::Delimited;
use crate::source::format::json;
use crate::source::format::spool::{Spool, binary_as_text};
use crate::source::options::ReadOptions;
use crate::source::reader::{Field, Reader, SourceInfo};

/// One snapshot, with values written the same way whatever the server's settings.
const SESSION: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
    SET LOCAL TIME ZONE 'UTC'; SET LOCAL datestyle = ISO; SET LOCAL intervalstyle = postgres; SET LOCAL extra_float_digits = 3";

const TABLES: &str = "SELECT c.oid, n.nspname::text, c.relname::text, pg_table_is_visible(c.oid)
    FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname NOT IN ('pg_catalog', 'information_schema') ORDER BY 2, 3";

/// A table's columns, for [`with_types`].
const OF_TABLE: &str = "SELECT attnum, attname, attnotnull, atttypid, atttypmod
    FROM pg_catalog.pg_attribute WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped";
/// The same from the server's description of a query.
const OF_QUERY: &str = "SELECT place, name, NULL::bool, type, modifier
    FROM unnest($1::text[], $2::oid[], $3::int4[]) WITH ORDINALITY AS described (name, type, modifier, place)";

/// Each of the `columns` with its type, domains followed to their base, and an array's element type.
fn with_types(columns: &str) -> String {
    format!(
        "WITH RECURSIVE typed (attnum, attname, attnotnull, type, modifier) AS ({columns}
      UNION ALL
        SELECT attnum, attname, attnotnull OR typnotnull, typbasetype, typtypmod
        FROM typed JOIN pg_catalog.pg_type t ON t.oid = typed.type WHERE typtype = 'd')
    SELECT attname::text, attnotnull, t.typname::text, modifier, t.typtype = 'e', e.typname::text
    FROM typed JOIN pg_catalog.pg_type t ON t.oid = typed.type AND t.typtype <> 'd'
    LEFT JOIN pg_catalog.pg_type e ON e.oid = t.typelem AND t.typcategory = 'A' ORDER BY attnum"
    )
}

struct PostgresTable {
    client: Client,
    url: DatabaseUrl,
    /// Its columns, as [`with_types`] gives them.
    described: Vec<Row>,
    /// As it is written after `FROM`.
    sql: String,
}

struct Column {
    field: Field,
    /// What is selected for it.
    expression: String,
    transfer: Transfer,
}

/// How a column's values arrive.
enum Transfer {
    Text,
    Json,
    Binary,
    /// As text that may be `infinity`, which is given a date and this time of day.
    Time {
        midnight: &'static str,
    },
}

pub(super) fn connect(url: &DatabaseUrl, progress: &Progress) -> Result<Box<dyn Table>> {
    let failed = |error: postgres::Error| failure(url, &error);
    let mut client = log_in(url, progress)?;
    client.batch_execute(SESSION).map_err(failed)?;
    if let Some(query) = Query::parse(&url.table)? {
        let described = describe_query(&mut client, query, url)?;
        return Ok(Box::new(PostgresTable { client, url: url.clone(), described, sql: query.subquery() }));
    }
    let rows = client.query(TABLES, &[]).map_err(failed)?;
    let tables = rows.iter().map(listed_table).collect::<Result<Vec<_>, _>>().map_err(failed)?;
    let index = Listed::find(&tables, &url.table)?;
    let id: u32 = rows[index].try_get(0).map_err(failed)?;
    let described = client.query(&with_types(OF_TABLE), &[&id]).map_err(failed)?;
    Ok(Box::new(PostgresTable { client, url: url.clone(), described, sql: tables[index].sql('"') }))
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

    fn fetch(&mut self, options: &ReadOptions) -> Result<Box<dyn Reader>> {
        let mut info = SourceInfo { format: self.format(), ..SourceInfo::default() };
        let failed = |error: postgres::Error| failure(&self.url, &error);
        let columns = self.described.iter().map(|row| describe(row, options.edition));
        let columns = columns.collect::<Result<Vec<_>, _>>().map_err(failed)?;
        if columns.is_empty() {
            return Err(Error::damaged("the table has no columns").advise("name another table"));
        }

        let expressions: Vec<&str> = columns.iter().map(|column| column.expression.as_str()).collect();
        let query = format!("SELECT {} FROM {}", expressions.join(", "), self.sql);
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

/// From a row of [`with_types`].
fn describe(row: &Row, edition: Edition) -> Result<Column, postgres::Error> {
    let name: String = row.try_get(0)?;
    let required: Option<bool> = row.try_get(1)?;
    let type_name: &str = row.try_get(2)?;
    let modifier: i32 = row.try_get(3)?;
    let is_enum: bool = row.try_get(4)?;
    let element_type: Option<&str> = row.try_get(5)?;

    let logical = match element_type {
        Some(element) => LogicalType::Other(format!("list<{}>", logical_type(element, modifier))),
        None if is_enum => LogicalType::Other("enum".into()),
        None => logical_type(type_name, modifier),
    };
    let quoted = identifier(&name, '"');
    let (expression, transfer) = match type_name {
        _ if element_type.is_some() => (format!("to_json({quoted})::text"), Transfer::Json),
        "json" | "jsonb" => (format!("{quoted}::text"), Transfer::Json),
        "bytea" => (format!("{quoted}::bytea"), Transfer::Binary),
        // A cast to text would add `/32` to every host, which no client shows and no export has.
        "inet" if edition >= Edition::SECOND => (format!("pg_catalog.abbrev({quoted}::inet)"), Transfer::Text),
        "money" => (format!("{quoted}::numeric::text"), Transfer::Text),
        "date" => (format!("{quoted}::text"), Transfer::Time { midnight: "" }),
        "timestamp" => (format!("{quoted}::text"), Transfer::Time { midnight: " 00:00:00" }),
        "timestamptz" => (format!("{quoted}::text"), Transfer::Time { midnight: " 00:00:00Z" }),
        _ => (format!("{quoted}::text"), Transfer::Text),
    };
    Ok(Column { field: declared_field(name, logical, required), expression, transfer })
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

fn logical_type(name: &str, modifier: i32) -> LogicalType {
    let int = |bits| LogicalType::Int { bits, signed: true };
    // A modifier counts a four-byte header; -1 is none.
    let stated = u32::try_from(modifier.saturating_sub(4)).ok();
    match name {
        "bool" => LogicalType::Bool,
        "int2" => int(16),
        "int4" => int(32),
        "int8" | "oid" => int(64),
        "float4" => LogicalType::Float { bits: 32 },
        "float8" => LogicalType::FLOAT64,
        "numeric" => match stated {
            // The precision is the high half, and the scale the low eleven bits, signed.
            Some(bits) => LogicalType::Decimal { precision: (bits >> 16) as u16, scale: (bits as i16) << 5 >> 5 },
            None => LogicalType::Numeric,
        },
        "money" => LogicalType::Numeric,
        "date" => LogicalType::Date,
        "timestamp" => LogicalType::timestamp(None),
        "timestamptz" => LogicalType::timestamp(Some("UTC")),
        "varchar" | "bpchar" => LogicalType::String { limit: stated },
        "text" | "name" | "citext" | "char" => LogicalType::STRING,
        "bytea" => LogicalType::Other("binary".into()),
        "jsonb" => LogicalType::Other("json".into()),
        "interval" => LogicalType::Other("duration".into()),
        other => LogicalType::Other(other.into()),
    }
}
