//! Database tables. Each is read once, in one read-only query, and spooled.

#[cfg(feature = "duckdb")]
mod duckdb;
mod mysql;
mod postgres;
mod sqlite;
mod tls;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::address::url::{DatabaseUrl, Server};
#[cfg(feature = "duckdb")]
pub(super) use duckdb::read as read_duckdb;
pub(super) use sqlite::read as read_sqlite;

use super::ReadOptions;
pub(crate) use tls::provider as tls_provider;

use super::format::csv::Delimited;
use super::reader::{Field, Stated};
use crate::error::{Error, ErrorKind, Result};
use crate::model::value::LogicalType;
use crate::progress::Progress;
use crate::text::{nearest, quoted, some_of};

pub(super) fn read_server(url: &DatabaseUrl, options: &ReadOptions) -> Result<Delimited> {
    // An error means that a provider is installed already, which is as good.
    let _ = tls::provider().install_default();
    match url.server {
        Server::Postgres => postgres::read(url, options),
        Server::MySql => mysql::read(url, options),
    }
}

/// Both servers keep time to the microsecond.
fn declared_field(name: String, logical: LogicalType, required: bool) -> Field {
    Field { required: Some(required), ..Field::new(name, Stated::Type { logical, nanos_per_tick: 1000 }) }
}

/// An identifier between `quote`s, with any inside it doubled.
fn identifier(name: &str, quote: char) -> String {
    format!("{quote}{}{quote}", name.replace(quote, &quote.to_string().repeat(2)))
}

fn no_such_table(wanted: Option<&str>, tables: &[String]) -> Error {
    let error = match wanted {
        Some(wanted) => Error::new(ErrorKind::NotFound, format_args!("there is no table or view {}", quoted(wanted))),
        None => Error::usage("no table is named after a #"),
    };
    let likely = wanted.and_then(|wanted| nearest(wanted, tables.iter().map(String::as_str)));
    let listed = some_of(tables.iter().map(|name| quoted(name)), 30);
    error.advise(match (likely, tables.len()) {
        (_, 0) => "this database has none that this user can see".into(),
        (Some(likely), 2..) => format!("did you mean {}? There are {listed}", quoted(likely)),
        _ => format!("choose from {listed}"),
    })
}

/// The drivers' own timeouts cover only the socket, not a server that accepts it and says nothing.
fn connect_in_time<T: Send + 'static>(
    url: &DatabaseUrl,
    progress: &Progress,
    connect: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().spawn(move || drop(sender.send(connect())))?;
    let started = Instant::now();
    loop {
        match receiver.recv_timeout(Duration::from_millis(50)) {
            Ok(outcome) => return outcome,
            Err(RecvTimeoutError::Timeout) if started.elapsed() < url.timeout => progress.check()?,
            Err(RecvTimeoutError::Timeout) => {
                return Err(Error::new(
                    ErrorKind::Database,
                    format_args!("the server did not answer within {} s", url.timeout.as_secs()),
                )
                .advise("check the host and port, or wait longer with ?connect_timeout=SECONDS"));
            }
            Err(RecvTimeoutError::Disconnected) => {
                return Err(Error::new(ErrorKind::Database, "the driver gave up while connecting")
                    .advise("check the host and port"));
            }
        }
    }
}
