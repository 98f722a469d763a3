//! What PostgreSQL and MySQL share: connecting within a time limit, and errors that never hold the password.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use crate::error::{Error, ErrorKind, Result};
use crate::model::value::LogicalType;
use crate::progress::Progress;
use crate::source::address::{DatabaseUrl, HIDDEN};
use crate::source::reader::{Field, Stated};

const TIME_BETWEEN_CHECKS: Duration = Duration::from_millis(50);
/// Both servers keep time to the microsecond.
const NANOS_PER_TICK: i64 = 1000;

/// Of a query's column, no server knows whether it is `required`.
pub(super) fn declared_field(name: String, logical: LogicalType, required: Option<bool>) -> Field {
    let stated = Stated::Type { logical, nanos_per_tick: NANOS_PER_TICK };
    Field { required, ..Field::new(name, stated) }
}

/// The drivers' own timeouts cover only the socket, not a server that accepts it and says nothing.
pub(super) fn connect_in_time<T: Send + 'static>(
    url: &DatabaseUrl,
    progress: &Progress,
    connect: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || {
        // It fails only if nobody waits any more.
        let _ = sender.send(connect());
    })?;
    let started = Instant::now();
    loop {
        match receiver.recv_timeout(TIME_BETWEEN_CHECKS) {
            Ok(outcome) => return outcome,
            Err(RecvTimeoutError::Timeout) if started.elapsed() < url.timeout => progress.check()?,
            Err(RecvTimeoutError::Timeout) => {
                let cause = format!("the server did not answer within {} s", url.timeout.as_secs());
                return Err(Error::new(ErrorKind::Database, cause)
                    .advise("check the host and port, or wait longer with ?connect_timeout=SECONDS"));
            }
            Err(RecvTimeoutError::Disconnected) => {
                return Err(Error::new(ErrorKind::Database, "the driver gave up while connecting")
                    .advise("check the host and port"));
            }
        }
    }
}

/// A driver's complaint and its causes, without the password.
pub(super) fn failure(url: &DatabaseUrl, error: &dyn std::error::Error) -> Error {
    let mut cause = with_causes(error);
    let hint = hint_for(&cause);
    if let Some(password) = &url.password
        && !password.is_empty()
    {
        cause = cause.replace(password, HIDDEN);
    }
    Error::new(ErrorKind::Database, cause.replace('\n', " ")).advise(hint)
}

fn with_causes(error: &dyn std::error::Error) -> String {
    let mut text = error.to_string();
    let mut next = error.source();
    while let Some(cause) = next {
        let said = cause.to_string();
        // Some errors repeat their cause in their own message.
        if !text.contains(&said) {
            text = format!("{text}: {said}");
        }
        next = cause.source();
    }
    text
}

fn hint_for(cause: &str) -> &'static str {
    let lower = cause.to_lowercase();
    let mentions = |words: &[&str]| words.iter().any(|word| lower.contains(word));
    if mentions(&["channel binding"]) {
        "channel_binding=require takes TLS and a log-in with a SCRAM password"
    } else if mentions(&["client certificate", "certificate authentication", "alert: unknownca"]) {
        "name this user's certificate and its key with ?sslcert=FILE&sslkey=FILE"
    } else if mentions(&["certificate", "tls", "ssl", "encryption"]) {
        "name the server's certificate authority with ?sslrootcert=FILE, or choose another ?sslmode="
    } else if mentions(&["password", "access denied"]) {
        "check the user and the password, which may also come from DATASEMVER_DB_PASSWORD"
    } else {
        "check the host, port and database, and that this user may read the table"
    }
}
