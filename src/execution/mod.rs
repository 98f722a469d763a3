//! Reads datasets through: profiles one, or aligns the rows of two. It knows no findings and no rules.

mod alignment;
mod cluster;
mod cluster_run;
pub(crate) mod engine;
mod executor;
mod local;
mod profiler;
pub(crate) mod rows;

pub(crate) use cluster::ClusterExecutor;
pub(crate) use cluster_run::{ClusterRun, Step, has_changed};
pub(crate) use executor::{Aligned, Executor};
pub(crate) use local::LocalExecutor;
