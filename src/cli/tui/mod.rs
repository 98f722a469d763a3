//! `datasemver tui`: runs the terminal browser, then ends as `datasemver diff` would.
//!
//! The browser is a crate of its own that only draws. `host` does its work, and `view` words the report for it.

mod host;
mod view;

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::Args;
use datasemver_tui::{Ending, Look};
use host::Session;

use super::gating::Gating;
use super::many::Selection;
use super::{Exit, console, diff};
use crate::error::{Error, ErrorKind, Result};

#[derive(Args)]
#[group(skip)]
#[command(
    after_help = "Press ? inside for the keys. The files and the gate that options ask for apply when you quit with q, under the rules then shown."
)]
pub(super) struct Arguments {
    /// Draw with ASCII characters only [default: where the locale is not UTF-8]
    #[arg(long)]
    ascii: bool,
    /// Compare under the settings that this datasemver.toml has for the dataset
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The dataset's name there, if neither path tells it
    #[arg(short, long, value_name = "NAME", requires = "config")]
    select: Option<String>,
    #[command(flatten)]
    diff: diff::Pair,
}

pub(super) fn run(arguments: &Arguments) -> Result<Exit> {
    let needs_terminal = |cause: &str| {
        Error::usage(format_args!("the browser needs a terminal{cause}"))
            .advise("`datasemver diff` prints the same report")
    };
    if !io::stdout().is_terminal() || std::env::var_os("TERM").is_some_and(|name| name == "dumb") {
        return Err(needs_terminal(""));
    }
    let comparison = &arguments.diff.comparison;
    let selection = Selection::of_one(arguments.config.clone(), arguments.select.clone());
    let judging = &comparison.judging;
    let options = diff::options_for(&comparison.sources()?, judging.options()?, judging, &selection)?;
    let sidecar = diff::check_outputs(comparison, &options)?;
    let mut session = Session::new(comparison, options)?;
    let look = Look {
        colour: anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never,
        ascii: arguments.ascii || locale_lacks_unicode(),
    };
    let ending = datasemver_tui::run(&mut session, look, crate::leftovers::remove_all)
        .map_err(|error| needs_terminal(&format!(" ({error})")))?;

    let cancelled = || Error::new(ErrorKind::Cancelled, "cancelled");
    let mut reports = session.finish()?.ok_or_else(cancelled)?;
    let Ending::Quit { judgement } = ending else {
        // An interrupted gate has not passed.
        return if comparison.judging.fail_on.is_some() { Err(cancelled()) } else { Ok(Exit::Done) };
    };
    let report = reports.swap_remove(judgement);
    if !arguments.diff.print_if_asked(&report)? {
        let (verdict, step) = report.verdict();
        console::print(&format!("{verdict}  {}\n", if look.ascii { step.replace('→', "->") } else { step }))?;
    }
    diff::conclude(comparison, &report, sidecar.as_deref(), Gating::plain(comparison.judging.fail_on))
}

/// An unset locale says nothing: containers have none, and their terminals are modern.
fn locale_lacks_unicode() -> bool {
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"]
        .into_iter()
        .filter_map(|name| std::env::var(name).ok())
        .find(|locale| !locale.is_empty());
    locale.is_some_and(|locale| {
        !locale.to_ascii_lowercase().contains("utf") && (locale.contains('.') || locale == "C" || locale == "POSIX")
    })
}
