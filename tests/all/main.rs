//! The one integration test binary: each further one would link every dependency again.

mod command_line;
mod databases;
mod docs;
mod engines;
mod findings;
mod formats;
mod messy;
mod properties;
mod rows;
mod sources;
mod support;
#[cfg(unix)]
mod terminal;
mod verdicts;
mod writers;
