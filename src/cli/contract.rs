//! `datasemver contract`. Each gate prints its whole report before it refuses.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};

use super::arguments::{Reading, SOURCES};
use super::console;
use super::exit::Exit;
use super::output::{Force, Guard, Kind};
use super::sql_plan::{self, Explaining};
use crate::contract::{self, CheckOptions, Checklists, ContractFile, Draft};
use crate::error::{Error, Result};
use crate::execution::rows::ExportFormat;
use crate::text::{counted, printable, quoted};
use crate::{Source, atomic_file};

#[derive(Subcommand)]
pub(super) enum Command {
    /// Hold data to a contract
    Check(Box<Check>),
    /// The producer's gate: refuse a break that was not versioned and announced
    Diff(Diff),
    /// The consumer's gate: refuse a contract that does not promise these columns
    Require(Require),
    /// Draft a contract that some data passes
    Init(Box<Init>),
}

#[derive(Args)]
#[command(after_help = SOURCES)]
pub(super) struct Check {
    /// The contract, in datasemver's form or the Open Data Contract Standard's
    contract: PathBuf,
    /// The data or a stored profile; for several tables, a database, a workbook or a folder
    source: PathBuf,
    /// The data of a table that a column references, or of one of several
    #[arg(long, value_name = "NAME=SOURCE")]
    table: Vec<String>,
    /// Fail on behaviour checks too, which otherwise only alert, and on checks that could not run
    #[arg(long)]
    strict: bool,
    /// Fail if any check could not run
    #[arg(long)]
    fail_on_unchecked: bool,
    /// Name offending rows by this column; repeat it for a composite key [default: the primary key]
    #[arg(short, long, value_name = "COL")]
    key: Vec<String>,
    /// Write every offending row, with the clause that it breaks, to a .xlsx, .csv, .jsonl or .parquet file
    #[arg(long, value_name = "FILE")]
    rows_output: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    clock: Clock,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    explaining: Explaining,
}

#[derive(Args)]
pub(super) struct Diff {
    /// The published contract: a file, or git:REV:path
    old: PathBuf,
    /// The proposed one
    new: PathBuf,
    #[command(flatten)]
    clock: Clock,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
pub(super) struct Require {
    /// The contract: a file, or git:REV:path
    contract: PathBuf,
    /// A column that you rely on, with the type that you read it as
    #[arg(required = true, value_name = "COL[:TYPE]")]
    columns: Vec<String>,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
#[command(after_help = SOURCES)]
pub(super) struct Init {
    /// The data, or a stored profile
    source: PathBuf,
    /// Write the Open Data Contract Standard, version 3.1
    #[arg(long)]
    odcs: bool,
    /// Write to this file, which must not exist yet
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
struct Clock {
    /// The time to go by, such as 2026-12-20T12:00:00Z [default: the clock's]
    #[arg(long, value_name = "TIMESTAMP")]
    now: Option<String>,
}

#[derive(Args)]
struct Output {
    /// The form of the report
    #[arg(long, ignore_case = true, default_value = "text")]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Show what passed too, and more examples
    #[arg(short, long)]
    verbose: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    #[value(alias = "md")]
    Markdown,
    Junit,
}

impl Clock {
    /// A time without a zone is in UTC.
    fn now(&self) -> Result<jiff::Timestamp> {
        let Some(text) = &self.now else { return Ok(jiff::Timestamp::now()) };
        let in_utc = || jiff::tz::TimeZone::UTC.to_timestamp(text.parse().ok()?).ok();
        text.parse().ok().or_else(in_utc).ok_or_else(|| {
            Error::usage(format_args!("{} is no time", quoted(text)))
                .of("--now")
                .advise("write 2026-12-20 or 2026-12-20T12:00:00Z")
        })
    }
}

impl Output {
    fn format(&self) -> Format {
        if self.json { Format::Json } else { self.format }
    }

