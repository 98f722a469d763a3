//! The one HTTP client of all remote sources, and the threads that drive it. Neither exists until an address needs it.
//!
//! It takes its proxies from the environment, and trusts the system's certificate authorities. No error from here holds
//! a URL, since that may be signed.

use std::sync::{LazyLock, mpsc};
use std::time::Duration;

use reqwest::redirect::{Action, Attempt, Policy};
use reqwest::{Client, StatusCode};
use tokio::runtime::Runtime;
use tokio::task::JoinHandle;

use super::certificates::{system_authorities, tls_provider};
use crate::error::{Error, ErrorKind, Result};
use crate::progress::Progress;
use crate::text::quoted;

/// After the first try.
pub(super) const RETRIES: usize = 5;
/// It doubles with each retry.
pub(super) const FIRST_PAUSE: Duration = Duration::from_millis(100);
const USUAL_TIMEOUT: Duration = Duration::from_secs(30);
const TIMEOUT_VARIABLE: &str = "DATASEMVER_NETWORK_TIMEOUT";
const MOST_REDIRECTS: usize = 10;
const CANCEL_CHECK: Duration = Duration::from_millis(100);

pub(super) fn client() -> Result<Client> {
    static CLIENT: LazyLock<Result<Client>> = LazyLock::new(|| client_trusting(system_authorities()));
    CLIENT.clone()
}

pub(super) fn client_trusting(authorities: rustls::RootCertStore) -> Result<Client> {
    let tls = rustls::ClientConfig::builder_with_provider(tls_provider().into())
        .with_safe_default_protocol_versions()
        .map_err(|error| broken(&error))?
        .with_root_certificates(authorities)
        .with_no_client_auth();
    let timeout = timeout()?;
    Client::builder()
        .tls_backend_preconfigured(tls)
        .user_agent(concat!("datasemver/", env!("CARGO_PKG_VERSION")))
        // It would tell the next server the signature of the first.
        .referer(false)
        .redirect(Policy::custom(judge_redirect))
        .connect_timeout(timeout)
        .read_timeout(timeout)
        .build()
        .map_err(|error| broken(&error))
}

/// How long a server may stay silent.
pub(super) fn timeout() -> Result<Duration> {
    let Some(text) = std::env::var(TIMEOUT_VARIABLE).ok().filter(|text| !text.is_empty()) else {
        return Ok(USUAL_TIMEOUT);
    };
    let seconds = text.trim().parse::<f64>().ok().filter(|seconds| (0.01..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or_else(|| {
        Error::usage(format_args!("{} is no number of seconds up to a day", quoted(&text))).of(TIMEOUT_VARIABLE)
    })
}

fn judge_redirect(attempt: Attempt<'_>) -> Action {
    if attempt.previous().len() > MOST_REDIRECTS {
        attempt.error("the redirects do not end")
    } else if attempt.url().scheme() != "https" && attempt.previous().iter().any(|url| url.scheme() == "https") {
        attempt.error("a redirect leads from HTTPS to plain HTTP")
    } else {
        attempt.follow()
    }
}

pub(super) fn spawn<T: Send + 'static>(work: impl Future<Output = T> + Send + 'static) -> Result<JoinHandle<T>> {
    static RUNTIME: LazyLock<Result<Runtime>> = LazyLock::new(|| {
        let threads = rayon::current_num_threads().min(4);
        Ok(tokio::runtime::Builder::new_multi_thread().worker_threads(threads).enable_all().build()?)
    });
    Ok(RUNTIME.as_ref().map_err(Error::clone)?.spawn(work))
}

/// Blocks until the work ends or is cancelled. It enters no runtime, so the caller may be in one of its own.
pub(super) fn wait<T: Send + 'static>(
    progress: &Progress,
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    let (sender, receiver) = mpsc::channel();
    let task = spawn(async move { _ = sender.send(work.await) })?;
    loop {
        match receiver.recv_timeout(CANCEL_CHECK) {
            Ok(outcome) => return outcome,
            Err(mpsc::RecvTimeoutError::Timeout) => progress.check().inspect_err(|_| task.abort())?,
            Err(mpsc::RecvTimeoutError::Disconnected) => return Err(stopped()),
        }
    }
}

pub(super) fn stopped() -> Error {
    Error::new(ErrorKind::Io, "the transfer was stopped")
}

/// Whether asking again may help.
pub(super) fn is_transient(status: StatusCode) -> bool {
    matches!(status.as_u16(), 408 | 429 | 500 | 502 | 503 | 504)
}

/// `code` is the service's own word for the cause, where it has one.
pub(super) fn refusal(status: StatusCode, code: Option<&str>) -> Error {
    let code = code.map(|code| format!(" ({code})")).unwrap_or_default();
    let cause = format!("the server answered {status}{code}");
    match status.as_u16() {
        404 | 410 => Error::new(ErrorKind::NotFound, cause).advise("check the address"),
        401 | 403 => {
            Error::new(ErrorKind::Denied, cause).advise("check the login, and that a signed URL has not expired")
        }
        407 => Error::new(ErrorKind::Io, cause).advise("put the proxy's login in HTTPS_PROXY or HTTP_PROXY"),
        _ if is_transient(status) => {
            Error::new(ErrorKind::Io, format_args!("{cause}, {} times", RETRIES + 1)).advise("try again later")
        }
        _ => Error::new(ErrorKind::Io, cause).advise("check the address"),
    }
}

/// For a request that got no whole answer.
pub(super) fn broken(error: &(dyn std::error::Error + 'static)) -> Error {
    // The outer errors name the URL, and only the innermost tells what happened.
    let chain = || std::iter::successors(Some(error), |error| error.source());
    let cause = chain().last().map(ToString::to_string).unwrap_or_default();
    let request = || chain().filter_map(|error| error.downcast_ref::<reqwest::Error>());
    if request().any(reqwest::Error::is_timeout) {
        return Error::new(ErrorKind::Io, "the server stopped answering")
            .advise(format_args!("try again, or give it more seconds in {TIMEOUT_VARIABLE}"));
    }
    if request().any(|error| error.is_body() || error.is_decode()) {
        return Error::new(ErrorKind::Io, format_args!("the download was cut short ({cause})")).advise("try again");
    }
    Error::new(ErrorKind::Io, format_args!("the request failed ({cause})"))
        .advise("check the address, HTTPS_PROXY and NO_PROXY, and SSL_CERT_FILE for a private authority")
}

pub(super) fn changed() -> Error {
    Error::new(ErrorKind::Io, "the object was replaced while it was being read").advise("run again")
}
