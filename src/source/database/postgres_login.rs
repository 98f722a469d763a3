//! Logs in to PostgreSQL as `psql` does.

use postgres::config::{self, SslMode};
use postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::postgres_passwords::{Login, look_up};
use super::server::{connect_in_time, failure};
use super::tls;
use super::tls_identity::Identity;
use crate::error::Result;
use crate::progress::Progress;
use crate::source::address::{ChannelBinding, DatabaseUrl, TlsMode};

const USUAL_PORT: u16 = 5432;

pub(super) fn log_in(url: &DatabaseUrl, progress: &Progress) -> Result<Client> {
    let mut config = config_of(url);
    let mut password_advice = None;
    if let (None, Some(path)) = (&url.password, &url.password_file) {
        match look_up(path, &login_of(url)) {
            Ok(Some(password)) => {
                config.password(password);
                password_advice = Some(format!("check the password in {}", path.display()));
            }
            Ok(None) => {}
            Err(reason) => password_advice = Some(format!("{} is not used: {reason}", path.display())),
        }
    }
    tls::install_provider();
    let identity = if config.get_ssl_mode() == SslMode::Disable { None } else { identity_of(url)? };
    let tls = MakeRustlsConnect::new(tls::client_config(url, identity)?);

    let owned_url = url.clone();
    let connect = move || config.connect(tls).map_err(|error| failure(&owned_url, &error));
    connect_in_time(url, progress, connect).map_err(|error| match password_advice {
        Some(advice) if error.to_string().contains("password") => error.advise(advice),
        _ => error,
    })
}

fn config_of(url: &DatabaseUrl) -> Config {
    let mut config = Config::new();
    config.host(&url.host).port(url.port.unwrap_or(USUAL_PORT));
    config.application_name(&url.application_name).connect_timeout(url.timeout);
    if let Some(address) = url.host_address {
        config.hostaddr(address);
    }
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
        _ if url.is_socket() => SslMode::Disable,
        TlsMode::Disable => SslMode::Disable,
        TlsMode::Prefer => SslMode::Prefer,
        TlsMode::Require | TlsMode::VerifyCa | TlsMode::VerifyFull => SslMode::Require,
    });
    config.channel_binding(match url.channel_binding {
        ChannelBinding::Disable => config::ChannelBinding::Disable,
        ChannelBinding::Prefer => config::ChannelBinding::Prefer,
        ChannelBinding::Require => config::ChannelBinding::Require,
    });
    config
}

fn login_of(url: &DatabaseUrl) -> Login<'_> {
    let user = url.user.as_deref().unwrap_or_default();
    // Unless a database is named, the server takes the one that has the user's name.
    let database = url.database.as_deref().unwrap_or(user);
    Login { host: &url.host, port: url.port.unwrap_or(USUAL_PORT), database, user }
}

/// As in libpq, a certificate file that does not exist is no error: the server may not ask for one.
fn identity_of(url: &DatabaseUrl) -> Result<Option<Identity>> {
    let Some(certificate) = url.certificate.as_deref().filter(|path| path.exists()) else { return Ok(None) };
    let key = url.private_key.as_deref().unwrap_or(certificate);
    let identity = Identity::read(certificate, key)?;
    #[cfg(unix)]
    super::tls_identity::check_key_is_private(key)?;
    Ok(Some(identity))
}
