//! What this executable is, which decides the release that may replace it.

use semver::Version;

pub(crate) const TARGET: &str = env!("DATASEMVER_TARGET");

pub(crate) fn own_version() -> Version {
    env!("CARGO_PKG_VERSION").parse().expect("cargo accepts only a SemVer as a package's version")
}
