//! Finds the acceptances that hold for a version.

use super::Options;
use crate::acceptance_file;
use crate::error::Result;
use crate::model::{Acceptance, Profile};
use crate::source::{Companion, Source, read_companion};

/// Those beside the new version, and those in the file that the options name.
pub(super) fn in_force(new: &Source, options: &Options) -> Result<Vec<Acceptance>> {
    let mut acceptances = recorded_acceptances(options.home.as_ref().unwrap_or(new))?;
    acceptances.extend(in_named_file(options)?);
    Ok(acceptances)
}

pub(super) fn in_named_file(options: &Options) -> Result<Vec<Acceptance>> {
    options.accepted.as_deref().map_or(Ok(Vec::new()), acceptance_file::load)
}

/// Those in its sidecar, and those that a release has moved from there into its profile.
pub(crate) fn recorded_acceptances(source: &Source) -> Result<Vec<Acceptance>> {
    let mut acceptances = Vec::new();
    // Nobody named this profile, so a fault in it stops nothing. It then accepts nothing either.
    if let Ok(Some((_, text))) = read_companion(source, Companion::Profile)
        && text.contains("\"accepted\"")
        && let Ok(profile) = Profile::from_json(&text)
    {
        acceptances = profile.detail.accepted;
    }
    if let Some((name, text)) = read_companion(source, Companion::Acceptances)? {
        acceptances.extend(acceptance_file::parse(&text).map_err(|error| error.of(name))?);
    }
    Ok(acceptances)
}
