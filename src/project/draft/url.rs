//! A database's URL as it may be written to a file of settings: with variables in place of its secrets.

use crate::error::Result;
use crate::project::variables::expand_with;
use crate::source::SchemaAddress;

pub(super) struct WrittenUrl {
    /// Up to the `#`.
    pub database: String,
    /// What follows it, without any `*`.
    pub schema: Option<String>,
}

impl WrittenUrl {
    /// `prefix` begins the names of its variables, as in `PROD_PASSWORD`.
    pub fn new(url: &str, prefix: &str) -> Result<Self> {
        // Only in a sound URL is it certain where a password ends. A number fits wherever a variable may stand.
        SchemaAddress::new(&expand_with(url, |_| Some("1".into()))?).check()?;
        let (database, fragment) = url.split_once('#').unwrap_or((url, ""));
        let schema = fragment.strip_suffix(".*").unwrap_or(fragment);
        let schema = if matches!(schema, "" | "*") { None } else { Some(schema.into()) };
        Ok(Self { database: without_secrets(database, prefix), schema })
    }

    /// One that the user will give through the environment.
    pub fn variable(name: &str) -> Self {
        Self { database: format!("${{{name}}}"), schema: None }
    }

    pub fn with_schema(&self, schema: Option<&str>) -> String {
        schema.map_or(self.database.clone(), |schema| format!("{}#{schema}", self.database))
    }
}

fn without_secrets(url: &str, prefix: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else { return url.into() };
    let (authority, rest) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
    let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (credentials, host) = authority.rsplit_once('@').unwrap_or(("", authority));
    let (user, mut password) = credentials.split_once(':').unwrap_or((credentials, ""));

    let hidden = |secret: &str, name: &str| {
        let is_variable = secret.starts_with("${") && secret.find('}') == Some(secret.len() - 1);
        if is_variable { secret.to_owned() } else { format!("${{{prefix}_{name}}}") }
    };
    let mut parameters = Vec::new();
    for parameter in query.split('&').filter(|parameter| !parameter.is_empty()) {
        let (key, value) = parameter.split_once('=').unwrap_or((parameter, ""));
        match key.to_ascii_uppercase().replace(['-', '_'], "").as_str() {
            // Before the @, a variable may hold any character.
            "PASSWORD" => password = value,
            name if name.contains("PASSWORD") => parameters.push(format!("{key}={}", hidden(value, name))),
            _ => parameters.push(parameter.into()),
        }
    }
    let login = match (user, password) {
        ("", "") => String::new(),
        (_, "") => format!("{user}@"),
        _ => format!("{user}:{}@", hidden(password, "PASSWORD")),
    };
    let query = if parameters.is_empty() { String::new() } else { format!("?{}", parameters.join("&")) };
    format!("{scheme}://{login}{host}{path}{query}")
}

#[cfg(test)]
mod tests {
    use super::WrittenUrl;

    #[test]
    fn no_password_is_written() {
        for (url, written) in [
            ("postgresql://me:p@s:s@127.0.0.1:5/db#a.*", "postgresql://me:${PROD_PASSWORD}@127.0.0.1:5/db"),
            ("mysql://127.0.0.1/db?user=me&Pass_Word=x", "mysql://:${PROD_PASSWORD}@127.0.0.1/db?user=me"),
            ("mysql://me:${OWN}@${HOST}:${PORT}/db", "mysql://me:${OWN}@${HOST}:${PORT}/db"),
            ("mysql://me:${OWN}x@127.0.0.1/db", "mysql://me:${PROD_PASSWORD}@127.0.0.1/db"),
            ("postgresql://me@127.0.0.1/db?sslmode=require", "postgresql://me@127.0.0.1/db?sslmode=require"),
            ("sqlite:///a@b:c.db#*", "sqlite:///a@b:c.db"),
        ] {
            assert_eq!(WrittenUrl::new(url, "PROD").unwrap().database, written);
        }
        for malformed in ["postgresql://me:1/s3cr3t@127.0.0.1/db", "postgresql://me:1#s3cr3t@127.0.0.1/db"] {
            let error = WrittenUrl::new(malformed, "PROD").err().unwrap();
            assert!(!error.with_hint().contains("s3cr3t"), "{error}");
        }
    }
}
