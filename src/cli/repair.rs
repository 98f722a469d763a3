//! The way out when only the old version is damaged: mending it is not in the user's power, and the new one may be its repair.

use crate::analysis::recorded_version;
use crate::error::{Error, ErrorKind};
use crate::verdict::Presence;
use crate::{Options, Source, profile};

/// Adds that advice to the error of a comparison. The new version is read to its end first, so that the advice is true.
pub(super) fn advise(error: Error, [old, new]: &[Source; 2], options: &Options) -> Error {
    let is_of_old = error.origin().is_some_and(|origin| origin.starts_with(&old.to_string()));
    // A pipe cannot be read again, and opening a named one would wait for ever.
    if error.kind() != ErrorKind::Damaged || !is_of_old || new.is_pipe() || profile(new, options).is_err() {
        return error;
    }
    let current = options.current_version.or_else(|| recorded_version(old).ok().flatten());
    let next = current.and_then(|current| current.bumped(Some(Presence::Removed.bump())));
    let release = match (next, new.sidecar_path()) {
        (Some(next), Some(sidecar)) => format!("write {next} to {}", sidecar.display()),
        _ => "give it the next major version".to_owned(),
    };
    let advice = format!(
        "only the old version is damaged; to release the repair, compare it with the last sound version, or {release}"
    );
    let hint = match error.hint() {
        Some(hint) => format!("{advice}. To mend the old one: {hint}"),
        None => advice,
    };
    error.advise(hint)
}
