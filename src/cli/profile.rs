//! `datasemver profile`

use std::path::PathBuf;

use clap::Args;

use super::arguments::{Reading, SOURCES};
use super::console;
use super::diff::refuse_to_overwrite;
use crate::error::Result;
use crate::text::printable;
use crate::{Source, atomic_file};

#[derive(Args)]
#[command(after_help = SOURCES)]
pub(super) struct Arguments {
    /// The dataset
    source: PathBuf,
    /// The file to write, or - for standard output [default: <name>.profile.json beside the data]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

pub(super) fn run(arguments: &Arguments) -> Result<()> {
    let (source, options) = (Source::new(&arguments.source), arguments.reading.options()?);
    let path = arguments.output.clone().map_or_else(|| source.profile_path(), Ok)?;
    refuse_to_overwrite(&path, std::slice::from_ref(&source))?;
    let profile = console::with_progress(&options.read.progress, || crate::profile(source, &options))?;
    profile.notes().iter().for_each(|note| console::tell(&format!("note: {}", printable(note))));
    let json = profile.to_json();
    if path.as_os_str() == "-" {
        return console::print_document(&json);
    }
    atomic_file::write(&path, json.as_bytes())?;
    let (name, columns, rows) = (path.to_string_lossy(), profile.column_names().len(), profile.row_count());
    console::print(&format!(
        "profile written {} ({columns} columns, {rows} rows, {} bytes)\n",
        printable(&name),
        json.len()
    ))
}
