//! Database URLs. Parsed here, not by a library, because no message about a malformed one may
//! quote it: any part could be the password.

use std::path::PathBuf;
use std::time::Duration;

use percent_encoding::percent_decode_str;

use crate::error::{Error, ErrorKind, Result};

const USUAL_TIMEOUT: Duration = Duration::from_secs(10);
const HIDDEN: &str = "***";

#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::source) enum Server {
    Postgres,
    MySql,
}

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
    pub(in crate::source) host: String,
    pub(in crate::source) port: Option<u16>,
    pub(in crate::source) user: Option<String>,
    pub(in crate::source) password: Option<String>,
    pub(in crate::source) database: Option<String>,
    pub(in crate::source) tls: TlsMode,
    pub(in crate::source) authority_file: Option<PathBuf>,
    pub(in crate::source) timeout: Duration,
    /// PostgreSQL's `options`, such as `-c search_path=sales`.
    pub(in crate::source) server_options: Option<String>,
}

/// The scheme in lower case, without a `+driver`. A single letter is a Windows drive.
pub(in crate::source) fn scheme_of(text: &str) -> Option<String> {
    let scheme = text.split_once("://")?.0;
    let is_scheme =
        scheme.len() > 1 && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-_".contains(&byte));
    is_scheme.then(|| scheme.split('+').next().unwrap_or(scheme).to_ascii_lowercase())
}

/// The text with whatever could be a password hidden, however malformed it is.
pub(in crate::source) fn redact(text: &str) -> String {
    let scheme = scheme_of(text);
    if matches!(scheme.as_deref(), Some("sqlite" | "duckdb")) && text.contains(":///") {
        return text.into();
    }
    let start = scheme.as_ref().and(text.find("://")).map_or(0, |end| end + "://".len());
    if scheme.is_some() && Parts::split(&text[start..]).is_err() {
        return format!("{}…", &text[..start]);
    }
    let is_drive = |colon: usize| colon == 1 && text[2..].starts_with(['\\', '/']);
    let colon = text[start..].match_indices(':').map(|(colon, _)| start + colon).find(|colon| !is_drive(*colon));
    let mut shown = match (colon, text.rfind('@')) {
        (Some(colon), Some(at)) if colon < at => format!("{}:{HIDDEN}{}", &text[..colon], &text[at..]),
        _ => text.to_owned(),
    };
    let lower = shown.to_ascii_lowercase();
    if let Some(value) =
        ["password=", "passwd=", "pwd="].iter().filter_map(|key| Some(lower.find(key)? + key.len())).min()
    {
        // An unescaped & or # may belong to the password, so all but the table goes.
        let table = shown.rfind('#').filter(|hash| *hash >= value).unwrap_or(shown.len());
        shown.replace_range(value..table, HIDDEN);
    }
    shown
}

struct Parts<'a> {
    user: &'a str,
    password: Option<&'a str>,
    host: &'a str,
    port: Option<u16>,
    database: &'a str,
    query: &'a str,
    table: &'a str,
}

impl<'a> Parts<'a> {
    fn split(after_scheme: &'a str) -> Result<Self, &'static str> {
        let (authority, rest) = after_scheme.split_at(after_scheme.find(['/', '?', '#']).unwrap_or(after_scheme.len()));
        if rest.contains('@') {
            return Err(
                "an @ follows the host, so the password or the table has a character that must be percent-encoded",
            );
        }
        let (credentials, address) = authority.rsplit_once('@').unwrap_or(("", authority));
        let (user, password) =
            credentials.split_once(':').map_or((credentials, None), |(user, password)| (user, Some(password)));
        let (host, port) = match address.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')) {
            Some((host, port)) => (host, Some(port.parse().map_err(|_| "the port is not a number")?)),
            None => (address, None),
        };
        if host.contains(':') && !host.starts_with('[') {
            return Err("the host is malformed");
        }
        let (rest, table) = rest.split_once('#').unwrap_or((rest, ""));
        let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
        Ok(Self {
            user,
            password,
            host: host.trim_matches(['[', ']']),
            port,
            database: path.trim_matches('/'),
            query,
            table,
        })
    }
}

