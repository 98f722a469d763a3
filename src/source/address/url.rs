//! How to reach a database server. A setting that cannot be followed is refused, since it could lead to other data.
//!
//! No error from here quotes the URL, since any part of it could be the password.

use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use super::query::is_query;
use super::table_version::TableVersion;
use super::url_parts::{Parts, Scheme};
use super::url_settings::{PostgresFiles, Setting, Settings, decoded, of_libpq};
use crate::error::{Error, ErrorKind, Result};

const USUAL_TIMEOUT: Duration = Duration::from_secs(10);
const LONGEST_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::source) enum Server {
    Postgres,
    MySql,
    Trino,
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

/// Whether the log-in must prove that no one stands between the two ends of the TLS connection.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::source) enum ChannelBinding {
    Disable,
    Prefer,
    Require,
}

/// It has no `Debug` or `Display`, so that it cannot be printed.
#[derive(Clone)]
pub(in crate::source) struct DatabaseUrl {
    pub server: Server,
    pub table: String,
    /// Only on Trino.
    pub version: Option<TableVersion>,
    pub host: String,
    /// Where to connect, if `host` is only the name to expect there.
    pub host_address: Option<IpAddr>,
    pub port: Option<u16>,
    pub user: Option<String>,
    pub password: Option<String>,
    /// Trino takes one in place of a password.
    pub access_token: Option<String>,
    pub database: Option<String>,
    /// The mode that the user asked for. [`Self::tls`] is the one to use.
    chosen_tls: Option<TlsMode>,
    /// `sslrootcert`: a file, or the word `system`.
    authority: Option<PathBuf>,
    /// The client's own certificate, and its key.
    pub certificate: Option<PathBuf>,
    pub private_key: Option<PathBuf>,
    pub password_file: Option<PathBuf>,
    pub channel_binding: ChannelBinding,
    pub application_name: String,
    pub timeout: Duration,
    /// PostgreSQL's `options`, such as `-c search_path=sales`.
    pub server_options: Option<String>,
}

impl DatabaseUrl {
    pub(super) fn parse(scheme: &Scheme<'_>) -> Result<Self> {
        let server = match scheme.name.as_str() {
            "postgresql" | "postgres" => Server::Postgres,
            "mysql" | "mariadb" => Server::MySql,
            "trino" => Server::Trino,
            _ => {
                return Err(Error::new(ErrorKind::Unsupported, "this kind of URL cannot be read").advise(
                    "files are read from https, http, s3, az and gs, and tables from sqlite, duckdb, postgresql, mysql, mariadb and trino",
                ));
            }
        };
        let (rest, version) = TableVersion::split_from_trino(scheme);
        let parts = Parts::split(rest).map_err(malformed)?;
        let table = if is_query(parts.table) { Some(parts.table.to_owned()) } else { decoded(parts.table) };
        let table = table.ok_or_else(|| malformed("no table is named after a #"))?;
        let mut url = Self { version, ..Self::with_defaults(server, table) };
        let settings = match server {
            Server::Postgres => Settings::of_postgres(&parts),
            Server::MySql => Settings::of_mysql(&parts),
            Server::Trino => Settings::of_trino(&parts),
        };
        for setting in settings {
            url.set(&setting).map_err(|error| match setting.variable {
                Some(variable) => error.at(variable),
                None => error,
            })?;
        }
        if url.host.is_empty() {
            url.host = url.host_address.map_or_else(|| "localhost".into(), |address| address.to_string());
        }
        if server == Server::Postgres {
            url.use_postgres_files();
        }
        Ok(url)
    }

    fn with_defaults(server: Server, table: String) -> Self {
        Self {
            server,
            table,
            version: None,
            host: String::new(),
            host_address: None,
            port: None,
            user: None,
            password: None,
            access_token: None,
            database: None,
            chosen_tls: None,
            authority: None,
            certificate: None,
            private_key: None,
            password_file: None,
            channel_binding: ChannelBinding::Prefer,
            application_name: "datasemver".into(),
            timeout: USUAL_TIMEOUT,
            server_options: None,
        }
    }

