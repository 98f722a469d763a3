//! MySQL and MariaDB, over the binary protocol: their text protocol rounds floats.

use mysql::prelude::Queryable;
use mysql::{ClientIdentity, Conn, DriverError, OptsBuilder, Row, SslOpts, Value};

use super::mysql_types::{self, logical_type, stated_type};
use super::pushdown::{Dialect, Testable};
use super::query::{Query, refused};
use super::server::{self, connect_in_time, declared_field};
use super::table::{Listed, Request, Table};
use super::tls;
use super::tls_identity::Identity;
use crate::error::{Error, Result};
use crate::model::value::{LogicalType, time};
use crate::model::{Edition, Format, ReadNote};
use crate::progress::Progress;
use crate::source::address::{DatabaseUrl, TlsMode};
use crate::source::certificates;
use crate::source::format::csv::Delimited;
use crate::source::format::json;
use crate::source::format::spool::{Spool, binary_as_text};
use crate::source::options::ReadOptions;
use crate::source::reader::{Reader, SourceInfo};
use crate::text::enclosed;

const USUAL_PORT: u16 = 3306;

const SESSION: [&str; 3] = ["SET NAMES utf8mb4", "SET time_zone = '+00:00'", "START TRANSACTION READ ONLY"];

const TABLES: &str = "SELECT table_schema, table_name, table_schema <=> DATABASE() FROM information_schema.tables
    WHERE table_schema NOT IN ('information_schema', 'performance_schema', 'mysql', 'sys') ORDER BY 1, 2";

struct MySqlTable {
    connection: Conn,
    url: DatabaseUrl,
    /// As it is written after `FROM`.
    sql: String,
    declared: Vec<Declared>,
}

/// A column as the server describes it.
struct Declared {
    name: String,
    /// Its type, such as `decimal(10,2) unsigned`.
    stated: String,
    required: Option<bool>,
    is_checked_as_json: bool,
    is_utf8mb4: bool,
    /// Of a tinyint(1), once it is known.
    holds_other_numbers: Option<bool>,
}

struct Column {
    name: String,
    logical: LogicalType,
    required: Option<bool>,
    /// What is selected for it.
    expression: String,
}

pub(super) fn connect(url: &DatabaseUrl, progress: &Progress) -> Result<Box<dyn Table>> {
    let failed = |error: mysql::Error| failure(url, &error);
    let mut connection = log_in(url, progress)?;
    for statement in SESSION {
        connection.query_drop(statement).map_err(failed)?;
    }
    if let Some(query) = Query::parse(&url.table)? {
        let declared = declared_by_query(&mut connection, query).map_err(|error| refused(failed(error)))?;
        return Ok(Box::new(MySqlTable { connection, url: url.clone(), sql: query.subquery(), declared }));
    }
    let mut tables = Vec::new();
    // A row that does not convert has a name that is not text, which no address could give.
    for (schema, name, is_visible) in connection.query_opt(TABLES).map_err(failed)?.into_iter().flatten() {
        tables.push(Listed { schema, name, is_visible });
    }
    let index = Listed::find(&tables, &url.table)?;
    let sql = tables[index].sql('`');
    let declared = declared_by_table(&mut connection, &sql).map_err(failed)?;
    Ok(Box::new(MySqlTable { connection, url: url.clone(), sql, declared }))
}

pub(super) fn log_in(url: &DatabaseUrl, progress: &Progress) -> Result<Conn> {
    tls::install_provider();
    if let Some(path) = url.authority_file() {
        // The driver reads the file itself, and would not say what is wrong with it.
        certificates::authorities(path)?;
    }
    let is_socket = url.is_socket();
    let mut plain = OptsBuilder::new()
        .prefer_socket(false)
        .tcp_port(url.port.unwrap_or(USUAL_PORT))
        .tcp_connect_timeout(Some(url.timeout))
        .user(url.user.as_ref())
        .pass(url.password.as_ref())
        .db_name(url.database.as_ref());
    plain = if is_socket { plain.socket(Some(&url.host)) } else { plain.ip_or_hostname(Some(&url.host)) };

    let mut preferred = plain.clone();
    if url.tls() != TlsMode::Disable && !is_socket {
        preferred = preferred.ssl_opts(tls_options(url).with_client_identity(identity_of(url)?));
    }
    let owned_url = url.clone();
    connect_in_time(url, progress, move || {
        let may_be_plain = owned_url.tls() == TlsMode::Prefer;
        let connection = match Conn::new(preferred) {
            Err(mysql::Error::DriverError(DriverError::TlsNotSupported)) if may_be_plain => Conn::new(plain),
            outcome => outcome,
        };
        connection.map_err(|error| failure(&owned_url, &error))
    })
}

