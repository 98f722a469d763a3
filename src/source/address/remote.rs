//! The address of a file on a web server, or of a file or folder in a bucket.
//!
//! A login or a query may be a secret. Only a request gets them: they are neither printed nor part of any name.

use std::fmt;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use url::Url;

use super::url_parts::{HIDDEN, Scheme};
use crate::error::{Error, Result};

const ESCAPED_IN_NAMES: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');
const VERSION_PARAMETER: &str = "?versionid=";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::source) enum Cloud {
    Amazon,
    Azure,
    Google,
}

impl Cloud {
    pub(super) fn of(scheme: &Scheme<'_>) -> Option<Self> {
        match scheme.name.as_str() {
            "s3" | "s3a" => Some(Self::Amazon),
            "az" | "abfs" | "abfss" => Some(Self::Azure),
            "gs" => Some(Self::Google),
            _ => None,
        }
    }
}

pub(super) fn is_web(scheme: &Scheme<'_>) -> bool {
    matches!(scheme.name.as_str(), "http" | "https")
}

/// Whether the text is the URL of files, and not of a database or a local path.
pub(crate) fn is_remote(text: &str) -> bool {
    Scheme::of(text).is_some_and(|scheme| is_web(&scheme) || Cloud::of(&scheme).is_some())
}

#[derive(Clone)]
pub(in crate::source) struct WebAddress {
    pub url: Url,
    /// That of the URL, decoded.
    pub path: String,
}

impl WebAddress {
    pub(super) fn parse(text: &str) -> Result<Self> {
        let url = Url::parse(text).map_err(|cause| {
            Error::usage(format_args!("the URL is malformed ({cause})"))
                .advise("in a password, write @ as %40, / as %2F, ? as %3F and # as %23")
        })?;
        Ok(Self::from(url))
    }

    /// Another file of the same folder. `None` if there is a query, which may be what chooses or unlocks this file.
    pub(super) fn beside(&self, name: &str) -> Option<Self> {
        if self.url.query().is_some() {
            return None;
        }
        self.url.join(&utf8_percent_encode(name, ESCAPED_IN_NAMES).to_string()).ok().map(Self::from)
    }
}

impl From<Url> for WebAddress {
    fn from(url: Url) -> Self {
        Self { path: percent_decode_str(url.path()).decode_utf8_lossy().into_owned(), url }
    }
}

impl fmt::Display for WebAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&redact_remote(self.url.as_str()))
    }
}

#[derive(Clone)]
pub(in crate::source) struct BucketAddress {
    pub cloud: Cloud,
    /// As `s3://bucket`.
    pub bucket: String,
    /// As it was written, since the clouds' own tools decode nothing. It has no slash at either end.
    pub key: String,
    pub version: Option<String>,
}

impl BucketAddress {
    /// `rest` follows the `://`.
    pub(in crate::source) fn parse(cloud: Cloud, scheme: &str, rest: &str) -> Result<Self> {
        let (rest, version) = match rest.to_ascii_lowercase().rfind(VERSION_PARAMETER) {
            Some(start) => (&rest[..start], Some(&rest[start + VERSION_PARAMETER.len()..])),
            None => (rest, None),
        };
        let (bucket, key) = rest.split_once('/').unwrap_or((rest, ""));
        if bucket.contains(':') || query_in(rest).is_some() || version.is_some_and(|version| version.contains('&')) {
            return Err(Error::usage("the address of a bucket takes no login, port or parameter but ?versionId=")
                .advise("keys, tokens and endpoints come from environment variables"));
        }
        if bucket.is_empty() || version == Some("") {
            return Err(Error::usage("the address is incomplete")
                .advise(format_args!("write {scheme}://bucket/key, with ?versionId=ID for an earlier version")));
        }
        let (bucket, key) = (format!("{scheme}://{bucket}"), key.trim_matches('/').to_owned());
        Ok(Self { cloud, bucket, key, version: version.map(String::from) })
    }

    /// The latest version of another key in the same bucket.
    pub(in crate::source) fn at(&self, key: &str) -> Self {
        Self { cloud: self.cloud, bucket: self.bucket.clone(), key: key.trim_matches('/').into(), version: None }
    }
}

impl fmt::Display for BucketAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.bucket, self.key)?;
        self.version.iter().try_for_each(|version| write!(f, "?versionId={version}"))
    }
}

/// Where parameters start in a key. A lone `?` is a wildcard.
fn query_in(key: &str) -> Option<usize> {
    let is_parameter = |start: &usize| {
        let name = key[start + 1..].split_once('=').map(|(name, _)| name);
        name.is_some_and(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)))
    };
    key.match_indices('?').map(|(start, _)| start).find(is_parameter)
}

/// The text of a remote address without its login and its query, whether or not it is well formed.
pub(super) fn redact_remote(text: &str) -> String {
    let Some(scheme) = Scheme::of(text) else { return text.into() };
    let front = &text[..text.len() - scheme.rest.len()];
    let (place, member) = scheme.rest.split_at(scheme.rest.find('#').unwrap_or(scheme.rest.len()));
    let is_sound = match Cloud::of(&scheme) {
        Some(cloud) => BucketAddress::parse(cloud, &scheme.name, place).is_ok(),
        None => Url::parse(text).is_ok(),
    };
    if !is_sound {
        return format!("{front}…");
    }
    if !is_web(&scheme) {
        return text.into();
    }
    let (place, query) = match place.split_once('?') {
        Some((place, _)) => (place, format!("?{HIDDEN}")),
        None => (place, String::new()),
    };
    // A login page hands a token over in this way. No sheet or table is named so.
    let member = if member.contains("token=") { format!("#{HIDDEN}") } else { member.to_owned() };
    let authority = &place[..place.find('/').unwrap_or(place.len())];
    match authority.rfind('@') {
        // The name alone may be a token.
        Some(at) => format!("{front}{HIDDEN}{}{query}{member}", &place[at..]),
        None => format!("{front}{place}{query}{member}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::address::Address;

    #[test]
    fn a_sound_address_keeps_all_but_its_login_and_query() {
        assert_eq!(redact_remote("https://me:pw@h:8/a@b.xlsx?sig=x#Q3"), "https://***@h:8/a@b.xlsx?***#Q3");
        for plain in
            ["s3://b/t@v3", "s3://b/a.csv?versionId=7", "gs://b/p-??-*.csv", "abfss://c@a.dfs.core.windows.net/t"]
        {
            assert_eq!(redact_remote(plain), plain);
        }
    }

    #[test]
    fn no_address_shows_its_secret() {
        for url in [
            "https://s3cr3t@h/a.csv",
            "https://u:s3cr3t/x@h/a.csv",
            "https://u:x#s3cr3t@h/a.csv",
            "https://h:port/a.csv?token=s3cr3t",
            "HTTP://h?s3cr3t",
            "https://h/a.csv#access_token=s3cr3t",
            "s3://key:s3cr3t/x@bucket/a.csv",
            "s3://bucket/a.csv?versionId=1&X-Amz-Signature=s3cr3t",
            "az://container/a.csv?sv=1&sig=s3cr3t",
        ] {
            let error = Address::parse(url.as_ref()).err().map(|error| format!("{error:?}"));
            assert!(!format!("{} {error:?}", redact_remote(url)).contains("s3cr3t"), "{url}");
        }
    }
}
