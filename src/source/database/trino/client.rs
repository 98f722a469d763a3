//! Trino's HTTP protocol: a statement is posted, and its pages are followed until there is no next one.

use std::io::Read;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytes::Bytes;
use reqwest::header::{ACCEPT_ENCODING, AUTHORIZATION, CONTENT_ENCODING, HeaderMap, HeaderValue, RETRY_AFTER};
use reqwest::{Client, RequestBuilder, StatusCode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use url::Url;

use super::column::Described;
use crate::error::{Error, ErrorKind, Result};
use crate::leftovers::RemoteWork;
use crate::progress::{Progress, lock};
use crate::source::address::{DatabaseUrl, HIDDEN, TlsMode};
use crate::source::{certificates, limits, network};
use crate::text::counted;

const LONGEST_PAUSE: Duration = Duration::from_secs(5);
/// An interrupted run waits no longer than this for the cluster to hear of it.
const TIME_TO_CANCEL: Duration = Duration::from_secs(5);

/// A cluster, and the user, catalog and schema that statements run under. It has no `Debug`, since it holds the login.
#[derive(Clone)]
pub(crate) struct Cluster {
    origin: Url,
    client: Client,
    headers: HeaderMap,
    secrets: Vec<String>,
    user: String,
    pub(super) catalog: Option<String>,
    pub(super) schema: Option<String>,
}

/// Infinities and NaN come as text.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "serde_json::Value")]
pub(crate) struct Double(pub f64);

impl TryFrom<serde_json::Value> for Double {
    type Error = &'static str;

    fn try_from(value: serde_json::Value) -> Result<Self, Self::Error> {
        value.as_f64().or_else(|| value.as_str()?.parse().ok()).map(Self).ok_or("a double is no number")
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page<T> {
    next_uri: Option<String>,
    columns: Option<Vec<Described>>,
    data: Option<Vec<T>>,
    stats: Stats,
    error: Option<Failure>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stats {
    state: String,
    #[serde(default)]
    total_splits: u64,
    #[serde(default)]
    completed_splits: u64,
    #[serde(default)]
    processed_rows: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Failure {
    #[serde(default)]
    message: String,
    #[serde(default)]
    error_name: String,
    #[serde(default)]
    error_type: String,
}

struct Answer {
    status: StatusCode,
    headers: HeaderMap,
    body: Bytes,
}

impl Cluster {
    /// Nothing is sent yet.
    pub(super) fn new(url: &DatabaseUrl) -> Result<Self> {
        let user = url.user.clone().unwrap_or_else(|| "datasemver".into());
        let authorization = match (&url.access_token, &url.password) {
            (Some(token), _) => Some(format!("Bearer {token}")),
            (None, Some(password)) => Some(format!("Basic {}", STANDARD.encode(format!("{user}:{password}")))),
            (None, None) => None,
        };
        let origin = origin(url, authorization.is_some())?;
        if url.certificate.is_some() {
            return Err(Error::new(ErrorKind::Unsupported, "a client certificate is not sent to Trino")
                .advise("log in with a password or a token"));
        }
        let mut path = url.database.iter().flat_map(|path| path.splitn(2, '/')).map(str::to_lowercase);
        let (catalog, schema) = (path.next(), path.next());

        let mut headers = HeaderMap::new();
        for (name, value) in [
            ("x-trino-user", Some(&user)),
            ("x-trino-source", Some(&url.application_name)),
            ("x-trino-catalog", catalog.as_ref()),
            ("x-trino-schema", schema.as_ref()),
            (AUTHORIZATION.as_str(), authorization.as_ref()),
        ] {
            let Some(value) = value else { continue };
            let mut value = HeaderValue::from_str(value).map_err(|_| {
                Error::usage("the user, the token, the catalog or the schema holds a control character")
            })?;
            value.set_sensitive(true);
            headers.insert(name, value);
        }
        headers.insert("x-trino-time-zone", HeaderValue::from_static("UTC"));
        // Without this, every time is cut to milliseconds.
        headers.insert("x-trino-client-capabilities", HeaderValue::from_static("PARAMETRIC_DATETIME"));
        headers.insert(ACCEPT_ENCODING, HeaderValue::from_static("gzip"));

        let client = match url.authority_file() {
            Some(path) => network::client_trusting(certificates::authorities(path)?)?,
            None => network::client()?,
        };
        let secrets =
            url.access_token.iter().chain(&url.password).filter(|secret| !secret.is_empty()).cloned().collect();
        Ok(Self { origin, client, headers, secrets, user, catalog, schema })
    }

    pub(super) fn has_same_login(&self, other: &Self) -> bool {
        (&self.origin, &self.user) == (&other.origin, &other.user)
    }

    /// Every row of a small result. `stage` says what it is for, such as `Profiling orders`.
    pub fn rows<T: DeserializeOwned>(&self, statement: &str, stage: &str, progress: &Progress) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        self.run(statement, stage, progress, |row| {
            rows.push(row);
            Ok(())
        })?;
        Ok(rows)
    }

    /// Visits each row as it arrives. However this ends, the statement does not run on.
    pub fn visit<T: DeserializeOwned>(
        &self,
        statement: &str,
        stage: &str,
        progress: &Progress,
        visit: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        self.run(statement, stage, progress, visit).map(drop)
    }

    /// Returns the columns of the result.
    pub(super) fn run<T: DeserializeOwned>(
        &self,
        statement: &str,
        stage: &str,
        progress: &Progress,
        mut visit: impl FnMut(T) -> Result<()>,
    ) -> Result<Vec<Described>> {
        progress.begin(stage, "");
        let next = Arc::new(Mutex::new(None));
        let _running = self.cancel_at(next.clone());
        let mut request = self.client.post(self.at("/v1/statement")?).body(statement.to_owned());
        let mut columns = Vec::new();
        loop {
            let page: Page<T> = self.fetch(request, progress)?;
            let next_page = page.next_uri.map(|uri| self.at(&uri)).transpose()?;
            lock(&next).clone_from(&next_page);
            // A failure comes with the status 200, and a result may go on after the state says that it is finished.
            if let Some(failure) = page.error {
                return Err(self.explain(&failure));
            }
            columns = page.columns.unwrap_or(columns);
            page.data.into_iter().flatten().try_for_each(&mut visit)?;
            let Stats { state, total_splits, completed_splits, processed_rows } = page.stats;
            let Some(next_page) = next_page else {
                return if state == "FINISHED" { Ok(columns) } else { Err(unfinished()) };
            };
            progress.begin(stage, &format!("({}, {} read)", state.to_lowercase(), counted(processed_rows, "row")));
            progress.advance(completed_splits as f64 / total_splits.max(1) as f64)?;
            request = self.client.get(next_page);
        }
    }

    fn cancel_at(&self, next: Arc<Mutex<Option<Url>>>) -> RemoteWork {
        let (client, headers) = (self.client.clone(), self.headers.clone());
        RemoteWork::new(move || {
            // The lock is held throughout, so that a thread which would end the process waits for the request too.
            let mut next = lock(&next);
            let Some(url) = next.take() else { return };
            let request = client.delete(url).headers(headers.clone()).timeout(TIME_TO_CANCEL);
            // The cluster gives up a statement that no one asks about, so a failure here only delays its end.
            let _ = network::wait(&Progress::default(), async move { Ok(request.send().await.is_ok()) });
        })
    }

    /// A server behind a proxy may name itself by another host or by plain HTTP. The login goes only where the user said.
    fn at(&self, uri: &str) -> Result<Url> {
        let named = self.origin.join(uri).map_err(|_| not_trino("its next page has no address"))?;
        let mut url = self.origin.clone();
        url.set_path(named.path());
        url.set_query(named.query());
        Ok(url)
    }

    fn fetch<T: DeserializeOwned>(&self, request: RequestBuilder, progress: &Progress) -> Result<Page<T>> {
        let answer = send_until_answered(&request.headers(self.headers.clone()), progress)?;
        match answer.status {
            StatusCode::OK => {}
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                return Err(network::refusal(answer.status, None).advise(
                    "check the user, and give a password in TRINO_PASSWORD or a token in TRINO_ACCESS_TOKEN; \
                     neither is sent under sslmode=disable",
                ));
            }
            status => {
                return Err(
                    network::refusal(status, None).advise("check the host and the port, and that it is Trino's")
                );
            }
        }
        let mut unpacked = Vec::new();
        let mut body = &answer.body[..];
        if answer.headers.get(CONTENT_ENCODING).is_some_and(|encoding| encoding == "gzip") {
            let mut decoder = flate2::read::GzDecoder::new(body).take(limits::RECORD_BYTES as u64);
            decoder.read_to_end(&mut unpacked).map_err(not_trino)?;
            body = &unpacked;
        }
        serde_json::from_slice(body).map_err(|error| not_trino(self.without_secrets(&error.to_string())))
    }

    fn without_secrets(&self, text: &str) -> String {
        self.secrets.iter().fold(text.replace('\n', " "), |text, secret| text.replace(secret, HIDDEN))
    }

    fn explain(&self, Failure { message, error_name, error_type }: &Failure) -> Error {
        let (kind, hint) = match (error_name.as_str(), error_type.as_str()) {
            ("TABLE_NOT_FOUND" | "SCHEMA_NOT_FOUND" | "CATALOG_NOT_FOUND", _) => {
                (ErrorKind::NotFound, "write trino://user@host:port/catalog/schema#table")
            }
            ("PERMISSION_DENIED", _) => (ErrorKind::Denied, "check that this user may read the table"),
            ("COMPILER_ERROR" | "QUERY_TEXT_TOO_LARGE", _) => {
                (ErrorKind::Limit, "compare fewer columns at a time, with --columns")
            }
            (_, "INSUFFICIENT_RESOURCES") => (
                ErrorKind::Limit,
                "ask for less with --approximate, --where or --columns, or have the cluster's limit raised",
            ),
            (_, "USER_ERROR") => (ErrorKind::Database, "--explain shows the SQL"),
            _ => (ErrorKind::Database, "try again once the cluster is sound"),
        };
        Error::new(kind, self.without_secrets(&format!("Trino says: {message} ({error_name})"))).advise(hint)
    }
}

/// TLS is used wherever there is a secret or a sign of it, and the server's name and authority are always checked.
fn origin(url: &DatabaseUrl, has_secret: bool) -> Result<Url> {
    let has_tls = match url.tls() {
        TlsMode::Disable if has_secret => {
            return Err(Error::usage("a password or a token is never sent over plain HTTP")
                .advise("leave it out, or leave out sslmode=disable"));
        }
        TlsMode::Disable => false,
        TlsMode::Prefer => has_secret || matches!(url.port, Some(443 | 8443)),
        TlsMode::Require | TlsMode::VerifyCa | TlsMode::VerifyFull => true,
    };
    let (scheme, usual_port) = if has_tls { ("https", 443) } else { ("http", 8080) };
    let malformed =
        || Error::usage("the host is malformed").advise("write trino://user@host:port/catalog/schema#table");
    let host = if url.host.contains(':') { format!("[{}]", url.host) } else { url.host.clone() };
    let host = url::Host::parse(&host).map_err(|_| malformed())?;
    Url::parse(&format!("{scheme}://{host}:{}", url.port.unwrap_or(usual_port))).map_err(|_| malformed())
}

/// Any request can be sent again: a page stays until the next one is asked for, and a statement starts only with its first.
fn send_until_answered(request: &RequestBuilder, progress: &Progress) -> Result<Answer> {
    let (started, patience) = (Instant::now(), network::timeout()?);
    let mut pause = network::FIRST_PAUSE;
    let mut breaks = 0;
    loop {
        let attempt = request.try_clone().ok_or_else(network::stopped)?;
        match network::wait(progress, send(attempt)) {
            Ok(answer) if matches!(answer.status.as_u16(), 429 | 502 | 503 | 504) => {
                let asked = answer.headers.get(RETRY_AFTER).and_then(|seconds| seconds.to_str().ok()?.parse().ok());
                pause = asked.map_or(pause, Duration::from_secs).max(pause);
                if started.elapsed().saturating_add(pause) > patience {
                    return Err(Error::new(ErrorKind::Io, format_args!("the cluster stayed busy ({})", answer.status))
                        .advise("try again later, or wait for more seconds with DATASEMVER_NETWORK_TIMEOUT"));
                }
            }
            Ok(answer) => {
                progress.receive(answer.body.len());
                return Ok(answer);
            }
            Err(error) if error.kind() == ErrorKind::Cancelled || breaks == network::RETRIES => return Err(error),
            Err(_) => breaks += 1,
        }
        network::wait(progress, async move {
            tokio::time::sleep(pause).await;
            Ok(())
        })?;
        pause = (pause * 2).min(LONGEST_PAUSE);
    }
}

async fn send(request: RequestBuilder) -> Result<Answer> {
    let broken = |error: reqwest::Error| {
        network::broken(&error).advise(
            "check the host and the port. TLS is used with a password or a token, on the ports 443 and 8443, and under \
             ?sslmode=require; name a private authority with ?sslrootcert=FILE",
        )
    };
    let response = request.send().await.map_err(broken)?;
    let (status, headers) = (response.status(), response.headers().clone());
    Ok(Answer { status, headers, body: response.bytes().await.map_err(broken)? })
}

fn not_trino(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Database, format_args!("the answer is not one of Trino's ({cause})"))
        .advise("check the host and the port")
}

fn unfinished() -> Error {
    Error::new(ErrorKind::Database, "the cluster ended the result before the statement was finished")
        .advise("try again")
}
