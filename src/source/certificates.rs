//! The one provider of cryptography, and the certificate authorities that a connection trusts.

use std::path::Path;

use rustls::RootCertStore;
use rustls::crypto::{CryptoProvider, ring};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

use crate::error::{Error, Result};

#[expect(
    deprecated,
    reason = "the other provider needs a larger toolchain, and the MySQL driver panics when both are built in"
)]
pub(crate) fn tls_provider() -> CryptoProvider {
    ring::default_provider()
}

pub(super) fn system_authorities() -> RootCertStore {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    roots
}

/// The certificates in a PEM file, of which there must be one.
pub(super) fn authorities(path: &Path) -> Result<RootCertStore> {
    let text = std::fs::read(path).map_err(|error| Error::from(error).of(path.display()))?;
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(CertificateDer::pem_slice_iter(&text).flatten());
    if roots.is_empty() {
        return Err(Error::damaged("it holds no certificate")
            .of(path.display())
            .advise("sslrootcert names a file in PEM format"));
    }
    Ok(roots)
}
