//! Finds the credentials for a bucket, and makes a client of them.
//!
//! With none, requests go unsigned, as a public bucket takes them. Left to itself, `object_store` would ask the
//! machine's metadata service then. Here that happens only if the user opts in.

mod amazon;
mod aws_profile;
mod azure;
mod google;
mod variables;

use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};

use hashbrown::HashMap;
use object_store::aws::AmazonS3Builder;
use object_store::azure::MicrosoftAzureBuilder;
use object_store::client::{HttpClient, HttpConnector};
use object_store::gcp::GoogleCloudStorageBuilder;
use object_store::{BackoffConfig, ClientOptions, ObjectStore, RetryConfig};

use self::variables::{Login, Variables};
use crate::error::{Error, Result};
use crate::progress::{Progress, lock};
use crate::source::address::{BucketAddress, Cloud};
use crate::source::network;

/// After this, credentials are looked up again, since they may have been renewed.
const LIFETIME: Duration = Duration::from_secs(300);

pub(super) struct Session {
    pub store: Box<dyn ObjectStore>,
    /// What to do if the login is refused.
    pub advice: String,
    started: Instant,
}

pub(super) fn session(address: &BucketAddress, progress: &Progress) -> Result<Arc<Session>> {
    static SESSIONS: LazyLock<Mutex<HashMap<String, Arc<Session>>>> = LazyLock::new(Mutex::default);
    let mut sessions = lock(&SESSIONS);
    if let Some(session) = sessions.get(&address.bucket).filter(|session| session.started.elapsed() < LIFETIME) {
        return Ok(session.clone());
    }
    let variables = Variables::of_process();
    let login = match address.cloud {
        Cloud::Amazon => amazon::in_its_region(amazon::login(&variables)?, address, progress)?,
        Cloud::Azure => azure::login(&variables, address)?,
        Cloud::Google => google::login(&variables),
    };
    let store = connect(address, &login, Connector(network::client()?)).map_err(|error| {
        Error::usage(format_args!("the settings of the login do not work ({})", innermost(&error)))
            .advise(&login.advice)
    })?;
    let session = Arc::new(Session { store, advice: login.advice, started: Instant::now() });
    sessions.insert(address.bucket.clone(), session.clone());
    Ok(session)
}

fn connect(address: &BucketAddress, login: &Login, http: Connector) -> object_store::Result<Box<dyn ObjectStore>> {
    let backoff = BackoffConfig { init_backoff: network::FIRST_PAUSE, ..BackoffConfig::default() };
    let retry = RetryConfig { backoff, max_retries: network::RETRIES, ..RetryConfig::default() };
    // The three builders have these methods, and no trait in common.
    macro_rules! build {
        ($builder:ty) => {{
            let mut builder = <$builder>::new().with_url(&address.bucket).with_retry(retry).with_http_connector(http);
            for (name, value) in &login.settings {
                if let Ok(key) = name.parse() {
                    builder = builder.with_config(key, value);
                }
            }
            Box::new(builder.build()?)
        }};
    }
    Ok(match address.cloud {
        Cloud::Amazon => build!(AmazonS3Builder),
        Cloud::Azure => build!(MicrosoftAzureBuilder),
        Cloud::Google => build!(GoogleCloudStorageBuilder),
    })
}

fn innermost(error: &(dyn std::error::Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), innermost)
}

/// Has every request go through the one client, with its proxies, authorities and timeouts.
#[derive(Debug)]
struct Connector(reqwest::Client);

impl HttpConnector for Connector {
    fn connect(&self, _options: &ClientOptions) -> object_store::Result<HttpClient> {
        Ok(HttpClient::new(self.0.clone()))
    }
}
