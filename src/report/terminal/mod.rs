//! The report in a terminal. Text carries the codes of its colours, which the output stream strips
//! where they are not wanted.

mod columns;
mod document;
mod findings;
mod page;
mod rows;
pub(crate) mod style;

pub(super) use document::{render, write_digest};
pub(crate) use page::{Page, Terminal};
