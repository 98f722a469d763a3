//! The commands on many datasets: `diff OLD:NEW`, `git` and `dvc`.
//!
//! Versions are written only when every dataset was compared and the gate has passed.

use std::path::{Path, PathBuf};

use clap::Args;

use super::arguments::Judging;
use super::exit::Exit;
use super::format::{Format, Formatting, gate_of_junit};
use super::gating::{Gating, or_print_failure};
use super::output::{Guard, Kind};
use super::rows_folder::{RowsFolder, is_at};
use super::{console, ways_out};
use crate::analysis::recorded_version;
use crate::error::{Error, Result};
use crate::execution::rows::ExportFormat;
use crate::progress::Progress;
use crate::project::{self, Batch, Config, FILE_NAME, Range, SettingsFiles, Start, Target};
use crate::report::{github, junit};
use crate::source::SchemaAddress;
use crate::verdict::{Gate, check_consumer};
use crate::{Options, Report, Source, atomic_file};

#[derive(Args, Default)]
pub(super) struct Selection {
    /// Only these datasets of datasemver.toml: NAME, tag:TAG or path:DIR; repeat it for more
    #[arg(short, long, value_name = "SELECTOR")]
    pub select: Vec<String>,
    /// Let a change pass the gate once its sidecar records a large enough bump
    #[arg(long)]
    pub allow_declared: bool,
    /// Gate only on what reaches this consumer of datasemver.toml; --fail-on is then major unless it is given
    #[arg(long, value_name = "NAME")]
    pub consumer: Option<String>,
    /// Refuse on a contract's behaviour checks too, and on checks that could not run
    #[arg(long)]
    pub strict: bool,
    /// The settings, which apply to a pair OLD NEW only if this is given [default: the nearest datasemver.toml]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

#[derive(Args)]
#[command(mut_arg("output", |arg| arg.help("Write the report to this file, as Markdown")))]
#[command(mut_arg("config", |arg| arg.help("The settings [default: the nearest datasemver.toml]")))]
#[command(mut_arg("current_version", |arg| arg.help("The version of a dataset that has no sidecar [default: 0.0.0]")))]
#[command(mut_arg("write_version", |arg| arg.help("Write each next version to <file>.version, unless the gate refuses")))]
#[command(mut_arg("rows_output", |arg| arg.value_name("DIR").help("Write each dataset's differing rows to DIR/ as CSV, to 'DIR/*.parquet' or 'DIR/*.jsonl', or to one FILE.xlsx")))]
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
    /// Also write what --format github prints to this file
    #[arg(long, value_name = "FILE")]
    annotations_output: Option<PathBuf>,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    selection: Selection,
}

#[derive(Args)]
pub(super) struct Git {
    /// The branch or commit that the work started from, such as origin/main
    #[arg(long, value_name = "REV", required_unless_present_any = ["staged", "whole_branch"])]
    base: Option<String>,
    /// Judge what the next commit would hold, against HEAD unless --base or --whole-branch is given
    #[arg(long, conflicts_with = "to")]
    staged: bool,
    /// Unless --base is given, take the default branch for it, as a pull request would; on that branch, take HEAD
    #[arg(long, conflicts_with = "to")]
    whole_branch: bool,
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

impl Selection {
    pub fn gate(&self, judging: &Judging) -> Option<Gate> {
        judging.fail_on.or(self.consumer.as_ref().map(|_| Gate::Major))
    }

    /// The gate on one pair, whose new version is `new`.
    pub fn gating(&self, report: &Report, new: &Source, judging: &Judging) -> Result<Gating<'_>> {
        let is_declared = self.allow_declared
            && report.bump().is_some()
            && recorded_version(new)?.is_some_and(|declared| declared >= report.next_version());
        Ok(Gating { gate: self.gate(judging), consumer: self.consumer.as_deref(), is_declared })
    }

    pub fn check_consumer(&self, known: &[&str]) -> Result<()> {
        self.consumer.as_deref().map_or(Ok(()), |name| check_consumer(name, known))
    }

    pub fn settings_files<'a>(&'a self, start: &'a Path, judging: &'a Judging) -> SettingsFiles<'a> {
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
        let annotations = self.annotations_output.as_deref();
        let format = self.formatting.format();
        let batch = or_print_failure(find(&range), format, &Source::new(&self.repo))?;
        conclude(batch, &self.judging, &self.selection, format, annotations)
    }
}

pub(super) fn git(Git { base: given, staged, whole_branch, no_merge_base, changes }: &Git) -> Result<Exit> {
    let to = if *staged { Target::Staged } else { changes.target() };
    let start = if *no_merge_base { Start::Base } else { Start::MergeBase };
    let base = base(given.as_deref(), *whole_branch, &changes.repo)?;
    changes.run(&base, to, |range| project::find_in_git(range, start))
}

/// The revision that `--base` and `--whole-branch` come to.
pub(super) fn base(given: Option<&str>, whole_branch: bool, folder: &Path) -> Result<String> {
    match given {
        None if whole_branch => project::base_of_branch(folder),
        _ => Ok(given.unwrap_or("HEAD").into()),
    }
}

/// What `datasemver git --base` finds in the working tree.
pub(super) fn find_since(base: &str, paths: &[PathBuf], judging: &Judging, selection: &Selection) -> Result<Batch> {
    let folder = Path::new(".");
    let settings = selection.settings_files(folder, judging);
    let range = Range { folder, from: base, to: Target::WorkingTree, paths, selectors: &selection.select, settings };
    project::find_in_git(&range, Start::MergeBase)
}

pub(super) fn dvc(Dvc { rev, changes }: &Dvc) -> Result<Exit> {
    changes.run(rev, changes.target(), project::find_in_dvc)
}

