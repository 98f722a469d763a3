//! Decides where the work on each side is done: in the cluster that holds it, or here.

use super::Options;
use crate::error::{Error, Result};
use crate::execution::engine::Backend;
use crate::execution::{ClusterExecutor, LocalExecutor};
use crate::source::Dataset;

/// Whether one executor can reach the rows of both.
pub(super) fn are_together(old: &Dataset, new: &Dataset) -> bool {
    match (old.in_cluster(), new.in_cluster()) {
        (None, None) => true,
        (Some(old), Some(new)) => old.shared_with(new).is_some(),
        _ => false,
    }
}

/// A table whose other version is elsewhere is downloaded only for a key. Otherwise their profiles are compared.
pub(super) fn executor_for<'a>(
    datasets: [Option<&mut Dataset>; 2],
    backend: &'a dyn Backend,
    options: &Options,
) -> Result<ClusterExecutor<'a>> {
    let [Some(old), Some(new)] = datasets else {
        return executor_for_one(backend, options);
    };
    if !are_together(old, new) && !options.rows.key.is_empty() {
        old.leave_cluster();
        new.leave_cluster();
    }
    if !are_together(old, new) && options.rows.are_wanted() {
        return Err(Error::usage("the two versions are not in one cluster, so their rows would have to be downloaded")
            .advise("name a key with --key, or add --download. Two queries count as together under the same catalog and schema"));
    }
    if !are_together(old, new) || options.schema_only {
        return executor_for_one(backend, options);
    }
    let mut local = LocalExecutor::new(options.engine, backend, options.update, true)?;
    if options.offers_profiles {
        local.always_gather_digests();
    }
    if old.in_cluster().is_none() {
        local.foresee([old, new], &options.rows, &options.scope);
    }
    Ok(ClusterExecutor::beside(local, options.update, options.approximate))
}

/// For profiles that stand in for their rows.
pub(super) fn executor_for_one<'a>(backend: &'a dyn Backend, options: &Options) -> Result<ClusterExecutor<'a>> {
    let local = LocalExecutor::new(options.engine, backend, options.update, false)?;
    Ok(ClusterExecutor::beside(local, options.update, options.approximate))
}
