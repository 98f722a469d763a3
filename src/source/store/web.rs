//! A file on a web server.
//!
//! It is read by range if the server has ranges and says which version each is of. Otherwise it is fetched whole, in one
//! answer. Only `GET` is used, since that is all that a signed URL allows.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use reqwest::header::{ACCEPT_ENCODING, CONTENT_RANGE, ETAG, HeaderValue, LAST_MODIFIED, RANGE, RETRY_AFTER};
use reqwest::{Response, StatusCode};
use url::Url;

use super::blob::Blob;
use super::download::{Download, Head, Origin, Sink};
use crate::error::{Error, ErrorKind, Result};
use crate::progress::Progress;
use crate::source::address::WebAddress;
use crate::source::network::{self, FIRST_PAUSE, RETRIES};

/// The first request asks for so many bytes. Its answer also tells the length and the version.
const FIRST_BYTES: u64 = 16 << 10;
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

pub(super) fn open(address: &WebAddress, progress: &Progress) -> Result<Blob> {
    let url = address.url.clone();
    if let Some(open) = Download::find(url.as_str()) {
        return Ok(open);
    }
    let watched = progress.clone();
    let (file, head) = network::wait(progress, async move {
        let mut retries = Retries::default();
        loop {
            match WebFile::open(&url, &watched).await {
                Ok(opened) => return Ok(opened),
                Err(failure) => retries.pause_after(failure).await?,
            }
        }
    })?;
    let length = file.length;
    Download::open(address.url.to_string(), Arc::new(file), length, Some(head), progress)
}

struct WebFile {
    url: Url,
    length: u64,
    version: Option<HeaderValue>,
}

impl WebFile {
    async fn open(url: &Url, progress: &Progress) -> Result<(Self, Head), Failure> {
        let mut response = get(url, Some(0..FIRST_BYTES)).await?;
        let mut stated_length = None;
        // Some servers call a range 200, as if it were the whole file.
        if response.status() != StatusCode::OK || response.headers().contains_key(CONTENT_RANGE) {
            match content_range(&response) {
                Some((0, length)) if length <= FIRST_BYTES || version_of(&response).is_some() => {
                    stated_length = Some(length);
                }
                _ => response = get(url, None).await?,
            }
        }
        let version = version_of(&response);
        let mut head = Head::new()?;
        while let Some(bytes) = response.chunk().await? {
            head.append(&bytes)?;
            progress.receive(bytes.len());
        }
        Ok((Self { url: url.clone(), length: stated_length.unwrap_or(head.length), version }, head))
    }

    async fn try_to_fill(&self, sink: &mut Sink) -> Result<(), Failure> {
        let mut response = get(&self.url, Some(sink.missing.clone())).await?;
        // The answers are compared, and no condition is sent: a server that redirects would judge it by its own tag.
        let range = content_range(&response);
        if version_of(&response) != self.version || range.is_some_and(|(_, length)| length != self.length) {
            return Err(network::changed().into());
        }
        if !response.status().is_success() || range != Some((sink.missing.start, self.length)) {
            let error = Error::new(ErrorKind::Io, "the server sent another range than was asked for");
            return Err(error.advise("download the file first").into());
        }
        let start = sink.missing.start;
        while let Some(bytes) = response.chunk().await? {
            sink.write(&bytes)?;
        }
        if sink.missing.start == start {
            return Err(Error::new(ErrorKind::Io, "the server sent an empty range").advise("try again").into());
        }
        Ok(())
    }
}

impl Origin for WebFile {
    fn fetch<'a>(&'a self, sink: &'a mut Sink) -> BoxFuture<'a, Result<()>> {
        async move {
            let mut retries = Retries::default();
            // Each try goes on where the last one ended. A server may also send less than was asked for.
            while !sink.missing.is_empty() {
                if let Err(failure) = self.try_to_fill(sink).await {
                    retries.pause_after(failure).await?;
                }
            }
            Ok(())
        }
        .boxed()
    }
}

/// Gives the whole file, or, if a range is asked for, perhaps that or word that it lies outside the file.
async fn get(url: &Url, range: Option<Range<u64>>) -> Result<Response, Failure> {
    let mut request = network::client()?.get(url.clone()).header(ACCEPT_ENCODING, "identity");
    if let Some(range) = &range {
        request = request.header(RANGE, format!("bytes={}-{}", range.start, range.end - 1));
    }
    let response = request.send().await?;
    match response.status() {
        StatusCode::OK => Ok(response),
        StatusCode::PARTIAL_CONTENT | StatusCode::RANGE_NOT_SATISFIABLE if range.is_some() => Ok(response),
        status => {
            let seconds = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
            let pause = Duration::from_secs(seconds.unwrap_or(0)).min(LONGEST_PAUSE);
            Err(Failure {
                error: network::refusal(status, None),
                retry_after: network::is_transient(status).then_some(pause),
            })
        }
    }
}

/// The first position and the file's length, from `bytes 0-99/1234`.
fn content_range(response: &Response) -> Option<(u64, u64)> {
    let (range, length) =
        response.headers().get(CONTENT_RANGE)?.to_str().ok()?.strip_prefix("bytes ")?.split_once('/')?;
    Some((range.split_once('-')?.0.parse().ok()?, length.parse().ok()?))
}

/// A weak tag does not vouch for the bytes.
fn version_of(response: &Response) -> Option<HeaderValue> {
    let tag = response.headers().get(ETAG).filter(|tag| !tag.as_bytes().starts_with(b"W/"));
    tag.or(response.headers().get(LAST_MODIFIED)).cloned()
}

struct Failure {
    error: Error,
    /// The least pause before the next try. `None` if another try cannot help.
    retry_after: Option<Duration>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, retry_after: None }
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        let is_final = error.is_redirect() || error.is_builder();
        Self { error: network::broken(&error.without_url()), retry_after: (!is_final).then_some(Duration::ZERO) }
    }
}

#[derive(Default)]
struct Retries {
    made: usize,
}

impl Retries {
    /// Gives the error if there is to be no other try.
    async fn pause_after(&mut self, failure: Failure) -> Result<()> {
        let Some(least) = failure.retry_after.filter(|_| self.made < RETRIES) else { return Err(failure.error) };
        tokio::time::sleep(least.max(FIRST_PAUSE * (1 << self.made))).await;
        self.made += 1;
        Ok(())
    }
}