    fn set(&mut self, setting: &Setting) -> Result<()> {
        let value = setting.value.clone();
        match setting.name.as_str() {
            "host" if value.contains(',') && !value.starts_with('/') => {
                return Err(Error::new(ErrorKind::Unsupported, "several hosts are named")
                    .advise("name the one to read, since they may hold different data"));
            }
            "host" => self.host = value,
            "port" => self.port = Some(value.parse().map_err(|_| malformed("the port is not a number"))?),
            "user" => self.user = Some(value),
            "password" => self.password = Some(value),
            "dbname" => self.database = Some(value),
            "sslmode" => self.chosen_tls = Some(TlsMode::parse(&value)?),
            "sslrootcert" => self.authority = Some(value.into()),
            "sslcert" => self.certificate = Some(value.into()),
            "sslkey" => self.private_key = Some(value.into()),
            "connecttimeout" => self.timeout = parse_timeout(&value)?,
            "applicationname" => self.application_name = value,
            // Common in URLs that are copied from other programs. Text always arrives as UTF-8.
            "charset" | "clientencoding" => {}
            name if self.server == Server::Postgres => return self.set_for_postgres(name, value),
            "accesstoken" if self.server == Server::Trino => self.access_token = Some(value),
            _ if self.server == Server::Trino => return Err(unknown_parameter("access_token, ")),
            _ => return Err(unknown_parameter("")),
        }
        Ok(())
    }

    fn set_for_postgres(&mut self, name: &str, value: String) -> Result<()> {
        match (name, value.as_str()) {
            ("options", _) => self.server_options = Some(value),
            ("passfile", _) => self.password_file = Some(value.into()),
            ("channelbinding", _) => self.channel_binding = ChannelBinding::parse(&value)?,
            ("hostaddr", _) => {
                let advice = "give one address, such as 127.0.0.1, or name the server with host";
                let refusal = |_| Error::usage("hostaddr is not an IP address").advise(advice);
                self.host_address = Some(value.parse().map_err(refusal)?);
            }
            // These ask for nothing but what is done anyway.
            ("targetsessionattrs", "any")
            | ("gssencmode", "disable" | "prefer")
            | ("sslcertmode", "allow")
            | ("sslminprotocolversion", "TLSv1" | "TLSv1.1" | "TLSv1.2") => {}
            _ => {
                let Some((parameter, variable)) = of_libpq(name) else {
                    return Err(unknown_parameter("hostaddr, options, passfile, channel_binding, "));
                };
                return Err(Error::new(ErrorKind::Unsupported, format_args!("{parameter} is not supported")).advise(
                    format_args!(
                        "leave it out of the URL and unset {variable}; the rest of the URL must then say what to read"
                    ),
                ));
            }
        }
        Ok(())
    }

    /// The files that libpq looks for when none is named.
    fn use_postgres_files(&mut self) {
        let Some(files) = PostgresFiles::of_user() else { return };
        self.password_file.get_or_insert(files.passwords);
        self.certificate.get_or_insert(files.certificate);
        self.private_key.get_or_insert(files.private_key);
        if self.chosen_tls >= Some(TlsMode::Require) && files.authority.is_file() {
            self.authority.get_or_insert(files.authority);
        }
    }

    /// Whether `host` is the path of a Unix socket, or of its folder. TLS does not apply there.
    pub fn is_socket(&self) -> bool {
        self.host.starts_with('/') && self.host_address.is_none()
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

impl ChannelBinding {
    fn parse(name: &str) -> Result<Self> {
        match name {
            "disable" => Ok(Self::Disable),
            "prefer" => Ok(Self::Prefer),
            "require" => Ok(Self::Require),
            _ => Err(Error::usage("the channel_binding is unknown").advise("choose from disable, prefer and require")),
        }
    }
}

fn parse_timeout(text: &str) -> Result<Duration> {
    match text.trim().parse::<i64>() {
        // To libpq, that is no limit.
        Ok(..=0) => Ok(LONGEST_TIMEOUT),
        Ok(seconds) => Ok(Duration::from_secs(seconds.unsigned_abs()).min(LONGEST_TIMEOUT)),
        Err(_) => Err(malformed("connect_timeout is not a number of seconds")),
    }
}

fn unknown_parameter(servers_own: &str) -> Error {
    Error::usage("a parameter of the URL is unknown").advise(format_args!(
        "those known are host, port, user, password, dbname, {servers_own}sslmode, sslrootcert, sslcert, sslkey and \
         connect_timeout"
    ))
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