fn identity_of(url: &DatabaseUrl) -> Result<Option<ClientIdentity>> {
    let Some(certificate) = &url.certificate else { return Ok(None) };
    let key = url.private_key.as_ref().unwrap_or(certificate);
    // The driver reads these itself too.
    Identity::read(certificate, key)?;
    Ok(Some(ClientIdentity::new(certificate.clone(), key.clone())))
}

fn tls_options(url: &DatabaseUrl) -> SslOpts {
    SslOpts::default()
        .with_root_cert_path(url.authority_file().cloned())
        .with_danger_accept_invalid_certs(url.tls() < TlsMode::VerifyCa)
        .with_danger_skip_domain_validation(url.tls() < TlsMode::VerifyFull)
}

impl Table for MySqlTable {
    fn format(&self) -> Format {
        Format::MySql
    }

    fn dialect(&self) -> Dialect {
        Dialect::MySql
    }

    fn sql(&self) -> &str {
        &self.sql
    }

    fn names(&self) -> Vec<String> {
        self.declared.iter().map(|column| column.name.clone()).collect()
    }

    fn testable(&mut self, place: usize, logical: &LogicalType) -> Result<Option<Testable>> {
        let Declared { name, stated, is_utf8mb4, .. } = &self.declared[place];
        Ok(Some(mysql_types::testable(enclosed(name, '`'), stated, logical, *is_utf8mb4)))
    }

    fn ask(&mut self, query: &str) -> Result<Vec<Option<String>>> {
        let row: Option<Row> = self.connection.exec_first(query, ()).map_err(|error| failure(&self.url, &error))?;
        let Some(row) = row else { return Ok(Vec::new()) };
        Ok((0..row.len()).map(|index| row.get_opt(index)?.ok()).collect())
    }

    fn fetch(&mut self, request: &Request, options: &ReadOptions) -> Result<Box<dyn Reader>> {
        let mut info = SourceInfo { format: self.format(), ..SourceInfo::default() };
        let failed = |error: mysql::Error| failure(&self.url, &error);
        let mut columns = Vec::new();
        for place in &request.columns {
            let declared = &mut self.declared[*place];
            columns.push(describe(&mut self.connection, &self.sql, declared, options.edition).map_err(failed)?);
        }

        let expressions: Vec<String> = columns.iter().map(|column| column.expression.clone()).collect();
        let query = request.select(&expressions, &self.sql);
        let mut writer = CellWriter { spool: Spool::new(&options.progress), incomplete_dates: 0 };
        for row in self.connection.exec_iter(query, ()).map_err(failed)? {
            let row = row.map_err(failed)?;
            for (index, column) in columns.iter().enumerate() {
                writer.write(row.as_ref(index).unwrap_or(&Value::NULL), &column.logical);
            }
            writer.spool.end_row()?;
        }

        if writer.incomplete_dates > 0 {
            info.notes.push(ReadNote::IncompleteDates(writer.incomplete_dates));
        }
        let fields = columns.into_iter().map(|column| declared_field(column.name, column.logical, column.required));
        Ok(Box::new(Delimited::of_query(writer.spool.finish()?, fields.collect(), info, options)))
    }
}

fn declared_by_table(connection: &mut Conn, table: &str) -> mysql::Result<Vec<Declared>> {
    let rows: Vec<Row> = connection.query(format!("SHOW FULL COLUMNS FROM {table}"))?;
    let definition = definition(connection, table)?;
    let declared = |row: &Row| Declared {
        name: text_at(row, 0),
        stated: text_at(row, 1).to_lowercase(),
        required: Some(text_at(row, 3) == "NO"),
        is_utf8mb4: text_at(row, 2).starts_with("utf8mb4"),
        holds_other_numbers: None,
        is_checked_as_json: is_checked_as_json(&text_at(row, 0), &definition),
    };
    Ok(rows.iter().map(declared).collect())
}

fn declared_by_query(connection: &mut Conn, query: Query<'_>) -> mysql::Result<Vec<Declared>> {
    connection.prep(query.statement)?;
    let statement = connection.prep(format!("SELECT * FROM {}", query.subquery()))?;
    let declared = |column: &mysql::Column| Declared {
        name: column.name_str().into_owned(),
        stated: stated_type(column),
        required: None,
        is_checked_as_json: false,
        is_utf8mb4: false,
        holds_other_numbers: None,
    };
    Ok(statement.columns().iter().map(declared).collect())
}

