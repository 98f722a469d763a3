//! Every figure that decides whether something is a finding, each with its reason.
//!
//! They say what is worth telling. How much it matters is for the rules to say, which have thresholds of their own.

mod columns;
mod segments;
mod updates;

pub(crate) use columns::*;
pub(crate) use segments::*;
pub(crate) use updates::*;