impl DatabaseUrl {
    pub fn parse(text: &str) -> Result<Self> {
        let server = match scheme_of(text).as_deref() {
            Some("postgresql" | "postgres") => Server::Postgres,
            Some("mysql" | "mariadb") => Server::MySql,
            _ => {
                return Err(Error::new(ErrorKind::Unsupported, "this kind of URL cannot be read").advise(
                    "the databases are sqlite, duckdb, postgresql, mysql and mariadb; download any other file first",
                ));
            }
        };
        let malformed = |cause| {
            Error::usage(cause).advise(
                "write scheme://user:password@host:port/database#table, with @ as %40, / as %2F, ? as %3F and # as %23",
            )
        };
        let parts = Parts::split(text.split_once("://").map_or("", |(_, rest)| rest)).map_err(malformed)?;
        let given = |text: &str| {
            Some(percent_decode_str(text).decode_utf8_lossy().into_owned()).filter(|text| !text.is_empty())
        };
        let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
        let postgres = |name: &str| variable(name).filter(|_| server == Server::Postgres);
        let own_password = if server == Server::Postgres { "PGPASSWORD" } else { "MYSQL_PWD" };
        let mut url = Self {
            server,
            table: given(parts.table).ok_or_else(|| malformed("no table is named after a #"))?,
            host: given(parts.host).or_else(|| postgres("PGHOST")).unwrap_or_else(|| "localhost".into()),
            port: parts.port.or_else(|| postgres("PGPORT")?.parse().ok()),
            user: given(parts.user)
                .or_else(|| postgres("PGUSER"))
                .or_else(|| variable("USER"))
                .or_else(|| variable("USERNAME")),
            password: parts
                .password
                .and_then(given)
                .or_else(|| variable("DATASEMVER_DB_PASSWORD"))
                .or_else(|| variable(own_password)),
            database: given(parts.database),
            tls: postgres("PGSSLMODE").map_or(Ok(TlsMode::Prefer), |mode| tls_mode(&mode))?,
            authority_file: postgres("PGSSLROOTCERT").map(PathBuf::from),
            timeout: USUAL_TIMEOUT,
            server_options: None,
        };
        let mut tls_is_chosen = postgres("PGSSLMODE").is_some();
        for (key, value) in parts
            .query
            .split('&')
            .filter(|pair| !pair.is_empty())
            .map(|pair| pair.split_once('=').unwrap_or((pair, "")))
        {
            let value = given(value).unwrap_or_default();
            match key.to_ascii_lowercase().replace(['-', '_'], "").as_str() {
                "sslmode" => (url.tls, tls_is_chosen) = (tls_mode(&value)?, true),
                "sslrootcert" | "sslca" => url.authority_file = Some(value.into()),
                "connecttimeout" => {
                    url.timeout = value
                        .parse()
                        .ok()
                        .filter(|s| (1..=86_400).contains(s))
                        .map(Duration::from_secs)
                        .ok_or_else(|| malformed("connect_timeout is not a number of seconds"))?
                }
                "host" | "unixsocket" => url.host = value,
                "port" => url.port = Some(value.parse().map_err(|_| malformed("the port is not a number"))?),
                "user" => url.user = Some(value),
                "password" => url.password = Some(value),
                "options" => url.server_options = Some(value),
                "applicationname" | "charset" | "clientencoding" => {}
                _ => {
                    return Err(Error::usage("a parameter of the URL is unknown").advise(
                        "those known are sslmode, sslrootcert, connect_timeout, host, port, user, password and options",
                    ));
                }
            }
        }
        if url.authority_file.is_some() {
            // Whoever names an authority expects it to be checked.
            url.tls = match url.tls {
                TlsMode::Prefer if !tls_is_chosen => TlsMode::VerifyFull,
                TlsMode::Prefer | TlsMode::Require => TlsMode::VerifyCa,
                chosen => chosen,
            };
        }
        url.authority_file = url.authority_file.filter(|path| path.as_os_str() != "system");
        Ok(url)
    }