pub(super) fn find_targets(pair: &str, judging: &Judging, selection: &Selection) -> Result<Batch> {
    let config = Config::find(selection.settings_files(Path::new("."), judging))?;
    project::find_between_targets(&config, pair, &selection.select, &Progress::default())
}

/// Whether they stand for every sheet or table.
pub(super) fn are_many(sources: &[Source; 2]) -> bool {
    sources.iter().any(|source| source.of_every_sheet().is_some() || SchemaAddress::is_asked_for(source))
}

pub(super) fn find_sheets_or_tables(sources: &[Source; 2], judging: &Judging, selection: &Selection) -> Result<Batch> {
    if !selection.select.is_empty() || selection.config.is_some() {
        return Err(Error::usage(format_args!("--select and --config are for the datasets of a {FILE_NAME}"))
            .advise("leave them out; #NAME chooses one sheet or table"));
    }
    let options = judging.options()?;
    if sources.iter().any(SchemaAddress::is_asked_for) {
        return project::find_in_schemas(sources, &options.rules, &options.read.progress);
    }
    project::find_in_workbooks(sources, &options.rules)
}

pub(super) fn conclude(
    mut batch: Batch,
    judging: &Judging,
    selection: &Selection,
    format: Option<Format>,
    annotations: Option<&Path>,
) -> Result<Exit> {
    selection.check_consumer(&batch.consumers())?;
    let options = judging.options()?;
    let rows_folder = plan_outputs(&mut batch, judging, annotations, &options)?;
    let mut report =
        console::with_progress(&options.read.progress, || project::run(&batch, &options, selection.strict));
    let progress = &options.read.progress;
    console::with_progress(progress, || match (rows_folder, one_workbook(judging)) {
        (Some(folder), _) => folder.write(&mut report, progress),
        (None, Some(file)) => report.write_workbook(file, progress),
        (None, None) => Ok(()),
    })?;
    let failure = report.failure();
    report.gated_consumer.clone_from(&selection.consumer);
    let (gate, allow_declared) = (selection.gate(judging), selection.allow_declared);
    let refusal = report.refusal(gate, allow_declared);
    let ways_out = gate.and_then(|gate| report.ways_out(gate, allow_declared));
    if judging.write_version && failure.is_none() && refusal.is_none() {
        report.write_versions()?;
    }
    let markdown = || {
        let refused = refusal.as_ref().zip(ways_out.as_ref()).map(|(reason, ways)| ways_out::markdown(reason, ways));
        report.to_markdown(&refused.unwrap_or_default(), judging.verbose)
    };
    let commands = || github::render(&report.suites(gate, allow_declared));
    match format.unwrap_or(Format::Text) {
        Format::Text => console::print(&report.to_text(console::terminal(judging.verbose)))?,
        Format::Json => console::print_document(&report.to_json())?,
        Format::Markdown => console::print_document(&markdown())?,
        Format::Html => console::print_document(&report.to_html())?,
        Format::Junit => console::print_document(&junit::render(&report.suites(gate_of_junit(gate), allow_declared)))?,
        Format::Github => console::print_document(&commands())?,
    }
    if let Some(path) = &judging.output {
        atomic_file::write(path, markdown().as_bytes())?;
    }
    if let Some(path) = annotations {
        atomic_file::write(path, commands().as_bytes())?;
    }
    if let Some(error) = failure {
        return Err(error);
    }
    Ok(match (refusal, ways_out) {
        (Some(reason), Some(ways)) => Exit::Gated(reason, ways),
        (refusal, _) => Exit::unless_refused(refusal),
    })
}

/// The file of `--rows-output`, if that is one workbook for all datasets.
fn one_workbook(judging: &Judging) -> Option<&Path> {
    let path = judging.rows_output().filter(|path| path.file_stem() != Some("*".as_ref()))?;
    (ExportFormat::of(path).ok()? == ExportFormat::Workbook).then_some(path)
}

/// Refuses before the work what could not be written after it.
pub(super) fn plan_outputs(
    batch: &mut Batch,
    judging: &Judging,
    annotations: Option<&Path>,
    options: &Options,
) -> Result<Option<RowsFolder>> {
    if judging.rows_output().is_some() && options.schema_only {
        return Err(Error::usage("--schema-only reads no rows, so none can be written")
            .advise("leave out --schema-only, or --rows-output"));
    }
    let workbook = one_workbook(judging);
    let folder = judging.rows_output().filter(|_| workbook.is_none());
    let rows_folder = folder.map(|path| RowsFolder::plan(path, batch, judging.force)).transpose()?;
    let mut outputs = rows_folder.as_ref().map(RowsFolder::outputs).unwrap_or_default();
    if let Some(file) = workbook {
        // Git takes any untracked file of data for an added dataset.
        if Kind::is_export_of_rows(file)? {
            batch.forget_added(|source| is_at(source, file));
        }
        outputs.push((file.to_owned(), Kind::Rows));
    }
    if let Some(path) = &judging.output {
        let has_data_format = crate::source::split_name(&path.to_string_lossy()).1.is_some();
        if has_data_format && path.extension() != Some("txt".as_ref()) && !judging.force.is_given {
            return Err(Error::usage("the report is Markdown, and this name is one for data")
                .of(path.display())
                .advise("name a .md file; --force writes it all the same"));
        }
        outputs.push((path.clone(), Kind::Report));
    }
    outputs.extend(annotations.map(|path| (path.to_owned(), Kind::Annotations)));
    let outputs: Vec<_> = outputs.iter().map(|(path, kind)| (path.as_path(), *kind)).collect();
    Guard::new(&batch.sources(), options, judging.force).check_all(&outputs)?;
    Ok(rows_folder)
}
