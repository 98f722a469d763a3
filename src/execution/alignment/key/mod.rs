//! Infers the key from samples of both versions.
//!
//! `candidates` lists the sets of columns that are unique in the old version. Each is tried on the new one,
//! and `choice` takes the one under which the rows agree most, provided that they agree beyond chance.

mod candidates;
mod choice;
mod pairs;

pub(super) use candidates::unique_keys;
pub(super) use choice::{Key, infer};
pub(super) use pairs::pair_rows;
