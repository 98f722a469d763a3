//! Aligns two versions by their periods, where the rows of one or both are gone.

use crate::error::Result;
use crate::execution::Executor;
use crate::model::{Alignment, Pairing, Profile};
use crate::source::Dataset;

/// `new_data` is `None` if the new version is a stored profile too.
pub(super) fn align_stored(
    _profiles: [&Profile; 2],
    _pairing: &Pairing<'_>,
    _new_data: Option<(&mut dyn Executor, &Dataset)>,
) -> Result<Option<Alignment>> {
    Ok(None)
}
