//! The login for Azure Blob Storage, from the variables of `object_store` and those of the Azure command line.

use object_store::azure::AzureConfigKey as Key;

use super::variables::{Login, Variables};
use crate::error::{Error, Result};
use crate::source::address::BucketAddress;

pub(super) fn login(variables: &Variables, address: &BucketAddress) -> Result<Login> {
    let mut login = variables.login("AZURE_", |name| Some(name.parse::<Key>().ok()?.as_ref().into()));
    login.default_to(Key::AccountName, variables.get("AZURE_STORAGE_ACCOUNT"));
    login.default_to(Key::AccessKey, variables.get("AZURE_STORAGE_KEY"));
    let connection = variables.get("AZURE_STORAGE_CONNECTION_STRING").unwrap_or_default();
    for (name, value) in connection.split(';').filter_map(|setting| setting.trim().split_once('=')) {
        match name {
            "AccountName" => login.default_to(Key::AccountName, Some(value)),
            "AccountKey" => login.default_to(Key::AccessKey, Some(value)),
            "SharedAccessSignature" => login.default_to(Key::SasKey, Some(value)),
            "BlobEndpoint" => login.default_to(Key::Endpoint, Some(value)),
            _ => {}
        }
    }
    let is_on = |login: &Login, key: Key| login.settings.get(key.as_ref()).is_some_and(|value| value == "true");
    if !login.has(Key::AccountName) && !address.bucket.contains('@') && !is_on(&login, Key::UseEmulator) {
        return Err(Error::usage("the storage account is not known")
            .advise("set AZURE_STORAGE_ACCOUNT, or write az://container@account.blob.core.windows.net/path"));
    }

    let has_principal = login.has(Key::ClientId)
        && login.has(Key::AuthorityId)
        && (login.has(Key::ClientSecret) || login.has(Key::FederatedTokenFile));
    let has_secret = [Key::AccessKey, Key::SasKey, Key::Token].iter().any(|key| login.has(key));
    if !(has_principal || has_secret || is_on(&login, Key::UseAzureCli) || is_on(&login, Key::UseEmulator)) {
        let wanted = "AZURE_STORAGE_KEY, AZURE_STORAGE_SAS_TOKEN or AZURE_USE_AZURE_CLI=true";
        login.go_without_credentials(variables, Key::SkipSignature, wanted);
    }
    Ok(login)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::address::Cloud;

    #[test]
    fn half_a_login_is_none() {
        let address = BucketAddress::parse(Cloud::Azure, "az", "container/a.csv").unwrap();
        let is_unsigned = |name, value| {
            let variables = Variables::of(&[("AZURE_STORAGE_ACCOUNT", "account"), (name, value)]);
            login(&variables, &address).unwrap().has(Key::SkipSignature)
        };
        assert!(is_unsigned("AZURE_CLIENT_ID", "id") && is_unsigned("AZURE_USE_AZURE_CLI", "false"));
        assert!(!is_unsigned("AZURE_STORAGE_CONNECTION_STRING", "AccountName=a;AccountKey=a2V5=="));
    }
}
