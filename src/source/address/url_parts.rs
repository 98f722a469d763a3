//! Cuts a URL into its parts. This is done here, not by a library, because no message about a malformed URL may quote
//! it: any part could be the password.

use super::query::split_query;

/// What is printed in place of a secret.
pub(crate) const HIDDEN: &str = "***";

/// Text of the form `name://rest`.
pub(super) struct Scheme<'a> {
    /// In lower case, without a `+driver`.
    pub name: String,
    /// What follows the `://`.
    pub rest: &'a str,
}

impl<'a> Scheme<'a> {
    pub fn of(text: &'a str) -> Option<Self> {
        let (written, rest) = text.split_once("://")?;
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"+-_".contains(&byte);
        // A single letter is a Windows drive.
        if written.len() < 2 || !written.bytes().all(is_allowed) {
            return None;
        }
        let (name, _driver) = written.split_once('+').unwrap_or((written, ""));
        Some(Self { name: name.to_ascii_lowercase(), rest })
    }

    pub fn is_database_file(&self) -> bool {
        matches!(self.name.as_str(), "sqlite" | "duckdb")
    }
}

/// `user:password@host:port/database?query#table`, still percent-encoded. A part that is left out is empty.
pub(super) struct Parts<'a> {
    pub user: &'a str,
    pub password: &'a str,
    pub host: &'a str,
    pub port: Option<u16>,
    pub database: &'a str,
    pub query: &'a str,
    pub table: &'a str,
}

impl<'a> Parts<'a> {
    /// The error is fixed text, so it cannot hold any of the URL.
    pub fn split(after_scheme: &'a str) -> Result<Self, &'static str> {
        if let Some((url, query)) = split_query(after_scheme) {
            let parts = Self::split(url)?;
            if url.contains('#') {
                return Err("a # comes before that of the query");
            }
            return Ok(Self { table: query, ..parts });
        }
        let authority_end = after_scheme.find(['/', '?', '#']).unwrap_or(after_scheme.len());
        let (authority, rest) = after_scheme.split_at(authority_end);
        if rest.contains('@') {
            return Err(
                "an @ follows the host, so the password or the table has a character that must be percent-encoded",
            );
        }
        let (credentials, address) = authority.rsplit_once('@').unwrap_or(("", authority));
        let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
        let (host, port) = split_port(address)?;
        let (rest, table) = rest.split_once('#').unwrap_or((rest, ""));
        let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
        Ok(Self { user, password, host, port, database: path.trim_matches('/'), query, table })
    }
}

/// From `host:port`, where an IPv6 host is in brackets.
fn split_port(address: &str) -> Result<(&str, Option<u16>), &'static str> {
    let (host, port) = match address.rsplit_once(':') {
        Some((host, port)) if !port.ends_with(']') => {
            let port = port.parse().map_err(|_| "the port is not a number")?;
            (host, Some(port))
        }
        _ => (address, None),
    };
    if host.contains(':') && !host.starts_with('[') {
        return Err("the host is malformed");
    }
    Ok((host.trim_matches(['[', ']']), port))
}
