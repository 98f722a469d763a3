//! The certificate with which a client proves who it is.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use rustls::InconsistentKeys;
use rustls::client::ResolvesClientCert;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};

use crate::error::{Error, Result};

pub(super) struct Identity(CertifiedKey);

impl Identity {
    /// The provider of cryptography must be installed.
    pub fn read(certificate: &Path, key: &Path) -> Result<Self> {
        let chain: Vec<_> = CertificateDer::pem_slice_iter(&read(certificate)?).flatten().collect();
        if chain.is_empty() {
            return Err(Error::damaged("it holds no certificate")
                .of(certificate.display())
                .advise("sslcert names a file in PEM format"));
        }
        let bytes = read(key)?;
        let der = PrivateKeyDer::from_pem_slice(&bytes).ok().or_else(|| PrivateKeyDer::try_from(bytes).ok());
        let signer = der.and_then(|der| CryptoProvider::get_default()?.key_provider.load_private_key(der).ok());
        let Some(signer) = signer else {
            return Err(Error::damaged("it holds no private key that can be used")
                .of(key.display())
                .advise("sslkey names an RSA, ECDSA or Ed25519 key without a passphrase"));
        };
        let certified = CertifiedKey::new(chain, signer);
        // Any other complaint is for the server to make: rustls cannot parse the version 1 certificates that
        // `openssl x509 -req` writes, and servers take them.
        if certified.keys_match() == Err(InconsistentKeys::KeyMismatch.into()) {
            return Err(Error::usage(format_args!("it is not the key of {}", certificate.display()))
                .of(key.display())
                .advise("name the certificate's own key with sslkey"));
        }
        Ok(Self(certified))
    }

    pub fn into_resolver(self) -> Arc<dyn ResolvesClientCert> {
        Arc::new(SingleCertAndKey::from(self.0))
    }
}

/// libpq's rule: only its owner has access to a key, except that a group may read one of root's.
#[cfg(unix)]
pub(super) fn check_key_is_private(key: &Path) -> Result<()> {
    use std::os::unix::fs::MetadataExt;

    let metadata = fs::metadata(key).map_err(|error| Error::from(error).of(key.display()))?;
    let forbidden = if metadata.uid() == 0 { 0o037 } else { 0o077 };
    if metadata.mode() & forbidden != 0 {
        return Err(Error::usage("others have access to this private key")
            .of(key.display())
            .advise("chmod 600 ends that"));
    }
    Ok(())
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(|error| Error::from(error).of(path.display()))
}
