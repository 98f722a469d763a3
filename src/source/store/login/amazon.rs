//! The login for S3. As with the AWS command line, variables win over the profile.

use object_store::aws::AmazonS3ConfigKey as Key;

use super::aws_profile::Profile;
use super::variables::{Login, Variables};
use crate::error::Result;
use crate::progress::Progress;
use crate::source::address::BucketAddress;
use crate::source::network;

const FIRST_REGION: &str = "us-east-1";

pub(super) fn login(variables: &Variables) -> Result<Login> {
    let mut login = variables.login("AWS_", |name| Some(name.parse::<Key>().ok()?.as_ref().into()));
    let has_keys = login.has(Key::AccessKeyId) || login.has(Key::SecretAccessKey);
    let has_web_identity = |login: &Login| login.has(Key::WebIdentityTokenFile) && login.has(Key::RoleArn);
    let profile = Profile::load(variables)?;
    login.default_to(Key::Region, variables.get("AWS_DEFAULT_REGION").map(String::from).or(profile.get("region")));
    login.default_to(Key::Endpoint, profile.get("endpoint_url"));
    if has_keys || has_web_identity(&login) || variables.get("AWS_SKIP_SIGNATURE") == Some("true") {
        return Ok(login);
    }

    login.default_to(Key::RoleArn, profile.get("role_arn"));
    login.default_to(Key::WebIdentityTokenFile, profile.get("web_identity_token_file"));
    if has_web_identity(&login) {
        return Ok(login);
    }
    if let Some(keys) = profile.keys()? {
        login.settings.remove(Key::Token.as_ref());
        login.default_to(Key::AccessKeyId, Some(keys.access_key_id));
        login.default_to(Key::SecretAccessKey, Some(keys.secret_access_key));
        login.default_to(Key::Token, keys.session_token);
        login.advice = format!("check that the keys of {profile} are current, and allow this path");
        return Ok(login);
    }
    let has_container_role = login.has(Key::ContainerCredentialsRelativeUri)
        || (login.has(Key::ContainerCredentialsFullUri) && login.has(Key::ContainerAuthorizationTokenFile));
    if !has_container_role {
        let wanted = "AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY";
        login.go_without_credentials(variables, Key::SkipSignature, wanted);
    }
    Ok(login)
}

/// A request must be signed for the bucket's region, which need not be the user's. Any answer about a bucket names it.
pub(super) fn in_its_region(mut login: Login, address: &BucketAddress, progress: &Progress) -> Result<Login> {
    let setting = |key: Key| login.settings.get(key.as_ref());
    let endpoint = match (setting(Key::S3Endpoint).or(setting(Key::Endpoint)), setting(Key::Region)) {
        (Some(_), Some(_)) => return Ok(login),
        (Some(endpoint), None) => endpoint.trim_end_matches('/').to_owned(),
        (None, region) => format!("https://s3.{}.amazonaws.com", region.map_or(FIRST_REGION, String::as_str)),
    };
    let bucket = address.bucket.rsplit('/').next().unwrap_or_default();
    let request = network::client()?.head(format!("{endpoint}/{bucket}"));
    // If there is no answer, the next request will tell why.
    let answer = network::wait(progress, async move { Ok(request.send().await.ok()) })?;
    let region = answer.as_ref().and_then(|answer| answer.headers().get("x-amz-bucket-region")?.to_str().ok());
    // It becomes part of a host's name.
    if let Some(region) = region.filter(|region| region.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')) {
        login.settings.insert(Key::Region.as_ref().into(), region.into());
    }
    Ok(login)
}

#[cfg(test)]
mod tests {
    use super::*;

    const CONFIG: &str = "[default]\nregion = eu-west-1\n[profile lake]\nendpoint_url = http://127.0.0.1:9\n\
        s3 =\n  max_concurrent_requests = 5\n[profile work]\nsso_session = work\n";
    const CREDENTIALS: &str = "[lake]\naws_access_key_id = id\naws_secret_access_key = a/b+c=\n";

    fn settings(more: &[(&str, &str)]) -> Result<String> {
        let folder = tempfile::tempdir().unwrap();
        let [config, credentials] = [("config", CONFIG), ("credentials", CREDENTIALS)].map(|(name, text)| {
            std::fs::write(folder.path().join(name), text).unwrap();
            folder.path().join(name).display().to_string()
        });
        let files = [("AWS_CONFIG_FILE", &*config), ("AWS_SHARED_CREDENTIALS_FILE", &*credentials)];
        let login = login(&Variables::of(&[&files, more].concat()))?;
        Ok(login.settings.iter().map(|(name, value)| format!("{}={value} ", &name[4..])).collect())
    }

    #[test]
    fn without_credentials_requests_are_unsigned_unless_the_user_opts_in() {
        assert_eq!(settings(&[]).unwrap(), "region=eu-west-1 skip_signature=true ");
        for half in ["AWS_ROLE_ARN", "AWS_CONTAINER_CREDENTIALS_FULL_URI", "AWS_SESSION_TOKEN"] {
            assert!(settings(&[(half, "x")]).unwrap().contains("skip_signature=true"), "{half}");
        }
        assert!(settings(&[("AWS_SKIP_SIGNATURE", "false")]).unwrap().contains("skip_signature=true"));
        assert_eq!(settings(&[("DATASEMVER_INSTANCE_METADATA", "1")]).unwrap(), "region=eu-west-1 ");
    }

    #[test]
    fn a_profile_gives_what_the_variables_do_not() {
        let lake = ("AWS_PROFILE", "lake");
        assert_eq!(
            settings(&[lake]).unwrap(),
            "access_key_id=id endpoint=http://127.0.0.1:9 secret_access_key=a/b+c= "
        );
        let keys = settings(&[lake, ("AWS_ACCESS_KEY_ID", "mine"), ("AWS_SECRET_ACCESS_KEY", "too")]).unwrap();
        assert_eq!(keys, "access_key_id=mine endpoint=http://127.0.0.1:9 secret_access_key=too ");
    }

    #[test]
    fn a_profile_that_cannot_be_used_is_refused() {
        let refusal = |profile| settings(&[("AWS_PROFILE", profile)]).unwrap_err().with_hint();
        assert!(refusal("absent").contains("no such profile"));
        assert!(refusal("work").contains("aws configure export-credentials"));
    }
}
