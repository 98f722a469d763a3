//! PostgreSQL's password file, read as libpq reads it. A line is `host:port:database:user:password`.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

/// What the first four fields of a line must match.
pub(super) struct Login<'a> {
    pub host: &'a str,
    pub port: u16,
    pub database: &'a str,
    pub user: &'a str,
}

/// Where builds of PostgreSQL put the socket. In the file, that is `localhost`.
const USUAL_SOCKET_FOLDERS: [&str; 3] = ["/var/run/postgresql", "/run/postgresql", "/tmp"];

/// The error says why a file that exists is not used. That stops no log-in, which may need no password.
pub(super) fn look_up(path: &Path, login: &Login<'_>) -> Result<Option<Vec<u8>>, String> {
    let metadata = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        found => found.map_err(|error| error.to_string())?,
    };
    if !metadata.is_file() {
        return Err("it is not a plain file".into());
    }
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&metadata) & 0o077 != 0 {
        return Err("others have access to it; chmod 600 ends that".into());
    }
    let text = fs::read(path).map_err(|error| error.to_string())?;
    Ok(find(&text, login))
}

/// From the first line that matches.
fn find(text: &[u8], login: &Login<'_>) -> Option<Vec<u8>> {
    let is_local = USUAL_SOCKET_FOLDERS.contains(&login.host);
    let port = login.port.to_string();
    let mut lines = text.split(|byte| *byte == b'\n').filter(|line| !line.starts_with(b"#"));
    let rest = lines.find_map(|line| {
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        let rest = after_field(line, login.host).or_else(|| after_field(line, "localhost").filter(|_| is_local))?;
        [&port, login.database, login.user].into_iter().try_fold(rest, after_field)
    })?;
    Some(first_field(rest)).filter(|password| !password.is_empty())
}

/// The rest of the line, if it starts with a field that is `wanted` or `*`.
fn after_field<'a>(line: &'a [u8], wanted: &str) -> Option<&'a [u8]> {
    if let Some(rest) = line.strip_prefix(b"*:") {
        return Some(rest);
    }
    let mut rest = line;
    for byte in wanted.bytes() {
        rest = rest.strip_prefix(b"\\").unwrap_or(rest).strip_prefix(&[byte])?;
    }
    rest.strip_prefix(b":")
}

/// Up to the first colon that no backslash escapes.
fn first_field(line: &[u8]) -> Vec<u8> {
    let mut field = Vec::new();
    let mut bytes = line.iter().copied();
    while let Some(byte) = bytes.next() {
        match byte {
            b':' => break,
            b'\\' => field.push(bytes.next().unwrap_or(byte)),
            _ => field.push(byte),
        }
    }
    field
}

#[cfg(test)]
mod tests {
    use super::*;

    fn password(text: &str, host: &str) -> Option<String> {
        let login = Login { host, port: 5432, database: "shop", user: r"a\b" };
        find(text.as_bytes(), &login).map(|bytes| String::from_utf8(bytes).unwrap())
    }

    #[test]
    fn the_first_line_that_matches_gives_the_password() {
        let text = "#db:*:*:*:comment\ndb:5433:*:*:port\ndb2:*:*:*:host\n\\*:*:*:*:star\ndb:*:sho:*:name\n\
                    db:5432:shop:a\\\\b:p\\:w\\\\ :more\r\n*:*:*:*:last\r\n";
        assert_eq!(password(text, "db").unwrap(), r"p:w\ ");
        assert_eq!(password(text, "other").unwrap(), "last");
        assert_eq!(password("db:*:*:*:\n*:*:*:*:later", "db"), None);
    }

    #[test]
    fn hosts_are_matched_as_libpq_does() {
        assert!(password(r"\:\:1:*:*:*:x", "::1").is_some() && password("::1:*:*:*:x", "::1").is_some());
        let found = ["/var/run/postgresql", "/srv/socket", "127.0.0.1"].map(|host| password("localhost:*:*:*:x", host));
        assert_eq!(found, [Some("x".into()), None, None]);
    }
}
