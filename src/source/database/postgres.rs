//! PostgreSQL. The server writes each value as text, which loses nothing and suits every type.

use postgres::config::SslMode;
use postgres::fallible_iterator::FallibleIterator;
use postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{connect_in_time, declared_field, identifier, no_such_table, tls};
use crate::error::Result;
use crate::model::Format;
use crate::model::ReadNote;
use crate::model::value::LogicalType;
use crate::source::ReadOptions;
use crate::source::address::url::{DatabaseUrl, TlsMode};
use crate::source::format::csv::Delimited;
use crate::source::format::json;
use crate::source::format::spool::{Spool, binary_as_text};
use crate::source::reader::SourceInfo;

const SESSION: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
    SET LOCAL TIME ZONE 'UTC'; SET LOCAL datestyle = ISO; SET LOCAL intervalstyle = postgres; SET LOCAL extra_float_digits = 3";

const TABLES: &str = "SELECT c.oid, n.nspname::text, c.relname::text, pg_table_is_visible(c.oid)
    FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname NOT IN ('pg_catalog', 'information_schema') ORDER BY 2, 3";

/// Each column with its type, domains followed to their base, and an array's element type.
const COLUMNS: &str = "WITH RECURSIVE typed AS (
        SELECT attnum, attname, attnotnull, atttypid AS type, atttypmod AS modifier
        FROM pg_catalog.pg_attribute WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped
      UNION ALL
        SELECT attnum, attname, attnotnull OR typnotnull, typbasetype, typtypmod
        FROM typed JOIN pg_catalog.pg_type t ON t.oid = typed.type WHERE typtype = 'd')
    SELECT attname::text, attnotnull, t.typname::text, modifier, t.typtype = 'e', e.typname::text
    FROM typed JOIN pg_catalog.pg_type t ON t.oid = typed.type AND t.typtype <> 'd'
    LEFT JOIN pg_catalog.pg_type e ON e.oid = t.typelem AND t.typcategory = 'A' ORDER BY attnum";

pub(super) fn read(url: &DatabaseUrl, options: &ReadOptions) -> Result<Delimited> {
    let failed = |error: postgres::Error| url.failure(&error);
    let mut client = connect(url, options)?;
    client.batch_execute(SESSION).map_err(failed)?;
    let (id, table) = find_table(&mut client, url)?;

    let (mut fields, mut expressions, mut transfers) = (Vec::new(), Vec::new(), Vec::new());
    for column in client.query(COLUMNS, &[&id]).map_err(failed)? {
        let describe = || {
            Ok((
                column.try_get(0)?,
                column.try_get(1)?,
                column.try_get(2)?,
                column.try_get(3)?,
                column.try_get(4)?,
                column.try_get(5)?,
            ))
        };
        let (name, required, type_name, modifier, is_enum, element): (String, bool, &str, i32, bool, Option<&str>) =
            describe().map_err(failed)?;
        let logical = match element {
            Some(element) => LogicalType::Other(format!("list<{}>", logical_type(element, modifier))),
            None if is_enum => LogicalType::Other("enum".into()),
            None => logical_type(type_name, modifier),
        };
        let quoted = identifier(&name, '"');
        let (expression, transfer) = match type_name {
            _ if element.is_some() => (format!("to_json({quoted})::text"), Transfer::Json),
            "json" | "jsonb" => (format!("{quoted}::text"), Transfer::Json),
            "bytea" => (format!("{quoted}::bytea"), Transfer::Binary),
            "money" => (format!("{quoted}::numeric::text"), Transfer::Text),
            "date" => (format!("{quoted}::text"), Transfer::Time("")),
            "timestamp" => (format!("{quoted}::text"), Transfer::Time(" 00:00:00")),
            "timestamptz" => (format!("{quoted}::text"), Transfer::Time(" 00:00:00Z")),
            _ => (format!("{quoted}::text"), Transfer::Text),
        };
        expressions.push(expression);
        transfers.push(transfer);
        fields.push(declared_field(name, logical, required));
    }
    if fields.is_empty() {
        return Err(crate::Error::damaged("the table has no columns").advise("name another table"));
    }

    let query = format!("SELECT {} FROM {table}", expressions.join(", "));
    let mut rows = client.query_raw(&query, std::iter::empty::<i32>()).map_err(failed)?;
    let (mut spool, mut saw_infinity) = (Spool::new(&options.progress), false);
    while let Some(row) = rows.next().map_err(failed)? {
        for (index, transfer) in transfers.iter().enumerate() {
            if let Transfer::Binary = transfer {
                spool
                    .cell(&binary_as_text(row.try_get::<_, Option<&[u8]>>(index).map_err(failed)?.unwrap_or_default()));
                continue;
            }
            match (transfer, row.try_get::<_, Option<&str>>(index).map_err(failed)?.unwrap_or_default()) {
                (Transfer::Json, text) => {
                    spool.cell(json::canonical(text.as_bytes()).as_deref().unwrap_or(text.as_bytes()))
                }
                (Transfer::Time(clock), text @ ("infinity" | "-infinity")) => {
                    saw_infinity = true;
                    spool.cell(
                        format!("{}{clock}", if text == "infinity" { "9999-12-31" } else { "0001-01-01" }).as_bytes(),
                    );
                }
                (_, text) => spool.cell(text.as_bytes()),
            }
        }
        spool.end_row()?;
    }
    let notes = saw_infinity.then_some(ReadNote::InfiniteTimes);
    Ok(Delimited::of_query(
        spool.finish()?,
        fields,
        SourceInfo { format: Format::PostgreSql, notes: notes.into_iter().collect(), ..SourceInfo::default() },
        options,
    ))
}

