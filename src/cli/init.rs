//! `init`: a first `datasemver.toml`.

use std::path::PathBuf;

use clap::Args;

use super::console;
use super::output::{Force, Guard, Kind};
use crate::error::Result;
use crate::project::{FILE_NAME, Origin};
use crate::text::{counted, printable};
use crate::{Options, atomic_file};

#[derive(Args)]
pub(super) struct Arguments {
    /// A folder to search and to write datasemver.toml in; or database URLs, dbt's manifest.json, or both, prod before dev
    #[arg(default_value = ".")]
    source: Vec<PathBuf>,
    #[command(flatten)]
    force: Force,
}

pub(super) fn run(Arguments { source, force }: &Arguments) -> Result<()> {
    let origin = Origin::of(source)?;
    let file = origin.home().join(FILE_NAME);
    let options = Options::default();
    Guard::new(&[], &options, *force).check(&file, Kind::Draft)?;
    let draft = console::with_progress(&options.read.progress, || origin.draft(&options))?;
    atomic_file::write(&file, draft.text.as_bytes())?;
    let datasets = counted(draft.dataset_count() as u64, "dataset");
    let next = match (origin, draft.variables.join(", ")) {
        (Origin::Folder(_), _) => "check the keys that it guessed".into(),
        (_, variables) if variables.is_empty() => "`datasemver diff prod:dev` compares them".into(),
        (_, variables) => format!("set {variables}, and run `datasemver diff prod:dev`"),
    };
    console::tell(&printable(&format!("wrote {FILE_NAME} with {datasets}; {next}")));
    Ok(())
}
