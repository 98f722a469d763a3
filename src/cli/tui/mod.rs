//! `datasemver tui`: runs the terminal browser, then ends as `datasemver diff` would.
//!
//! The browser is a crate of its own that only draws. `host` has its `work` done, and `view`, `findings` and `rows` word
//! the report for it.

mod findings;
mod host;
mod rows;
mod subject;
mod view;
mod work;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use datasemver_tui::{Ending, Look};
use host::Session;
use subject::{Subject, Versions};
use work::Work;

use super::arguments::Judging;
use super::many::{self, Selection};
use super::{Exit, console, diff, log};
use crate::error::{Error, ErrorKind, Result};
use crate::project::Batch;
use crate::text::some_quoted;
use crate::{Consumer, Report};

#[derive(Args)]
#[group(skip)]
#[command(override_usage = "datasemver tui OLD NEW [OPTIONS]\n       \
    datasemver tui prod:dev [OPTIONS]\n       \
    datasemver tui --base REV [PATH] [OPTIONS]\n       \
    datasemver tui log PATH [OPTIONS]")]
#[command(mut_arg("old", |arg| arg.required(false).required_unless_present("base")))]
#[command(
    after_help = "Press ? inside for the keys. The files and the gate that options ask for apply when you quit with q; for one pair, under the rules then shown."
)]
pub(super) struct Arguments {
    /// Draw with ASCII characters only [default: where the locale is not UTF-8]
    #[arg(long)]
    ascii: bool,
    /// Browse the datasets that changed since this branch or commit
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    #[command(flatten)]
    diff: diff::Pair,
    #[command(flatten)]
    selection: Selection,
}

pub(super) fn run(arguments: &Arguments) -> Result<Exit> {
    let look = look(arguments.ascii)?;
    let comparison = &arguments.diff.comparison;
    let (judging, selection) = (&comparison.judging, &arguments.selection);
    if let Some(base) = &arguments.base {
        let paths: Vec<PathBuf> = comparison.paths().into_iter().cloned().collect();
        return run_on_many(arguments, look, || many::find_since(base, &paths, judging, selection));
    }
    if let Some(targets) = comparison.targets() {
        return run_on_many(arguments, look, || many::find_targets(targets, judging, selection));
    }
    if let [word, path] = comparison.paths()[..]
        && word == Path::new("log")
        && !word.exists()
    {
        let found = log::find(&path.to_string_lossy(), "", selection.config.as_deref(), judging)?;
        return browse_history(found, judging, look).map(|()| Exit::Done);
    }
    let sources = comparison.sources()?;
    if many::are_many(&sources) {
        return run_on_many(arguments, look, || many::find_sheets_or_tables(&sources, judging, selection));
    }
    run_on_pair(arguments, look)
}

pub(super) fn run_on_log(arguments: &log::Arguments) -> Result<()> {
    let look = look(false)?;
    browse_history(arguments.find()?, &arguments.judging, look)
}

fn browse_history(found: log::Found, judging: &Judging, look: Look) -> Result<()> {
    let subject = Subject::History(Arc::new(found.timeline), found.gate);
    browse(Work::new(subject, found.options, judging.force, None), look).map(drop)
}

fn run_on_pair(arguments: &Arguments, look: Look) -> Result<Exit> {
    let comparison = &arguments.diff.comparison;
    let (judging, selection, sources) = (&comparison.judging, &arguments.selection, comparison.sources()?);
    let options = diff::options_for(&sources, judging.options()?, judging, selection)?;
    selection.check_consumer(&options.consumers.iter().map(Consumer::name).collect::<Vec<_>>())?;
    let sidecar = diff::check_outputs(comparison, &options)?;
    let named_key = options.rows.key.clone();
    let subject = Subject::One(Versions::Named(Box::new(sources.clone())));
    let (ending, mut reports) = browse(Work::new(subject, options, judging.force, judging.output.as_deref()), look)?;
    let Ending::Quit { judgement } = ending else { return interrupted(arguments) };
    let report = reports.swap_remove(judgement);
    let gating = selection.gating(&report, &sources[1], judging)?;
    if !arguments.diff.print_if_asked(&report, gating)? {
        let (verdict, step) = report.verdict();
        console::print(&format!("{verdict}  {}\n", if look.ascii { step.replace('→', "->") } else { step }))?;
    }
    if let Some(rows) = report.rows().filter(|rows| rows.key() != named_key) {
        let options =
            if rows.key().is_empty() { "--full".into() } else { format!("--key for {}", some_quoted(rows.key())) };
        console::tell(&format!(
            "note: this is on the key that you picked; another command needs {options} to find the same"
        ));
    }
    diff::conclude(comparison, &report, sidecar.as_deref(), gating)
}

/// The datasets are compared once more for a gate or a file, so that what was accepted meanwhile counts.
fn run_on_many(arguments: &Arguments, look: Look, find: impl Fn() -> Result<Batch>) -> Result<Exit> {
    let (judging, selection) = (&arguments.diff.comparison.judging, &arguments.selection);
    let (mut batch, options) = (find()?, judging.options()?);
    selection.check_consumer(&batch.consumers())?;
    many::plan_outputs(&mut batch, judging, None, &options)?;
    let (ending, _) = browse(Work::new(Subject::Datasets(Arc::new(batch)), options, judging.force, None), look)?;
    if ending == Ending::Interrupted {
        return interrupted(arguments);
    }
    let format = arguments.diff.formatting.format();
    if judging.writes_files() || format.is_some() || selection.strict || selection.gate(judging).is_some() {
        return many::conclude(find()?, judging, selection, format, None);
    }
    Ok(Exit::Done)
}

/// Returns how the user left, and the last comparison under each set of rules.
fn browse(work: Work, look: Look) -> Result<(Ending, Vec<Report>)> {
    let mut session = Session::new(work);
    let ending = datasemver_tui::run(&mut session, look, crate::leftovers::remove_all)
        .map_err(|error| needs_terminal(&format!(" ({error})")))?;
    Ok((ending, session.finish()?.ok_or_else(cancelled)?))
}

/// An interrupted gate has not passed.
fn interrupted(arguments: &Arguments) -> Result<Exit> {
    match arguments.selection.gate(&arguments.diff.comparison.judging) {
        Some(_) => Err(cancelled()),
        None => Ok(Exit::Done),
    }
}

fn cancelled() -> Error {
    Error::new(ErrorKind::Cancelled, "cancelled")
}

fn needs_terminal(cause: &str) -> Error {
    Error::usage(format_args!("the browser needs a terminal{cause}")).advise("`datasemver diff` prints the same report")
}

fn look(ascii: bool) -> Result<Look> {
    if !io::stdout().is_terminal() || std::env::var_os("TERM").is_some_and(|name| name == "dumb") {
        return Err(needs_terminal(""));
    }
    let colour = anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
    Ok(Look { colour, ascii: ascii || locale_lacks_unicode() })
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
