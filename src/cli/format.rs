//! `--format` and `--json`, for the commands that compare data.

use clap::{Args, ValueEnum};

use crate::verdict::Gate;

#[derive(Args)]
pub(super) struct Formatting {
    /// The form of the report [default: text]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Format {
    Text,
    Json,
    #[value(alias = "md")]
    Markdown,
    Html,
    Junit,
    Github,
}

impl Formatting {
    pub fn format(&self) -> Option<Format> {
        if self.json { Some(Format::Json) } else { self.format }
    }
}

/// What JUnit's failures are measured by. Without any, a reader would show every break as a pass.
pub(super) fn gate_of_junit(gate: Option<Gate>) -> Option<Gate> {
    gate.or(Some(Gate::Major))
}
