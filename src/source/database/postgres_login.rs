//! Logs in to PostgreSQL.

use postgres::config::SslMode;
use postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::server::{connect_in_time, failure};
use super::tls;
use crate::error::Result;
use crate::progress::Progress;
use crate::source::address::{DatabaseUrl, TlsMode};

const USUAL_PORT: u16 = 5432;

pub(super) fn log_in(url: &DatabaseUrl, progress: &Progress) -> Result<Client> {
    let mut config = Config::new();
    config.host(&url.host).port(url.port.unwrap_or(USUAL_PORT));
    config.application_name("datasemver").connect_timeout(url.timeout);
    if let Some(user) = &url.user {
        config.user(user);
    }
    if let Some(password) = &url.password {
        config.password(password);
    }
    if let Some(database) = &url.database {
        config.dbname(database);
    }
    if let Some(options) = &url.server_options {
        config.options(options);
    }
    config.ssl_mode(match url.tls() {
        TlsMode::Disable => SslMode::Disable,
        TlsMode::Prefer => SslMode::Prefer,
        TlsMode::Require | TlsMode::VerifyCa | TlsMode::VerifyFull => SslMode::Require,
    });
    tls::install_provider();
    let tls = MakeRustlsConnect::new(tls::client_config(url)?);
    let owned_url = url.clone();
    connect_in_time(url, progress, move || config.connect(tls).map_err(|error| failure(&owned_url, &error)))
}