    fn print(&self, list: &Checklists) -> Result<()> {
        match self.format() {
            Format::Text => console::print(&list.to_text(console::terminal(self.verbose))),
            Format::Json => console::print_document(&list.to_json()),
            Format::Markdown => console::print_document(&list.to_markdown()),
            Format::Junit => console::print_document(&list.to_junit()),
        }
    }
}

pub(super) fn run(command: &Command) -> Result<Exit> {
    match command {
        Command::Check(arguments) => check(arguments),
        Command::Diff(arguments) => compare(arguments),
        Command::Require(arguments) => require(arguments),
        Command::Init(arguments) => {
            init(arguments)?;
            Ok(Exit::Done)
        }
    }
}

fn require(Require { contract, columns, output }: &Require) -> Result<Exit> {
    let file = ContractFile::load(&contract.into())?;
    let list = Checklists::from(contract::require(file.table_named(&[])?, columns)?);
    output.print(&list)?;
    Ok(Exit::unless_refused(list.refusal()))
}

fn parse_table(text: &str) -> Result<(String, Source)> {
    match text.split_once('=') {
        // A URL may hold a `=` of its own.
        Some((name, source)) if !name.contains("://") => Ok((name.into(), Source::new(source))),
        _ => Err(Error::usage("a name and a source are needed")
            .of("--table")
            .advise("write --table customers=customers.csv")),
    }
}

fn check(arguments: &Check) -> Result<Exit> {
    let options = CheckOptions {
        tables: arguments.table.iter().map(|text| parse_table(text)).collect::<Result<_>>()?,
        now: arguments.clock.now()?,
        strict: arguments.strict,
        most_examples: if arguments.output.verbose { 10 } else { 3 },
        key: arguments.key.clone(),
        rows_output: arguments.rows_output.clone(),
        ..CheckOptions::new(arguments.reading.options()?)
    };
    let file = ContractFile::load(&Source::new(&arguments.contract))?;
    let source = Source::new(&arguments.source);
    if arguments.explaining.explain {
        sql_plan::print(&contract::explain_file(&file, &source, &options)?)?;
        return Ok(Exit::Done);
    }
    if let Some(path) = &arguments.rows_output {
        ExportFormat::of(path)?;
        let mut inputs = vec![source.clone()];
        inputs.extend(options.tables.iter().map(|(_, table)| table.clone()));
        Guard::new(&inputs, &options.reading, arguments.force).check(path, Kind::OffendingRows)?;
    }
    let list =
        console::with_progress(&options.reading.read.progress, || contract::check_file(&file, &source, &options))?;
    arguments.output.print(&list)?;
    if let Some(reason) = list.refusal() {
        return Ok(Exit::Refused(reason));
    }
    let unchecked = list.not_checked() as u64;
    if arguments.fail_on_unchecked && unchecked > 0 {
        return Ok(Exit::Refused(format!("{} could not run", counted(unchecked, "check"))));
    }
    Ok(Exit::Done)
}

fn compare(Diff { old, new, clock, output }: &Diff) -> Result<Exit> {
    let old = ContractFile::load(&old.into())?;
    let new = ContractFile::load(&new.into())?;
    let today = jiff::tz::TimeZone::UTC.to_datetime(clock.now()?).date();
    let change = contract::compare(&old, &new, today)?;
    match output.format() {
        Format::Text => console::print(&change.report.to_text(console::terminal(output.verbose))),
        Format::Json => console::print_document(&change.report.to_json()),
        Format::Markdown => console::print_document(&change.report.to_markdown()),
        Format::Junit => output.print(&change.checklist(&new).into()),
    }?;
    Ok(Exit::unless_refused(change.refusal))
}

fn init(arguments: &Init) -> Result<()> {
    let source = Source::new(&arguments.source);
    let mut options = arguments.reading.options()?;
    options.read.hints.wants_bare_numbers = true;
    if let Some(path) = &arguments.output {
        Guard::new(std::slice::from_ref(&source), &options, arguments.force).check(path, Kind::Draft)?;
    }
    let profile = console::with_progress(&options.read.progress, || crate::profile(&source, &options))?;
    let draft = Draft::new(&source.dataset_name(), &profile);
    let text = if arguments.odcs { draft.to_odcs() } else { draft.to_native() };
    let Some(path) = &arguments.output else { return console::print_document(&text) };
    atomic_file::write(path, text.as_bytes())?;
    console::tell(&format!("wrote {}", printable(&path.to_string_lossy())));
    Ok(())
}
