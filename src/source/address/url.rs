//! How to reach a database server. A parameter of the URL wins over its other parts, and those over the environment.
//!
//! No error from here quotes the URL, since any part of it could be the password.

use std::path::PathBuf;
use std::time::Duration;

use percent_encoding::percent_decode_str;

use super::query::is_query;
use super::url_parts::{Parts, Scheme};
use crate::error::{Error, ErrorKind, Result};

const USUAL_TIMEOUT: Duration = Duration::from_secs(10);
const LONGEST_TIMEOUT_SECONDS: u64 = 24 * 60 * 60;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::source) enum Server {
    Postgres,
    MySql,
}

/// PostgreSQL's `sslmode`, from the weakest to the strongest.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub(in crate::source) enum TlsMode {
    Disable,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

/// It has no `Debug` or `Display`, so that it cannot be printed.
#[derive(Clone)]
pub(in crate::source) struct DatabaseUrl {
    pub server: Server,
    pub table: String,
    pub host: String,
    pub port: Option<u16>,
    pub user: Option<String>,
    pub password: Option<String>,
    pub database: Option<String>,
    /// The mode that the user asked for. [`Self::tls`] is the one to use.
    chosen_tls: Option<TlsMode>,
    /// `sslrootcert`: a file, or the word `system`.
    authority: Option<PathBuf>,
    pub timeout: Duration,
    /// PostgreSQL's `options`, such as `-c search_path=sales`.
    pub server_options: Option<String>,
}

impl DatabaseUrl {
    pub(super) fn parse(scheme: &Scheme<'_>) -> Result<Self> {
        let server = match scheme.name.as_str() {
            "postgresql" | "postgres" => Server::Postgres,
            "mysql" | "mariadb" => Server::MySql,
            _ => {
                return Err(Error::new(ErrorKind::Unsupported, "this kind of URL cannot be read").advise(
                    "the databases are sqlite, duckdb, postgresql, mysql and mariadb; download any other file first",
                ));
            }
        };
        let parts = Parts::split(scheme.rest).map_err(malformed)?;
        let mut url = Self::from_parts(server, &parts)?;
        for parameter in parts.query.split('&').filter(|parameter| !parameter.is_empty()) {
            let (key, value) = parameter.split_once('=').unwrap_or((parameter, ""));
            url.set_parameter(key, decoded(value).unwrap_or_default())?;
        }
        Ok(url)
    }

    /// What the URL leaves out comes from the variables that the server's own client reads.
    fn from_parts(server: Server, parts: &Parts<'_>) -> Result<Self> {
        let postgres_variable = |name: &str| if server == Server::Postgres { variable(name) } else { None };
        let password_variable = match server {
            Server::Postgres => "PGPASSWORD",
            Server::MySql => "MYSQL_PWD",
        };
        let table = if is_query(parts.table) { Some(parts.table.to_owned()) } else { decoded(parts.table) };
        Ok(Self {
            server,
            table: table.ok_or_else(|| malformed("no table is named after a #"))?,
            host: decoded(parts.host).or_else(|| postgres_variable("PGHOST")).unwrap_or_else(|| "localhost".into()),
            port: parts.port.or_else(|| postgres_variable("PGPORT")?.parse().ok()),
            user: decoded(parts.user)
                .or_else(|| postgres_variable("PGUSER"))
                .or_else(|| variable("USER"))
                .or_else(|| variable("USERNAME")),
            password: decoded(parts.password)
                .or_else(|| variable("DATASEMVER_DB_PASSWORD"))
                .or_else(|| variable(password_variable)),
            database: decoded(parts.database),
            chosen_tls: postgres_variable("PGSSLMODE").as_deref().map(TlsMode::parse).transpose()?,
            authority: postgres_variable("PGSSLROOTCERT").map(PathBuf::from),
            timeout: USUAL_TIMEOUT,
            server_options: None,
        })
    }

    /// The spellings of both servers' clients are taken: `sslmode` and `ssl-mode`.
    fn set_parameter(&mut self, key: &str, value: String) -> Result<()> {
        match key.to_ascii_lowercase().replace(['-', '_'], "").as_str() {
            "sslmode" => self.chosen_tls = Some(TlsMode::parse(&value)?),
            "sslrootcert" | "sslca" => self.authority = Some(value.into()),
            "connecttimeout" => self.timeout = parse_timeout(&value)?,
            "host" | "unixsocket" => self.host = value,
            "port" => self.port = Some(value.parse().map_err(|_| malformed("the port is not a number"))?),
            "user" => self.user = Some(value),
            "password" => self.password = Some(value),
            "options" => self.server_options = Some(value),
            // Common in URLs that are copied from other programs, and of no effect on what is read.
            "applicationname" | "charset" | "clientencoding" => {}
            _ => {
                return Err(Error::usage("a parameter of the URL is unknown").advise(
                    "those known are sslmode, sslrootcert, connect_timeout, host, port, user, password and options",
                ));
            }
        }
        Ok(())
    }

    pub fn tls(&self) -> TlsMode {
        if self.authority.is_none() {
            return self.chosen_tls.unwrap_or(TlsMode::Prefer);
        }
        // Whoever names an authority expects it to be checked.
        match self.chosen_tls {
            None => TlsMode::VerifyFull,
            Some(TlsMode::Prefer | TlsMode::Require) => TlsMode::VerifyCa,
            Some(chosen) => chosen,
        }
    }

    /// The certificate authorities to trust in place of the system's.
    pub fn authority_file(&self) -> Option<&PathBuf> {
        self.authority.as_ref().filter(|path| path.as_os_str() != "system")
    }
}

impl TlsMode {
    fn parse(name: &str) -> Result<Self> {
        match name.to_ascii_lowercase().replace('_', "-").as_str() {
            "disable" | "disabled" => Ok(Self::Disable),
            "allow" | "prefer" | "preferred" => Ok(Self::Prefer),
            "require" | "required" => Ok(Self::Require),
            "verify-ca" => Ok(Self::VerifyCa),
            "verify-full" | "verify-identity" => Ok(Self::VerifyFull),
            _ => Err(Error::usage("the sslmode is unknown")
                .advise("choose from disable, prefer, require, verify-ca and verify-full")),
        }
    }
}

fn parse_timeout(text: &str) -> Result<Duration> {
    match text.parse() {
        Ok(seconds @ 1..=LONGEST_TIMEOUT_SECONDS) => Ok(Duration::from_secs(seconds)),
        _ => Err(malformed("connect_timeout is not a number of seconds")),
    }
}

/// `None` for a part that is left out.
fn decoded(part: &str) -> Option<String> {
    if part.is_empty() {
        return None;
    }
    Some(percent_decode_str(part).decode_utf8_lossy().into_owned())
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn malformed(cause: &'static str) -> Error {
    Error::usage(cause)
        .advise("write scheme://user:password@host:port/database#table, with @ as %40, / as %2F, ? as %3F and # as %23")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_are_decoded() {
        let text = "mariadb://a%40b:p%2Fw@[::1]:3307/shop?ssl-ca=ca.pem&connect_timeout=3#my%20table";
        let url = DatabaseUrl::parse(&Scheme::of(text).unwrap()).unwrap();
        assert_eq!((url.user.as_deref(), url.password.as_deref()), (Some("a@b"), Some("p/w")));
        assert_eq!((url.host.as_str(), url.port, url.table.as_str()), ("::1", Some(3307), "my table"));
        assert_eq!((url.tls(), url.timeout.as_secs()), (TlsMode::VerifyFull, 3));
    }
}
