//! Data contracts: what a producer promises of a table, and the gates that hold it to that.
//!
//! Both file forms become one list of [`Clause`]s, which `check` tests and `change` compares.

mod allowance;
mod change;
mod check;
mod checklist;
mod clause;
mod data_type;
mod date_format;
mod draft;
mod field;
mod file;
mod invariant;
mod literal;
mod renames;
mod render;
mod require;

use allowance::Allowance;
pub(crate) use change::compare;
pub(crate) use check::{CheckOptions, check, check_file, explain_file};
pub(crate) use checklist::{Checklist, Checklists};
use clause::{Clause, Contract, Guarantee, duration};
use data_type::DataType;
pub(crate) use draft::Draft;
use field::Field;
pub(crate) use file::ContractFile;
use invariant::Invariant;
pub(crate) use require::require;
