//! The commands on many datasets: `diff OLD:NEW`, `git`, `dvc` and `init`.
//!
//! Versions are written only when every dataset was compared and the gate has passed.

use std::path::{Path, PathBuf};

use clap::Args;

use super::arguments::Judging;
use super::console;
use super::exit::Exit;
use super::format::{Format, Formatting};
use super::output::{Force, Guard, Kind};
use crate::error::{Error, Result};
use crate::project::{self, Batch, Config, FILE_NAME, Range, SettingsFiles, Start, Target};
use crate::text::counted;
use crate::{Options, Source, atomic_file};

#[derive(Args)]
#[command(next_help_heading = "Many datasets")]
pub(super) struct Selection {
    /// Only these datasets of datasemver.toml: NAME, tag:TAG or path:DIR; repeat it for more
    #[arg(short, long, value_name = "SELECTOR")]
    select: Vec<String>,
    /// Let a change pass the gate once its sidecar records a large enough bump
    #[arg(long)]
    allow_declared: bool,
    /// The settings [default: the nearest datasemver.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(Args)]
#[command(mut_arg("output", |arg| arg.help("Write the report to this file, as Markdown")))]
#[command(mut_arg("current_version", |arg| arg.help("The version of a dataset that has no sidecar [default: 0.0.0]")))]
#[command(mut_arg("write_version", |arg| arg.help("Write each next version to <file>.version, unless the gate refuses")))]
#[command(mut_arg("rows_output", |arg| arg.hide(true)))]
pub(super) struct Changes {
    /// Only the datasets at or below these paths
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The later revision [default: the working tree]
    #[arg(long, value_name = "REV")]
    to: Option<String>,
    /// A folder of the repository
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    #[command(flatten)]
    formatting: Formatting,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    selection: Selection,
}

#[derive(Args)]
pub(super) struct Git {
    /// The branch or commit that the work started from, such as origin/main
    #[arg(long, value_name = "REV", required_unless_present = "staged")]
    base: Option<String>,
    /// Judge what the next commit would hold, against HEAD unless --base is given
    #[arg(long, conflicts_with = "to")]
    staged: bool,
    /// Compare with --base itself, and not with the last commit that it shares with this branch
    #[arg(long, requires = "base")]
    no_merge_base: bool,
    #[command(flatten)]
    changes: Changes,
}

#[derive(Args)]
pub(super) struct Dvc {
    /// The earlier revision
    #[arg(long, value_name = "REV", default_value = "HEAD^")]
    rev: String,
    #[command(flatten)]
    changes: Changes,
}

#[derive(Args)]
pub(super) struct Init {
    /// The folder to search, and to write datasemver.toml in
    #[arg(default_value = ".")]
    folder: PathBuf,
    #[command(flatten)]
    force: Force,
}

impl Selection {
    pub fn is_used(&self) -> bool {
        !self.select.is_empty() || self.allow_declared || self.config.is_some()
    }

    fn settings_files<'a>(&'a self, start: &'a Path, judging: &'a Judging) -> SettingsFiles<'a> {
        SettingsFiles { config: self.config.as_deref(), start, rules: judging.rules.as_deref() }
    }
}

impl Changes {
    fn target(&self) -> Target<'_> {
        self.to.as_deref().map_or(Target::WorkingTree, Target::Revision)
    }

    fn run(&self, from: &str, to: Target<'_>, find: impl Fn(&Range<'_>) -> Result<Batch>) -> Result<Exit> {
        let settings = self.selection.settings_files(&self.repo, &self.judging);
        let range =
            Range { folder: &self.repo, from, to, paths: &self.paths, selectors: &self.selection.select, settings };
        conclude(find(&range)?, &self.judging, &self.selection, self.formatting.format())
    }
}

pub(super) fn git(Git { base, staged, no_merge_base, changes }: &Git) -> Result<Exit> {
    let to = if *staged { Target::Staged } else { changes.target() };
    let start = if *no_merge_base { Start::Base } else { Start::MergeBase };
    changes.run(base.as_deref().unwrap_or("HEAD"), to, |range| project::find_in_git(range, start))
}

pub(super) fn dvc(Dvc { rev, changes }: &Dvc) -> Result<Exit> {
    changes.run(rev, changes.target(), project::find_in_dvc)
}

pub(super) fn targets(pair: &str, judging: &Judging, selection: &Selection, format: Option<Format>) -> Result<Exit> {
    let config = Config::find(selection.settings_files(Path::new("."), judging))?;
    conclude(project::find_between_targets(&config, pair, &selection.select)?, judging, selection, format)
}

pub(super) fn sheets(
    sources: &[Source; 2],
    judging: &Judging,
    selection: &Selection,
    format: Option<Format>,
) -> Result<Exit> {
    if !selection.select.is_empty() || selection.config.is_some() {
        return Err(Error::usage(format_args!("--select and --config are for the datasets of a {FILE_NAME}"))
            .advise("leave them out; #NAME chooses one sheet"));
    }
    conclude(project::find_in_workbooks(sources, &judging.options()?.rules)?, judging, selection, format)
}

fn conclude(batch: Batch, judging: &Judging, selection: &Selection, format: Option<Format>) -> Result<Exit> {
    let options = judging.options()?;
    check_outputs(&batch, judging, &options)?;
    let mut report = console::with_progress(&options.read.progress, || project::run(batch, &options));
    let failure = report.failure();
    let refusal = report.refusal(judging.fail_on, selection.allow_declared);
    if judging.write_version && failure.is_none() && refusal.is_none() {
        report.write_versions()?;
    }
    match format.unwrap_or(Format::Text) {
        Format::Text => console::print(&report.to_text(console::terminal(judging.verbose)))?,
        Format::Json => console::print_document(&report.to_json())?,
        Format::Markdown => console::print_document(&report.to_markdown(judging.verbose))?,
        Format::Html => console::print_document(&report.to_html())?,
    }
    if let Some(path) = &judging.output {
        atomic_file::write(path, report.to_markdown(judging.verbose).as_bytes())?;
    }
    match failure {
        Some(error) => Err(error),
        None => Ok(Exit::unless_refused(refusal)),
    }
}

fn check_outputs(batch: &Batch, judging: &Judging, options: &Options) -> Result<()> {
    if judging.rows_output().is_some() {
        return Err(Error::usage("rows are written for one pair at a time")
            .of("--rows-output")
            .advise("use `datasemver diff OLD NEW`"));
    }
    let Some(path) = &judging.output else { return Ok(()) };
    let has_data_format = crate::source::split_name(&path.to_string_lossy()).1.is_some();
    if has_data_format && path.extension() != Some("txt".as_ref()) && !judging.force.is_given {
        return Err(Error::usage("the report is Markdown, and this name is one for data")
            .of(path.display())
            .advise("name a .md file; --force writes it all the same"));
    }
    Guard::new(&batch.sources(), options, judging.force).check(path, Kind::Report)
}

pub(super) fn init(Init { folder, force }: &Init) -> Result<()> {
    let file = folder.join(FILE_NAME);
    let options = Options::default();
    Guard::new(&[], &options, *force).check(&file, Kind::Draft)?;
    let (text, count) = console::with_progress(&options.read.progress, || project::draft(folder, &options))?;
    atomic_file::write(&file, text.as_bytes())?;
    let datasets = counted(count as u64, "dataset");
    console::tell(&format!("wrote {FILE_NAME} with {datasets}; check the keys that it guessed"));
    Ok(())
}
