//! The state of the browser, and how events change it. Nothing here draws.
//!
//! `input` turns an event into an action, `actions` applies it to the [`App`], and `work` takes in what
//! the host has done meanwhile.

mod actions;
mod cursor;
mod findings;
mod input;
mod query;
mod rows;
mod rows_state;
mod search;
mod state;
mod work;

pub use state::{App, Ending};
pub(crate) use state::{Places, Prompt, Purpose, Work};
