//! `datasemver release`: records each dataset's next version, changelog entry and profile, all or none.

use std::path::{Path, PathBuf};

use clap::Args;

use super::arguments::Judging;
use super::console;
use super::exit::Exit;
use super::many::Selection;
use super::output::{Guard, Kind};
use crate::error::{Error, ErrorKind, Result};
use crate::project::release::{self, Datasets, Plan};
use crate::{Options, atomic_file};

/// A run is repeated when another got in first, and then seldom has anything left to write.
const MOST_ATTEMPTS: usize = 5;

#[derive(Args)]
#[command(mut_arg("output", |arg| arg.help("The changelog for all of them [default: the setting changelog, else <stem>.CHANGELOG.md]")))]
#[command(mut_arg("config", |arg| arg.help("The settings [default: the nearest datasemver.toml]")))]
#[command(mut_arg("current_version", |arg| arg.hide(true)), mut_arg("write_version", |arg| arg.hide(true)))]
#[command(mut_arg("rows_output", |arg| arg.hide(true)), mut_arg("schema_only", |arg| arg.hide(true)))]
#[command(mut_arg("update", |arg| arg.help("How the data was made from its last release [default: as the rows show]")))]
#[command(mut_arg("consumer", |arg| arg.hide(true)))]
pub(super) struct Arguments {
    /// A file, sheet, pattern or folder [default: the datasets of datasemver.toml, else those that have a .version]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Show what would be released, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Print the outcome as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    selection: Selection,
}

pub(super) fn run(arguments: &Arguments) -> Result<Exit> {
    let Arguments { judging, selection, .. } = arguments;
    let options = judging.options()?;
    let datasets = find(&arguments.paths, judging, selection, &options)?;
    check_outputs(&datasets, judging, &options)?;
    for _ in 0..MOST_ATTEMPTS {
        let judge = || Plan::new(&datasets, &options, selection.strict);
        let mut plan = console::with_progress(&options.read.progress, judge)?;
        let gated = judging.fail_on.and_then(|gate| plan.refusal_by(gate, selection.allow_declared));
        let exit = match (plan.broken_contracts(), gated) {
            (Some(reason), _) => Exit::Refused(reason),
            (None, Some((reason, ways))) => Exit::Gated(reason, ways),
            (None, None) => Exit::Done,
        };
        let refusal = match &exit {
            Exit::Refused(reason) | Exit::Gated(reason, _) => Some(reason.as_str()),
            Exit::Done => None,
        };
        if refusal.is_none() {
            if arguments.dry_run {
                plan.rehearse()?;
            } else if !plan.carry_out()? {
                continue;
            }
        }
        if arguments.json {
            console::print_document(&plan.to_json(refusal))?;
        } else {
            console::print(&plan.to_text(console::terminal(judging.verbose)))?;
        }
        return Ok(exit);
    }
    Err(Error::new(ErrorKind::Io, "other runs keep releasing these datasets")
        .advise("run this again when they are done"))
}

pub(super) fn find(paths: &[PathBuf], judging: &Judging, selection: &Selection, options: &Options) -> Result<Datasets> {
    if options.current_version.is_some() || judging.write_version {
        return Err(Error::usage(
            "a release takes the version from the dataset's .version file, and writes the next there",
        )
        .advise("leave out -c and --write-version; to choose a version, write it to that file"));
    }
    if options.schema_only || judging.rows_output().is_some() {
        return Err(Error::usage("a release reads all values, and exports no rows")
            .advise("leave out --schema-only and --rows-output"));
    }
    if selection.consumer.is_some() {
        return Err(Error::usage("a release has one version for all of its consumers")
            .advise("leave out --consumer; `datasemver git --consumer` gates on one"));
    }
    let settings = selection.settings_files(Path::new("."), judging);
    release::find(paths, &selection.select, settings, judging.output.as_deref())
}

/// Datasets may share a changelog or a file of acceptances, which is then one output.
fn check_outputs(datasets: &Datasets, judging: &Judging, options: &Options) -> Result<()> {
    let mut wanted = Vec::new();
    for dataset in &datasets.all {
        wanted.extend([
            (&dataset.sidecar, Kind::Sidecar),
            (&dataset.profile, Kind::Profile),
            (&dataset.changelog, Kind::Changelog),
            (&dataset.acceptances, Kind::Acceptances),
        ]);
    }
    wanted.extend(options.accepted.iter().map(|file| (file, Kind::Acceptances)));
    let mut outputs = Vec::new();
    let mut shared = Vec::new();
    for (path, kind) in wanted {
        // Acceptances are only cleared, so no file is made for them.
        if kind == Kind::Acceptances && !path.exists() {
            continue;
        }
        let output = (atomic_file::target(path)?, kind);
        if shared.contains(&output) {
            continue;
        }
        if matches!(kind, Kind::Changelog | Kind::Acceptances) {
            shared.push(output);
        }
        outputs.push((path.as_path(), kind));
    }
    Guard::new(&datasets.sources(), options, judging.force).check_all(&outputs)
}
