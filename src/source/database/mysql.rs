//! MySQL and MariaDB, over the binary protocol: their text protocol rounds floats.

use mysql::prelude::Queryable;
use mysql::{Conn, DriverError, OptsBuilder, SslOpts, Value};

use super::{connect_in_time, declared_field, identifier, no_such_table, tls};
use crate::error::Result;
use crate::model::Format;
use crate::model::ReadNote;
use crate::model::value::{LogicalType, time};
use crate::source::ReadOptions;
use crate::source::address::url::{DatabaseUrl, TlsMode};
use crate::source::format::csv::Delimited;
use crate::source::format::json;
use crate::source::format::spool::{Spool, binary_as_text};
use crate::source::reader::SourceInfo;

const SESSION: [&str; 3] = ["SET NAMES utf8mb4", "SET time_zone = '+00:00'", "START TRANSACTION READ ONLY"];

const TABLES: &str = "SELECT table_schema, table_name, table_schema <=> DATABASE() FROM information_schema.tables
    WHERE table_schema NOT IN ('information_schema', 'performance_schema', 'mysql', 'sys') ORDER BY 1, 2";

pub(super) fn read(url: &DatabaseUrl, options: &ReadOptions) -> Result<Delimited> {
    let failed = |error: mysql::Error| failure(url, &error);
    let mut connection = connect(url, options)?;
    SESSION.into_iter().try_for_each(|statement| connection.query_drop(statement)).map_err(failed)?;
    let table = find_table(&mut connection, url)?;

    let (mut fields, mut expressions, mut types) = (Vec::new(), Vec::new(), Vec::new());
    for column in connection.query::<mysql::Row, _>(format!("SHOW COLUMNS FROM {table}")).map_err(failed)? {
        let text = |index| column.get_opt::<String, usize>(index).and_then(std::result::Result::ok).unwrap_or_default();
        let (name, stated) = (text(0), text(1).to_lowercase());
        let (mut logical, quoted) = (logical_type(&stated), identifier(&name, '`'));
        if logical == LogicalType::Bool {
            // Nothing keeps other numbers out of a tinyint(1).
            let other: Option<bool> = connection
                .query_first(format!("SELECT 1 FROM {table} WHERE {quoted} NOT IN (0, 1) LIMIT 1"))
                .map_err(failed)?;
            logical = other.map_or(logical, |_| LogicalType::Int { bits: 8, signed: !stated.contains("unsigned") });
        }
        expressions.push(if stated.starts_with("bit") { format!("CAST({quoted} AS UNSIGNED)") } else { quoted });
        types.push(logical.clone());
        fields.push(declared_field(name, logical, text(2) == "NO"));
    }

    let (mut spool, mut zero_dates) = (Spool::new(&options.progress), 0);
    for row in connection.exec_iter(format!("SELECT {} FROM {table}", expressions.join(", ")), ()).map_err(failed)? {
        let row = row.map_err(failed)?;
        for (index, logical) in types.iter().enumerate() {
            write(row.as_ref(index).unwrap_or(&Value::NULL), logical, &mut spool, &mut zero_dates);
        }
        spool.end_row()?;
    }
    let notes = (zero_dates > 0).then_some(ReadNote::IncompleteDates(zero_dates));
    Ok(Delimited::of_query(
        spool.finish()?,
        fields,
        SourceInfo { format: Format::MySql, notes: notes.into_iter().collect(), ..SourceInfo::default() },
        options,
    ))
}

fn write(value: &Value, logical: &LogicalType, spool: &mut Spool<'_>, zero_dates: &mut u64) {
    match (value, logical) {
        (Value::NULL, _) => spool.cell(b""),
        (Value::Int(0) | Value::UInt(0), LogicalType::Bool) => spool.cell(b"false"),
        (Value::Int(1) | Value::UInt(1), LogicalType::Bool) => spool.cell(b"true"),
        (Value::Int(value), _) => spool.integer(*value),
        (Value::UInt(value), _) => spool.integer(*value),
        (Value::Float(value), _) => spool.float(*value),
        (Value::Double(value), _) => spool.float(*value),
        (Value::Bytes(text), LogicalType::Other(name)) if name == "json" => {
            spool.cell(json::canonical(text).as_deref().unwrap_or(text))
        }
        // ZEROFILL pads a decimal with zeros, which would make it a code.
        (Value::Bytes(digits), LogicalType::Decimal { .. }) => {
            let zeros = digits.windows(2).take_while(|pair| pair[0] == b'0' && pair[1].is_ascii_digit()).count();
            spool.cell(&digits[zeros..]);
        }
        (Value::Bytes(bytes), _) => spool.cell(&binary_as_text(bytes)),
        (Value::Date(_, 0, ..) | Value::Date(_, _, 0, ..), _) => {
            *zero_dates += 1;
            spool.cell(b"");
        }
        (Value::Date(year, month, day, hour, minute, second, micros), _) => {
            let clock = match logical {
                LogicalType::Timestamp { zone } => {
                    format!(" {hour:02}:{minute:02}:{second:02}.{micros:06}{}", if zone.is_some() { "Z" } else { "" })
                }
                _ => String::new(),
            };
            spool.cell(format!("{year:04}-{month:02}-{day:02}{clock}").as_bytes());
        }
        (Value::Time(negative, days, hours, minutes, seconds, micros), _) => {
            let seconds =
                ((i128::from(*days) * 24 + i128::from(*hours)) * 60 + i128::from(*minutes)) * 60 + i128::from(*seconds);
            let nanos = (seconds * 1_000_000 + i128::from(*micros)) * 1000;
            spool.cell(time::spell_clock(if *negative { -nanos } else { nanos }).as_bytes());
        }
    }
}

