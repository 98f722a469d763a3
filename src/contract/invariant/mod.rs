//! Invariants such as `>= 0 and <= list_price`. They are filters with a shorthand, and share their grammar and evaluator.

mod condition;
mod implication;
mod reading;
mod shorthand;
mod words;

pub(super) use condition::{Invariant, Typed, ValueRow, bound, pattern};
