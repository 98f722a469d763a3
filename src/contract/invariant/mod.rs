//! Invariants such as `>= 0 and <= list_price`: how they are read, and when a row meets them.

mod condition;
mod parser;

pub(super) use condition::{Condition, Invariant, Operator, Pattern, Row, Term};
