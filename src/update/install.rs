//! Fetches a release and swaps it in. Nothing is unpacked before its signature is proven.

use std::sync::Arc;
use std::time::Duration;

use self_update::backends::custom::Update;
use self_update::{Release, ReleaseAsset, ReleaseSource};
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use super::{Key, Signed, TARGET, own_version};
use crate::error::{Error, ErrorKind, Result};
use crate::source::{Source, tls_provider};

const MOST_ARCHIVE_BYTES: u64 = 512 << 20;
const MOST_SIGNATURE_BYTES: u64 = 16 << 10;
const RESPONSE_TIMEOUT: Duration = Duration::from_secs(30);
const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(3600);

/// The folder of the latest release, if the project has an address. No GitHub account starts with `_`.
pub(crate) fn home() -> Option<String> {
    let repository = env!("CARGO_PKG_REPOSITORY");
    if !repository.contains("/_") { Some(format!("{repository}/releases/latest/download")) } else { None }
}

/// The release that a folder on the web holds for this target.
pub(crate) struct Offer {
    pub signed: Signed,
    name: String,
    url: String,
    agent: ureq::Agent,
}

/// The `self_update` crate chooses from a list of releases. This list holds the one that was signed.
struct SingleRelease(Release);

impl ReleaseSource for SingleRelease {
    fn get_releases(&self) -> self_update::Result<Vec<Release>> {
        Ok(vec![self.0.clone()])
    }
}

impl Offer {
    pub fn fetch(folder: &str, key: &Key) -> Result<Self> {
        if !folder.starts_with("https://") && !folder.starts_with("http://") {
            return Err(Error::usage("this is no web address")
                .of("--from")
                .advise("for a file at hand, use `datasemver verify ARCHIVE`"));
        }
        let name = format!("datasemver-{TARGET}{}", if cfg!(windows) { ".zip" } else { ".tar.gz" });
        let url = format!("{}/{name}", folder.trim_end_matches('/'));
        let signature_url = format!("{url}.minisig");
        let agent = agent();
        let signed =
            fetch_signature(&agent, &signature_url, key).map_err(|error| error.of(Source::new(signature_url)))?;
        Ok(Self { signed, name, url, agent })
    }

    pub fn install(&self) -> Result<()> {
        let offered = &self.signed.version;
        let own = own_version();
        if *offered < own {
            return Err(Error::usage(format_args!("it is version {offered}, which is older than this {own}"))
                .of(Source::new(&self.url))
                .advise("nothing was changed; renew the mirror"));
        }
        self.replace().map_err(|error| explain(error).of(Source::new(&self.url)))
    }

    fn replace(&self) -> self_update::Result<()> {
        let release = Release::builder()
            .version(self.signed.version.to_string())
            .asset(ReleaseAsset::new(&*self.name, &*self.url))
            .build()?;
        let signed = self.signed.clone();
        Update::configure()
            .source(SingleRelease(release))
            .release_tag(self.signed.version.to_string())
            .current_version(own_version().to_string())
            .bin_name("datasemver")
            .bin_path_in_archive(if cfg!(windows) {
                "datasemver.exe".into()
            } else {
                format!("datasemver-{TARGET}/datasemver")
            })
            .asset_matcher(|assets| assets.first().cloned())
            .ureq_agent(self.agent.clone())
            .max_download_size(MOST_ARCHIVE_BYTES)
            .check_install_path_writable(true)
            .verify_archive(move |archive| {
                signed
                    .verify(archive)
                    .map_err(|error| self_update::Error::archive_verification_rejected(error.to_string()))
            })
            .unattended()
            .build()?
            .update()
            .map(drop)
    }
}

fn fetch_signature(agent: &ureq::Agent, url: &str, key: &Key) -> Result<Signed> {
    let request = agent.get(url).config().timeout_global(Some(RESPONSE_TIMEOUT)).build();
    let mut response = match request.call() {
        Ok(response) => response,
        Err(ureq::Error::StatusCode(404)) => {
            return Err(Error::new(ErrorKind::NotFound, "there is no signature, so the release is unsigned or absent")
                .advise("a mirror holds each archive and its .minisig under their own names"));
        }
        Err(error) => return Err(unreachable_server(error)),
    };
    let text =
        response.body_mut().with_config().limit(MOST_SIGNATURE_BYTES).read_to_string().map_err(unreachable_server)?;
    let signed = Signed::read(&text, key)?;
    signed.require_target(TARGET)?;
    Ok(signed)
}

/// It takes its proxy from the environment, and trusts the system's authorities.
fn agent() -> ureq::Agent {
    let authorities = rustls_native_certs::load_native_certs().certs;
    let authorities: Vec<_> = authorities.iter().map(|der| Certificate::from_der(der).to_owned()).collect();
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::new_with_certs(&authorities))
        .unversioned_rustls_crypto_provider(Arc::new(tls_provider()));
    let config = ureq::Agent::config_builder()
        .tls_config(tls.build())
        .user_agent(concat!("datasemver/", env!("CARGO_PKG_VERSION")));
    config
        .timeout_connect(Some(RESPONSE_TIMEOUT))
        .timeout_recv_body(Some(DOWNLOAD_TIMEOUT))
        .timeout_global(Some(DOWNLOAD_TIMEOUT))
        .build()
        .into()
}

fn unreachable_server(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Io, format_args!("the update did not arrive whole ({cause})"))
        .advise("nothing was changed; check the address, HTTPS_PROXY, and SSL_CERT_FILE for a private authority")
}

fn explain(error: self_update::Error) -> Error {
    match error {
        self_update::Error::InstallPathNotWritable { path, .. } => Error::new(ErrorKind::Io, "this place is read-only")
            .of(path.display())
            .advise("copy the executable to a folder of your own and update it there, or ask whoever installed it"),
        self_update::Error::ArchiveVerificationRejected { reason, .. } => Error::damaged(reason.unwrap_or_default())
            .advise("nothing was changed; try again, and tell the mirror's keeper if it lasts"),
        self_update::Error::Io(error) => Error::new(
            ErrorKind::Io,
            format_args!("the update did not arrive whole, or could not be put in place ({error})"),
        )
        .advise("nothing was changed; check the free space, and try again"),
        other @ self_update::Error::Internal { .. } => {
            Error::damaged(format_args!("it could not be unpacked ({other})"))
                .advise("nothing was changed; tell its publisher")
        }
        other => unreachable_server(other),
    }
}
