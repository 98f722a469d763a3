//! What this executable is, which decides the release that may replace it.

use crate::verdict::Version;

pub(crate) const TARGET: &str = env!("DATASEMVER_TARGET");

pub(crate) fn own_version() -> Version {
    Version::parse_short(env!("CARGO_PKG_VERSION")).unwrap_or_default()
}