    /// A driver's complaint and its causes, without the password.
    pub(in crate::source) fn failure(&self, error: &dyn std::error::Error) -> Error {
        let mut cause = error.to_string();
        for deeper in std::iter::successors(error.source(), |error| error.source()).map(ToString::to_string) {
            if !cause.contains(&deeper) {
                cause = format!("{cause}: {deeper}");
            }
        }
        let lower = cause.to_lowercase();
        let mentions = |words: &[&str]| words.iter().any(|word| lower.contains(word));
        let hint = if mentions(&["certificate", "tls", "ssl", "encryption"]) {
            "name the server's certificate authority with ?sslrootcert=FILE, or choose another ?sslmode="
        } else if mentions(&["password", "access denied"]) {
            "check the user and the password, which may also come from DATASEMVER_DB_PASSWORD"
        } else {
            "check the host, port and database, and that this user may read the table"
        };
        let cause = self
            .password
            .iter()
            .filter(|password| !password.is_empty())
            .fold(cause, |cause, password| cause.replace(password, HIDDEN));
        Error::new(ErrorKind::Database, cause.replace('\n', " ")).advise(hint)
    }
}

fn tls_mode(name: &str) -> Result<TlsMode> {
    Ok(match name.to_ascii_lowercase().replace('_', "-").as_str() {
        "disable" | "disabled" => TlsMode::Disable,
        "allow" | "prefer" | "preferred" => TlsMode::Prefer,
        "require" | "required" => TlsMode::Require,
        "verify-ca" => TlsMode::VerifyCa,
        "verify-full" | "verify-identity" => TlsMode::VerifyFull,
        _ => {
            return Err(Error::usage("the sslmode is unknown")
                .advise("choose from disable, prefer, require, verify-ca and verify-full"));
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sound_url_keeps_all_but_its_password() {
        assert_eq!(
            redact("postgresql+psycopg://u:p@ss@db:5432/shop#s.t"),
            "postgresql+psycopg://u:***@db:5432/shop#s.t"
        );
        assert_eq!(redact("mysql://db/shop?password=a&b#t"), "mysql://db/shop?password=***#t");
        assert_eq!(redact(r"C:\data\me@work.csv"), r"C:\data\me@work.csv");
    }

    #[test]
    fn no_malformed_url_shows_its_password() {
        for url in [
            "postgresql://u:s3cr3t@h:port/db#t",
            "postgresql://u:s3cr3t/db#t",
            "postgresql://u:s3cr3t:5432/db#t",
            "postgresql://u:12#s3cr3t@h/db#t",
            "postgresql://u:1/s3cr3t@h/db#t",
            "postgresql:/u:s3cr3t@h/db#t",
            "postgresql//u:s3cr3t@h/db#t",
            "oracle://u:s3cr3t@h/db#t",
            "mysql://h/db?password=x&s3cr3t#t",
            "host=h user=u password=s3cr3t",
        ] {
            let error = DatabaseUrl::parse(url).err().map(|error| format!("{error:?}"));
            assert!(!format!("{} {error:?}", redact(url)).contains("s3cr3t"), "{url}");
        }
    }

    #[test]
    fn parts_are_decoded() {
        let url =
            DatabaseUrl::parse("mariadb://a%40b:p%2Fw@[::1]:3307/shop?ssl-ca=ca.pem&connect_timeout=3#my%20table")
                .unwrap();
        assert_eq!((url.user.as_deref(), url.password.as_deref()), (Some("a@b"), Some("p/w")));
        assert_eq!((url.host.as_str(), url.port, url.table.as_str()), ("::1", Some(3307), "my table"));
        assert_eq!((url.tls, url.timeout.as_secs()), (TlsMode::VerifyFull, 3));
    }
}
