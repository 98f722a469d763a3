//! What the user means to compare: which rows, which columns, and which column is which.
//!
//! A filter is parsed once into a [`Condition`]. Rows are tested against that, and a database is sent SQL that is written
//! from it, so the user's own text is never run.

mod bounds;
mod choice;
mod condition;
mod extent;
mod filter;
mod operand;
mod parser;
mod row;
mod typecheck;
mod value_list;

pub(crate) use bounds::Bounds;
pub use choice::Scope;
pub(crate) use condition::{Condition, Operator, Test, TextPattern};
pub(crate) use extent::Extent;
pub use filter::Filter;
pub(crate) use operand::{ColumnName, Constant, Function, Operand};
pub(crate) use row::Row;
