//! The login for Google Cloud Storage: a service account, or the default credentials that `gcloud` has stored.

use std::path::PathBuf;

use object_store::gcp::GoogleConfigKey as Key;

use super::variables::{Login, Variables};

pub(super) fn login(variables: &Variables) -> Login {
    let mut login = variables.login("GOOGLE_", |name| Some(name.parse::<Key>().ok()?.as_ref().into()));
    let settings = if cfg!(windows) {
        variables.get("APPDATA").map(PathBuf::from)
    } else {
        variables.home().map(|home| home.join(".config"))
    };
    let stored = settings.map(|folder| folder.join("gcloud/application_default_credentials.json"));
    login.default_to(
        Key::ApplicationCredentials,
        stored.filter(|file| file.is_file()).as_deref().and_then(|file| file.to_str()),
    );

    let kinds = [Key::ServiceAccount, Key::ServiceAccountKey, Key::ApplicationCredentials, Key::BearerToken];
    if !kinds.iter().any(|key| login.has(key)) {
        login.go_without_credentials(variables, Key::SkipSignature, "GOOGLE_APPLICATION_CREDENTIALS");
    }
    login
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_credentials_requests_are_unsigned() {
        assert!(login(&Variables::of(&[("GOOGLE_CLOUD_PROJECT", "lake")])).has(Key::SkipSignature));
        assert!(!login(&Variables::of(&[("GOOGLE_APPLICATION_CREDENTIALS", "key.json")])).has(Key::SkipSignature));
    }
}
