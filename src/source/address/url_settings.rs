//! Where a connection's settings come from. A parameter of the URL wins over its other parts, and those over the
//! variables that the server's own client reads.

use std::path::PathBuf;

use percent_encoding::percent_decode_str;

use super::url_parts::Parts;

/// Each of libpq's parameters that chooses the data or guards the way to it, with its variable. Those that are not
/// supported are here too, so that they are refused.
const LIBPQ: [(&str, &str); 24] = [
    ("host", "PGHOST"),
    ("hostaddr", "PGHOSTADDR"),
    ("port", "PGPORT"),
    ("dbname", "PGDATABASE"),
    ("user", "PGUSER"),
    ("password", "PGPASSWORD"),
    ("passfile", "PGPASSFILE"),
    ("options", "PGOPTIONS"),
    ("application_name", "PGAPPNAME"),
    ("connect_timeout", "PGCONNECT_TIMEOUT"),
    ("channel_binding", "PGCHANNELBINDING"),
    ("sslmode", "PGSSLMODE"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("sslcert", "PGSSLCERT"),
    ("sslkey", "PGSSLKEY"),
    ("service", "PGSERVICE"),
    ("target_session_attrs", "PGTARGETSESSIONATTRS"),
    ("require_auth", "PGREQUIREAUTH"),
    ("requirepeer", "PGREQUIREPEER"),
    ("gssencmode", "PGGSSENCMODE"),
    ("sslcertmode", "PGSSLCERTMODE"),
    ("sslcrl", "PGSSLCRL"),
    ("sslcrldir", "PGSSLCRLDIR"),
    ("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION"),
];

/// It has no `Debug`, since it may be the password.
pub(super) struct Setting {
    /// As [`plain_name`] gives it.
    pub name: String,
    pub value: String,
    /// `None` for one from the URL.
    pub variable: Option<&'static str>,
}

/// Each setting once, from the source that wins.
#[derive(Default)]
pub(super) struct Settings(Vec<Setting>);

impl Settings {
    pub fn of_postgres(parts: &Parts<'_>) -> Vec<Setting> {
        let mut settings = Self::of_login();
        // The forerunner of `PGSSLMODE`.
        if variable("PGREQUIRESSL").is_some_and(|value| value.starts_with('1')) {
            settings.put("sslmode", "require".into(), Some("PGREQUIRESSL"));
        }
        for (parameter, name) in LIBPQ {
            settings.put_variable(parameter, name);
        }
        settings.with_url(parts)
    }

    pub fn of_mysql(parts: &Parts<'_>) -> Vec<Setting> {
        let mut settings = Self::of_login();
        settings.put_variable("password", "MYSQL_PWD");
        settings.with_url(parts)
    }

    pub fn of_trino(parts: &Parts<'_>) -> Vec<Setting> {
        let mut settings = Self::of_login();
        settings.put_variable("password", "TRINO_PASSWORD");
        settings.put_variable("access_token", "TRINO_ACCESS_TOKEN");
        let mut settings = settings.with_url(parts);
        // A variable may be meant for another server, and a secret is never sent without TLS.
        if settings
            .iter()
            .any(|setting| setting.name == "sslmode" && setting.value.to_lowercase().starts_with("disable"))
        {
            settings.retain(|setting| setting.variable.is_none() || setting.name == "user");
        }
        settings
    }

    fn of_login() -> Self {
        let mut settings = Self::default();
        settings.put_variable("user", "USERNAME");
        settings.put_variable("user", "USER");
        settings
    }

    fn with_url(mut self, parts: &Parts<'_>) -> Vec<Setting> {
        self.put_variable("password", "DATASEMVER_DB_PASSWORD");
        let port = parts.port.map(|port| port.to_string()).unwrap_or_default();
        for (parameter, part) in [
            ("host", parts.host),
            ("port", &port),
            ("user", parts.user),
            ("password", parts.password),
            ("dbname", parts.database),
        ] {
            if let Some(value) = decoded(part) {
                self.put(parameter, value, None);
            }
        }
        for pair in parts.query.split('&').filter(|pair| !pair.is_empty()) {
            let (parameter, value) = pair.split_once('=').unwrap_or((pair, ""));
            self.put(parameter, decoded(value).unwrap_or_default(), None);
        }
        self.0
    }

    fn put_variable(&mut self, parameter: &str, name: &'static str) {
        if let Some(value) = variable(name) {
            self.put(parameter, value, Some(name));
        }
    }

    fn put(&mut self, parameter: &str, value: String, variable: Option<&'static str>) {
        let name = plain_name(parameter);
        self.0.retain(|earlier| earlier.name != name);
        // As in libpq, `?options=` undoes the variable. A name that is not libpq's stays, to be refused.
        if !value.is_empty() || of_libpq(&name).is_none() {
            self.0.push(Setting { name, value, variable });
        }
    }
}

/// One name for the spellings of both servers' clients, such as `sslmode` and `ssl-mode`.
fn plain_name(parameter: &str) -> String {
    let name = parameter.to_ascii_lowercase().replace(['-', '_'], "");
    match name.as_str() {
        "sslca" => "sslrootcert".into(),
        "unixsocket" => "host".into(),
        _ => name,
    }
}

/// The parameter as libpq spells it, and its variable.
pub(super) fn of_libpq(name: &str) -> Option<(&'static str, &'static str)> {
    LIBPQ.into_iter().find(|(parameter, _)| plain_name(parameter) == name)
}

/// Where libpq looks for a user's files. None of them need exist.
pub(super) struct PostgresFiles {
    pub passwords: PathBuf,
    pub authority: PathBuf,
    pub certificate: PathBuf,
    pub private_key: PathBuf,
}

impl PostgresFiles {
    pub fn of_user() -> Option<Self> {
        let (passwords, folder) = if cfg!(windows) {
            let folder = PathBuf::from(variable("APPDATA")?).join("postgresql");
            (folder.join("pgpass.conf"), folder)
        } else {
            let home = std::env::home_dir()?;
            (home.join(".pgpass"), home.join(".postgresql"))
        };
        Some(Self {
            passwords,
            authority: folder.join("root.crt"),
            certificate: folder.join("postgresql.crt"),
            private_key: folder.join("postgresql.key"),
        })
    }
}

/// `None` for a part that is left out.
pub(super) fn decoded(part: &str) -> Option<String> {
    if part.is_empty() {
        return None;
    }
    Some(percent_decode_str(part).decode_utf8_lossy().into_owned())
}

/// A value that is not Unicode is kept as well as it can be: to drop it would be to read other data in silence.
fn variable(name: &str) -> Option<String> {
    let value = std::env::var_os(name).filter(|value| !value.is_empty())?;
    Some(value.to_string_lossy().into_owned())
}
