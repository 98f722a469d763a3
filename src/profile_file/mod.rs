//! The profile file. It has every key of DataSemver 0.8.2 with its meaning, so either tool reads
//! the other's; all that is ours lies under `data_version`, `logical_type` and `detail`.
//!
//! A file may have been edited or cut short, so one whose figures contradict one another is refused
//! before a detector computes with them.

mod digest;
mod legacy;
mod load;
mod save;
mod stored;

pub(crate) use stored::StoredDataset;
