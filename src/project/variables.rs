//! `${NAME}` in an address, which keeps secrets out of the settings.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use crate::error::{Error, Result};
use crate::text::quoted;

pub(super) fn expand(address: &str) -> Result<String> {
    expand_with(address, |name| std::env::var(name).ok())
}

/// Replaces each `${NAME}`. A user or password is percent-encoded, so it may hold any character.
pub(super) fn expand_with(address: &str, variable: impl Fn(&str) -> Option<String>) -> Result<String> {
    let mut expanded = String::new();
    let mut rest = address;
    while let Some((before, after)) = rest.split_once("${") {
        let (name, after) =
            after.split_once('}').ok_or_else(|| Error::usage("a ${ is never closed").advise("write ${NAME}"))?;
        let value = variable(name).filter(|value| !value.is_empty()).ok_or_else(|| {
            Error::usage(format_args!("the environment variable {} is not set", quoted(name)))
                .advise("set it, or give the job that secret")
        })?;
        expanded.push_str(before);
        let is_in_authority = expanded.split_once("://").is_some_and(|(_, rest)| !rest.contains('/'));
        let is_credential = is_in_authority && after.contains('@');
        if is_credential {
            expanded.extend(utf8_percent_encode(&value, NON_ALPHANUMERIC));
        } else {
            expanded.push_str(&value);
        }
        rest = after;
    }
    Ok(expanded + rest)
}

#[cfg(test)]
mod tests {
    use super::expand_with;

    #[test]
    fn a_secret_may_hold_any_character() {
        let expand =
            |address| expand_with(address, |name| Some(if name == "SECRET" { "p@ss#/" } else { "db.internal" }.into()));
        assert_eq!(expand("mysql://me:${SECRET}@${HOST}/shop").unwrap(), "mysql://me:p%40ss%23%2F@db.internal/shop");
    }
}