/// The driver wraps each cause in the name of its own variant.
fn failure(url: &DatabaseUrl, error: &mysql::Error) -> crate::Error {
    url.failure(match error {
        mysql::Error::IoError(cause) => cause,
        mysql::Error::MySqlError(cause) => cause,
        mysql::Error::DriverError(cause) => cause,
        other => other,
    })
}

fn connect(url: &DatabaseUrl, options: &ReadOptions) -> Result<Conn> {
    if let Some(path) = &url.authority_file {
        tls::authorities(path)?;
    }
    let is_socket = url.host.starts_with('/');
    let plain = OptsBuilder::new()
        .ip_or_hostname(Some(&url.host).filter(|_| !is_socket))
        .socket(Some(&url.host).filter(|_| is_socket))
        .prefer_socket(false)
        .tcp_port(url.port.unwrap_or(3306))
        .tcp_connect_timeout(Some(url.timeout))
        .user(url.user.as_ref())
        .pass(url.password.as_ref())
        .db_name(url.database.as_ref());
    let tls = SslOpts::default()
        .with_root_cert_path(url.authority_file.clone())
        .with_danger_accept_invalid_certs(url.tls < TlsMode::VerifyCa)
        .with_danger_skip_domain_validation(url.tls < TlsMode::VerifyFull);
    let (secured, owned) =
        (plain.clone().ssl_opts((url.tls != TlsMode::Disable && !is_socket).then_some(tls)), url.clone());
    connect_in_time(url, &options.progress, move || {
        let connection = match Conn::new(secured) {
            Err(mysql::Error::DriverError(DriverError::TlsNotSupported)) if owned.tls == TlsMode::Prefer => {
                Conn::new(plain)
            }
            outcome => outcome,
        };
        connection.map_err(|error| failure(&owned, &error))
    })
}

/// The table's quoted name. The user's text is only ever compared with the catalogue's.
fn find_table(connection: &mut Conn, url: &DatabaseUrl) -> Result<String> {
    let tables = connection.query_opt::<(String, String, bool), _>(TABLES).map_err(|error| failure(url, &error))?;
    let tables: Vec<_> = tables.into_iter().flatten().collect();
    let unqualified = tables.iter().find(|(_, name, current)| *current && *name == url.table);
    match unqualified.or_else(|| tables.iter().find(|(schema, name, _)| format!("{schema}.{name}") == url.table)) {
        Some((schema, name, _)) => Ok(format!("{}.{}", identifier(schema, '`'), identifier(name, '`'))),
        None => {
            let names = tables
                .iter()
                .map(|(schema, name, current)| if *current { name.clone() } else { format!("{schema}.{name}") });
            Err(no_such_table(Some(&url.table), &names.collect::<Vec<_>>()))
        }
    }
}

/// From a type as `SHOW COLUMNS` states it, such as `decimal(10,2) unsigned`.
fn logical_type(stated: &str) -> LogicalType {
    let name = stated.split(['(', ' ']).next().unwrap_or_default();
    let arguments = stated.split(['(', ')']).nth(1).unwrap_or_default();
    let mut numbers = arguments.split(',').map(|number| number.trim().parse::<u16>().ok());
    let (first, second) = (numbers.next().flatten(), numbers.next().flatten());
    let int = |bits| LogicalType::Int { bits, signed: !stated.contains("unsigned") };
    match name {
        // BOOLEAN is another name for tinyint(1).
        "tinyint" | "bit" if first == Some(1) => LogicalType::Bool,
        "tinyint" => int(8),
        "smallint" | "year" => int(16),
        "mediumint" => int(24),
        "int" | "integer" => int(32),
        "bigint" => int(64),
        "bit" => LogicalType::Int { bits: 64, signed: false },
        "float" => LogicalType::Float { bits: 32 },
        "double" => LogicalType::FLOAT64,
        "decimal" => LogicalType::Decimal { precision: first.unwrap_or(10), scale: second.unwrap_or(0) as i16 },
        "date" => LogicalType::Date,
        "datetime" => LogicalType::timestamp(None),
        "timestamp" => LogicalType::timestamp(Some("UTC")),
        "char" | "varchar" => LogicalType::String { limit: first.map(u32::from) },
        _ if name.ends_with("text") => LogicalType::STRING,
        _ if name.ends_with("blob") || name.ends_with("binary") => LogicalType::Other("binary".into()),
        other => LogicalType::Other(other.into()),
    }
}
