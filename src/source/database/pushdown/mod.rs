//! What a database is asked for, so that it sends no more than is wanted.
//!
//! Every row that arrives is tested against the filter again. So the database may send too many, but never too few.

mod column;
mod computed;
mod condition;
mod constant;
mod dialect;

pub(super) use column::{Index, Kind, Testable};
pub(super) use condition::{Clause, clause_for};
pub(super) use dialect::Dialect;
