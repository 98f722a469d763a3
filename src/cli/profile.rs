//! `datasemver profile`: stores a profile, and never over the data that it describes.

use std::path::PathBuf;

use clap::Args;

use super::arguments::{Reading, SOURCES};
use super::console;
use super::output::{Force, Guard, Kind};
use super::scope::Narrowing;
use super::sql_plan::{self, Explaining};
use crate::analysis::{explain_profile, recorded_version};
use crate::error::Result;
use crate::text::printable;
use crate::{Options, Source, atomic_file};

#[derive(Args)]
#[command(after_help = SOURCES)]
#[command(mut_arg("columns", |arg| arg.help("Only these columns; a name that holds a comma goes in double quotes")))]
pub(super) struct Arguments {
    /// The dataset
    source: PathBuf,
    /// The file to write, or - for standard output [default: <name>.profile.json beside the data]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    narrowing: Narrowing,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    explaining: Explaining,
}

pub(super) fn run(arguments: &Arguments) -> Result<()> {
    let source = Source::new(&arguments.source);
    let options = Options { scope: arguments.narrowing.scope()?, ..arguments.reading.options()? };
    if arguments.explaining.explain {
        return sql_plan::print(&explain_profile(&source, &options)?);
    }
    let path = match &arguments.output {
        Some(path) => path.clone(),
        None => source.profile_path()?,
    };
    let is_printed = path.as_os_str() == "-";
    if !is_printed {
        Guard::new(std::slice::from_ref(&source), &options, arguments.force).check(&path, Kind::Profile)?;
    }
    let profile = console::with_progress(&options.read.progress, || crate::profile(&source, &options))?;
    if let Err(error) = recorded_version(&source) {
        console::tell(&format!("note: the profile records no version: {error}"));
    }
    for note in profile.notes() {
        console::tell(&format!("note: {}", printable(note)));
    }
    let json = profile.to_json();
    if is_printed {
        return console::print_document(&json);
    }
    atomic_file::write(&path, json.as_bytes())?;
    let name = path.to_string_lossy();
    let columns = profile.column_names().len();
    let rows = profile.row_count();
    console::print(&format!(
        "profile written {} ({columns} columns, {rows} rows, {} bytes)\n",
        printable(&name),
        json.len()
    ))
}
