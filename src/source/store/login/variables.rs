//! The environment that credentials are sought in, and what is found there.

use std::collections::BTreeMap;
use std::path::PathBuf;

const OPT_IN: &str = "DATASEMVER_INSTANCE_METADATA";

/// Those that are set to something.
pub(super) struct Variables(BTreeMap<String, String>);

/// How one bucket is reached.
pub(super) struct Login {
    /// By the names that `object_store` gives them.
    pub settings: BTreeMap<String, String>,
    /// What to do if it is refused. It holds no secret.
    pub advice: String,
}

impl Variables {
    pub fn of_process() -> Self {
        let all = std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        Self(all.filter(|(_, value)| !value.is_empty()).collect())
    }

    #[cfg(test)]
    pub fn of(pairs: &[(&str, &str)]) -> Self {
        Self(pairs.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect())
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub fn home(&self) -> Option<PathBuf> {
        self.get(if cfg!(windows) { "USERPROFILE" } else { "HOME" }).map(PathBuf::from)
    }

    /// A login with the variables that start so, each under the name that `canonical` gives its setting.
    pub fn login(&self, prefix: &str, canonical: impl Fn(&str) -> Option<String>) -> Login {
        let own = self.0.iter().filter(|(name, _)| name.starts_with(prefix));
        let settings = own.filter_map(|(name, value)| Some((canonical(&name.to_lowercase())?, value.clone())));
        Login {
            settings: settings.collect(),
            advice: format!("check the {prefix} variables, and that they allow this path"),
        }
    }
}

impl Login {
    pub fn has(&self, name: impl AsRef<str>) -> bool {
        self.settings.contains_key(name.as_ref())
    }

    /// Unless it is set already.
    pub fn default_to(&mut self, name: impl AsRef<str>, value: Option<impl Into<String>>) {
        if let Some(value) = value {
            self.settings.entry(name.as_ref().into()).or_insert(value.into());
        }
    }

    /// For when no credentials were found. `wanted` says how to give some.
    pub fn go_without_credentials(&mut self, variables: &Variables, skip_signature: impl AsRef<str>, wanted: &str) {
        if matches!(variables.get(OPT_IN), Some("1" | "true")) {
            self.advice = "check that this machine's role may read this path".into();
            return;
        }
        self.settings.insert(skip_signature.as_ref().into(), "true".into());
        self.advice = format!("no credentials were found: set {wanted}, or {OPT_IN}=1 to use this machine's role");
    }
}