fn describe(connection: &mut Conn, table: &str, declared: &mut Declared, edition: Edition) -> mysql::Result<Column> {
    let stated = &declared.stated;
    let quoted = enclosed(&declared.name, '`');
    let mut logical = logical_type(stated);
    if edition >= Edition::SECOND && stated == "longtext" && declared.is_checked_as_json {
        logical = logical_type("json");
    }
    if logical == LogicalType::Bool && declared.holds_other_numbers.is_none() {
        // Nothing keeps other numbers out of a tinyint(1).
        let query = format!("SELECT 1 FROM {table} WHERE {quoted} NOT IN (0, 1) LIMIT 1");
        declared.holds_other_numbers = Some(connection.exec_first::<Row, _, _>(query, ())?.is_some());
    }
    if declared.holds_other_numbers == Some(true) {
        logical = LogicalType::Int { bits: 8, signed: !stated.contains("unsigned") };
    }
    let expression = if stated.starts_with("bit") { format!("CAST({quoted} AS UNSIGNED)") } else { quoted };
    Ok(Column { name: declared.name.clone(), logical, required: declared.required, expression })
}

/// The statement that would create `table`. Empty if the user may not see it, as is usual for a view.
fn definition(connection: &mut Conn, table: &str) -> mysql::Result<String> {
    match connection.query_first::<Row, _>(format!("SHOW CREATE TABLE {table}")) {
        Ok(Some(row)) => Ok(text_at(&row, 1)),
        Ok(None) | Err(mysql::Error::MySqlError(_)) => Ok(String::new()),
        Err(error) => Err(error),
    }
}

/// In MariaDB, JSON is another name for LONGTEXT with this check. The quotes depend on the server's mode.
fn is_checked_as_json(column: &str, definition: &str) -> bool {
    ['`', '"'].into_iter().any(|quote| definition.contains(&format!("CHECK (json_valid({}))", enclosed(column, quote))))
}

fn text_at(row: &Row, index: usize) -> String {
    match row.get_opt(index) {
        Some(Ok(text)) => text,
        _ => String::new(),
    }
}

struct CellWriter<'a> {
    spool: Spool<'a>,
    /// How many dates such as `0000-00-00` were written as null.
    incomplete_dates: u64,
}

impl CellWriter<'_> {
    fn write(&mut self, value: &Value, logical: &LogicalType) {
        let spool = &mut self.spool;
        match (value, logical) {
            (Value::NULL, _) => spool.cell(b""),
            (Value::Int(0) | Value::UInt(0), LogicalType::Bool) => spool.cell(b"false"),
            (Value::Int(1) | Value::UInt(1), LogicalType::Bool) => spool.cell(b"true"),
            (Value::Int(value), _) => spool.integer(*value),
            (Value::UInt(value), _) => spool.integer(*value),
            (Value::Float(value), _) => spool.float(*value),
            (Value::Double(value), _) => spool.float(*value),
            (Value::Bytes(text), LogicalType::Other(name)) if name == "json" => {
                spool.cell(json::canonical(text).as_deref().unwrap_or(text));
            }
            (Value::Bytes(digits), LogicalType::Decimal { .. }) => spool.cell(without_padding(digits)),
            (Value::Bytes(bytes), _) => spool.text(&binary_as_text(bytes)),
            (Value::Date(_, month, day, ..), _) if *month == 0 || *day == 0 => {
                self.incomplete_dates += 1;
                spool.cell(b"");
            }
            (Value::Date(year, month, day, hour, minute, second, micros), LogicalType::Timestamp { zone }) => {
                let zone = if zone.is_some() { "Z" } else { "" };
                let text = format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{micros:06}{zone}");
                spool.cell(text.as_bytes());
            }
            (Value::Date(year, month, day, ..), _) => spool.cell(format!("{year:04}-{month:02}-{day:02}").as_bytes()),
            (Value::Time(is_negative, days, hours, minutes, seconds, micros), _) => {
                let hours = i128::from(*days) * 24 + i128::from(*hours);
                let minutes = hours * 60 + i128::from(*minutes);
                let seconds = minutes * 60 + i128::from(*seconds);
                let nanos = (seconds * 1_000_000 + i128::from(*micros)) * 1000;
                spool.cell(time::spell_clock(if *is_negative { -nanos } else { nanos }).as_bytes());
            }
        }
    }
}

/// ZEROFILL pads a decimal with zeros, which would make it a code.
fn without_padding(mut digits: &[u8]) -> &[u8] {
    while let [b'0', b'0'..=b'9', ..] = digits {
        digits = &digits[1..];
    }
    digits
}

/// The driver wraps each cause in the name of its own variant.
pub(super) fn failure(url: &DatabaseUrl, error: &mysql::Error) -> Error {
    let cause: &dyn std::error::Error = match error {
        mysql::Error::IoError(cause) => cause,
        mysql::Error::MySqlError(cause) => cause,
        mysql::Error::DriverError(cause) => cause,
        other => other,
    };
    server::failure(url, cause)
}