enum Transfer {
    Text,
    Json,
    Binary,
    /// With what follows the date in a value of this type.
    Time(&'static str),
}

fn connect(url: &DatabaseUrl, options: &ReadOptions) -> Result<Client> {
    let mut config = Config::new();
    config.host(&url.host).port(url.port.unwrap_or(5432)).application_name("datasemver").connect_timeout(url.timeout);
    url.user.as_ref().map(|user| config.user(user));
    url.password.as_ref().map(|password| config.password(password));
    url.database.as_ref().map(|database| config.dbname(database));
    url.server_options.as_ref().map(|options| config.options(options));
    config.ssl_mode(match url.tls {
        TlsMode::Disable => SslMode::Disable,
        TlsMode::Prefer => SslMode::Prefer,
        TlsMode::Require | TlsMode::VerifyCa | TlsMode::VerifyFull => SslMode::Require,
    });
    let (tls, owned) = (MakeRustlsConnect::new(tls::client_config(url)?), url.clone());
    connect_in_time(url, &options.progress, move || config.connect(tls).map_err(|error| owned.failure(&error)))
}

/// The table's id and quoted name. The user's text is only ever compared with the catalogue's.
fn find_table(client: &mut Client, url: &DatabaseUrl) -> Result<(u32, String)> {
    let rows = client.query(TABLES, &[]).map_err(|error| url.failure(&error))?;
    let tables = rows.iter().map(|row| Ok((row.try_get(0)?, row.try_get(1)?, row.try_get(2)?, row.try_get(3)?)));
    let tables: Vec<(u32, &str, &str, bool)> =
        tables.collect::<Result<_, postgres::Error>>().map_err(|error| url.failure(&error))?;
    let unqualified = tables.iter().find(|(_, _, name, visible)| *visible && *name == url.table);
    match unqualified.or_else(|| tables.iter().find(|(_, schema, name, _)| format!("{schema}.{name}") == url.table)) {
        Some((id, schema, name, _)) => Ok((*id, format!("{}.{}", identifier(schema, '"'), identifier(name, '"')))),
        None => {
            let names = tables.iter().map(
                |(_, schema, name, visible)| if *visible { (*name).to_owned() } else { format!("{schema}.{name}") },
            );
            Err(no_such_table(Some(&url.table), &names.collect::<Vec<_>>()))
        }
    }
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
        // The scale is the low eleven bits, signed.
        "numeric" => stated.map_or(LogicalType::Numeric, |bits| LogicalType::Decimal {
            precision: (bits >> 16) as u16,
            scale: (bits as i16) << 5 >> 5,
        }),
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
