//! Makes an address safe to print. Whatever could be a password is hidden, however malformed the address is.

use super::query::{on_one_line, split_query};
use super::remote::{is_remote, redact_remote};
use super::table_version::TableVersion;
use super::url_parts::{HIDDEN, Parts, Scheme};

const PASSWORD_KEYS: [&str; 4] = ["password=", "passwd=", "pwd=", "token="];

pub(super) fn redact(text: &str) -> String {
    if is_remote(text.trim_start()) {
        return redact_remote(text.trim_start());
    }
    // In a server's URL, a `#` before that of the query may be part of the password.
    let is_sound = |url: &str| Scheme::of(url).is_some_and(|scheme| scheme.is_database_file() || !url.contains('#'));
    match split_query(text) {
        Some((url, query)) if is_sound(url) => format!("{}#{}", redact_url(url), on_one_line(query)),
        _ => redact_url(text),
    }
}

fn redact_url(text: &str) -> String {
    let mut after_scheme = 0;
    if let Some(scheme) = Scheme::of(text) {
        if scheme.is_database_file() && text.contains(":///") {
            return text.to_owned();
        }
        if let (table, Some(_)) = TableVersion::split_from_trino(&scheme) {
            let (url, version) = text.split_at(text.len() - scheme.rest.len() + table.len());
            return redact_url(url) + version;
        }
        after_scheme = text.len() - scheme.rest.len();
        if Parts::split(scheme.rest).is_err() {
            return format!("{}…", &text[..after_scheme]);
        }
    }
    hide_parameter(hide_credentials(text, after_scheme))
}

/// Hides all between the first colon from `start` on and the last `@`.
fn hide_credentials(text: &str, start: usize) -> String {
    let is_drive = |colon: usize| colon == 1 && text[2..].starts_with(['\\', '/']);
    let mut colons = text.match_indices(':').map(|(colon, _)| colon);
    let colon = colons.find(|colon| *colon >= start && !is_drive(*colon));
    match (colon, text.rfind('@')) {
        (Some(colon), Some(at)) if colon < at => format!("{}:{HIDDEN}{}", &text[..colon], &text[at..]),
        _ => text.to_owned(),
    }
}

/// Hides the value of `password=`. An unescaped `&` or `#` may belong to it, so all but the table goes.
fn hide_parameter(mut text: String) -> String {
    let lower = text.to_ascii_lowercase();
    let values = PASSWORD_KEYS.iter().filter_map(|key| Some(lower.find(key)? + key.len()));
    let Some(start) = values.min() else { return text };
    let end = match text.rfind('#') {
        Some(hash) if hash >= start => hash,
        _ => text.len(),
    };
    text.replace_range(start..end, HIDDEN);
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::address::Address;

    #[test]
    fn a_sound_url_keeps_all_but_its_password() {
        assert_eq!(
            redact("postgresql+psycopg://u:p@ss@db:5432/shop#s.t"),
            "postgresql+psycopg://u:***@db:5432/shop#s.t"
        );
        assert_eq!(redact("mysql://db/shop?password=a&b#t"), "mysql://db/shop?password=***#t");
        assert_eq!(redact("trino://u:p@db/c/s#t@2026-01-31T08:00"), "trino://u:***@db/c/s#t@2026-01-31T08:00");
        assert_eq!(redact("trino://db/c/s?access_token=a.b#t@12"), "trino://db/c/s?access_token=***#t@12");
        assert_eq!(redact(r"C:\data\me@work.csv"), r"C:\data\me@work.csv");
    }

    #[test]
    fn a_query_is_shown_whole_and_hides_no_less() {
        let query = "#(select 'a:b@c#d?password=%41'\n  from t)";
        let shown = "#(select 'a:b@c#d?password=%41' from t)";
        assert_eq!(redact(&format!("mysql://u:p@db/shop{query}")), format!("mysql://u:***@db/shop{shown}"));
        assert_eq!(
            redact(&format!("mysql://db/shop?password=p{query}")),
            format!("mysql://db/shop?password=***{shown}")
        );
    }

    #[test]
    fn no_malformed_url_shows_its_password() {
        for url in [
            "postgresql://u:s3cr3t@h:port/db#t",
            "postgresql://u:s3cr3t/db#t",
            "postgresql://u:s3cr3t:5432/db#t",
            "postgresql://u:12#s3cr3t@h/db#t",
            "postgresql://u:12#(s3cr3t@h/db#(select 1)",
            "mysql://h/db?password=x#s3cr3t#(select 1)",
            "postgresql://u:1/s3cr3t@h/db#t",
            "postgresql:/u:s3cr3t@h/db#t",
            "postgresql//u:s3cr3t@h/db#t",
            "oracle://u:s3cr3t@h/db#t",
            "mysql://h/db?password=x&s3cr3t#t",
            "host=h user=u password=s3cr3t",
        ] {
            let error = Address::parse(url.as_ref()).err().map(|error| format!("{error:?}"));
            assert!(!format!("{} {error:?}", redact(url)).contains("s3cr3t"), "{url}");
        }
    }
}
