//! `datasemver log`: a dataset's history in git or in a Delta log, with the bump that each version deserved.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::arguments::Judging;
use super::console;
use crate::Options;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::project::SettingsFiles;
use crate::project::log::{InSettings, Timeline, Tracked, delta_timeline, options_for, replay};
use crate::source::{DeltaHistory, Source};
use crate::text::quoted;
use crate::verdict::Gate;

#[derive(Args)]
#[command(mut_arg("fail_on", |arg| arg.help("The gate whose refusals are counted; log itself refuses nothing [default: major]")))]
#[command(mut_arg("current_version", |arg| arg.help("The number to count on from, where none is recorded [default: 1.0.0]")))]
#[command(mut_arg("update", |arg| arg.help("How each version was made from the last [default: as the rows show]")))]
#[command(mut_arg("accepted", |arg| arg.help("A file of accepted findings, beside those that were committed")))]
#[command(mut_arg("verbose", |arg| arg.help("Wrap long lines, and do not cut them to the terminal's width")))]
#[command(mut_args(hide_if_idle))]
pub(super) struct Arguments {
    /// A file, book.xlsx#Sheet, a pattern or a folder of parts, in a git repository; or a Delta table
    path: String,
    /// The history up to REV, or that of FROM..TO [default: up to the working tree]
    revisions: Option<String>,
    /// Only the latest N versions
    #[arg(short = 'n', long, value_name = "N")]
    max_count: Option<usize>,
    /// Only the versions from this day on, such as 2025-01-31
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// Print the whole changelog
    #[arg(long, conflicts_with_all = ["format", "json"])]
    changelog: bool,
    /// The form of the log [default: text]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Browse the versions in the terminal
    #[arg(long, conflicts_with_all = ["format", "json", "changelog"])]
    pub tui: bool,
    /// The settings [default: the nearest datasemver.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    pub judging: Judging,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    #[value(alias = "md")]
    Markdown,
}

enum History {
    Git(Tracked),
    Delta(DeltaHistory),
}

/// Some of the options that comparisons share are for files and details that a log does not have.
fn hide_if_idle(argument: clap::Arg) -> clap::Arg {
    const IDLE: [&str; 6] =
        ["output", "write_version", "rows_output", "is_given", "max_column_examples", "max_row_only_examples"];
    if IDLE.contains(&argument.get_id().as_str()) { argument.hide(true) } else { argument }
}

/// A dataset's versions, and what they are compared under.
pub(super) struct Found {
    pub timeline: Timeline,
    pub options: Options,
    pub gate: Gate,
    in_settings: InSettings,
}

/// `revisions` are as on the command line.
pub(super) fn find(path: &str, revisions: &str, config: Option<&Path>, judging: &Judging) -> Result<Found> {
    if judging.writes_files() {
        return Err(
            Error::usage("log writes no file").advise("redirect what it prints, as in `--changelog >CHANGELOG.md`")
        );
    }
    let source = Source::new(path);
    let history = match DeltaHistory::open(&source, &Progress::default())? {
        Some(table) => History::Delta(table),
        None => History::Git(Tracked::locate(path)?),
    };
    let files = SettingsFiles { config, start: Path::new("."), rules: judging.rules.as_deref() };
    let (options, in_settings) = options_for(path, files, &judging.options()?)?;
    let timeline = console::with_progress(&options.read.progress, || {
        options.read.progress.begin("Listing the versions of", &source.to_string());
        match history {
            History::Git(tracked) => tracked.timeline(revisions),
            History::Delta(table) => delta_timeline(&source, table, revisions),
        }
    })?;
    Ok(Found { timeline, options, gate: judging.fail_on.unwrap_or(Gate::Major), in_settings })
}

impl Arguments {
    pub fn find(&self) -> Result<Found> {
        let since = self.since.as_deref().map(parse_day).transpose()?;
        let mut found =
            find(&self.path, self.revisions.as_deref().unwrap_or_default(), self.config.as_deref(), &self.judging)?;
        if let Some(day) = since {
            found.timeline.show_since(day);
        }
        if let Some(count) = self.max_count {
            found.timeline.show_latest(count);
        }
        Ok(found)
    }
}

pub(super) fn run(arguments: &Arguments) -> Result<()> {
    let judging = &arguments.judging;
    let Found { timeline, options, gate, in_settings } = arguments.find()?;
    let mut log = console::with_progress(&options.read.progress, || replay(&timeline, &options, gate))?;
    log.path_in_settings = in_settings.path;

    if arguments.changelog {
        for caveat in log.caveats() {
            console::tell(&format!("note: {caveat}"));
        }
        return console::print_document(&log.to_changelog());
    }
    match if arguments.json { Format::Json } else { arguments.format.unwrap_or(Format::Text) } {
        Format::Text => {
            let terminal = console::terminal(judging.verbose);
            console::print(&log.to_text(in_settings.name.as_deref(), terminal, io::stdout().is_terminal()))
        }
        Format::Json => console::print_document(&log.to_json()),
        Format::Markdown => console::print_document(&log.to_markdown(in_settings.name.as_deref())),
    }
}

fn parse_day(text: &str) -> Result<jiff::civil::Date> {
    text.parse().map_err(|_| {
        Error::usage(format_args!("{} is not a date", quoted(text))).of("--since").advise("write it as 2025-01-31")
    })
}
