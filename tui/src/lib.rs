//! The terminal browser of datasemver. Keys become actions, actions update the [`App`], and the
//! app is drawn. A [`Host`] supplies the comparison and does all the work.
//!
//! This crate serves the `datasemver` executable only, and promises nothing to other programs.

mod app;
mod clipboard;
mod draw;
mod keys;
mod look;
mod model;
mod terminal;
mod text;

pub use app::{App, Ending};
pub use look::Look;
pub use model::*;
pub use terminal::run;
