//! `datasemver accept`: records that some findings are harmless, and why.
//!
//! It makes the comparison itself, so only an id that the data really gives is recorded, with what it stands for.

use std::path::{Path, PathBuf};

use clap::Args;
use indexmap::IndexMap;

use super::arguments::Judging;
use super::many::{self, Selection};
use super::output::{Guard, Kind};
use super::{console, diff, release};
use crate::error::{Error, Result};
use crate::model::{Acceptance, ID_DIGITS, is_finding_id};
use crate::project::release::Plan;
use crate::project::{self, Batch, Range, Start, Target};
use crate::source::Companion;
use crate::text::{printable, quoted, some_of, today};
use crate::{Finding, Options, Report, Source, acceptance_file, analyze};

const MOST_IDS_LISTED: usize = 8;

#[derive(Args)]
#[command(override_usage = "datasemver accept OLD NEW ID... --reason TEXT [OPTIONS]\n       \
    datasemver accept [PATH]... ID... --base REV --reason TEXT [OPTIONS]\n       \
    datasemver accept [PATH]... ID... --release --reason TEXT [OPTIONS]\n       \
    datasemver accept prod:dev ID... --reason TEXT [OPTIONS]")]
#[command(after_help = "Give the options of the comparison that found it. A refusal prints the whole command.")]
#[command(mut_arg("output", |arg| arg.hide(true)), mut_arg("write_version", |arg| arg.hide(true)))]
#[command(mut_arg("rows_output", |arg| arg.hide(true)), mut_arg("fail_on", |arg| arg.hide(true)))]
pub(super) struct Arguments {
    /// What was compared, then the ids of the findings
    #[arg(value_name = "ID", required = true)]
    source: Vec<PathBuf>,
    /// Why the change is harmless; it goes into reports and the changelog
    #[arg(long, value_name = "TEXT")]
    reason: String,
    /// The findings are those of `datasemver git --base REV`
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// The findings are those of `datasemver git --staged`
    #[arg(long)]
    staged: bool,
    /// The findings are those of `datasemver git --whole-branch`
    #[arg(long)]
    whole_branch: bool,
    /// The findings are those of `datasemver git --base REV --no-merge-base`
    #[arg(long, requires = "base")]
    no_merge_base: bool,
    /// The findings are those of `datasemver dvc --rev REV`
    #[arg(long, value_name = "REV", conflicts_with_all = ["base", "staged", "whole_branch"])]
    rev: Option<String>,
    /// The findings are those of `datasemver release`
    #[arg(long, conflicts_with_all = ["base", "staged", "rev", "repo"])]
    release: bool,
    /// A folder of the repository
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    selection: Selection,
}

/// One comparison, and the file beside its new version.
struct Compared {
    report: Report,
    file: Option<PathBuf>,
}

pub(super) fn run(arguments: &Arguments) -> Result<()> {
    let judging = &arguments.judging;
    acceptance_file::check_reason(&arguments.reason).map_err(|error| error.of("--reason"))?;
    if judging.writes_files() {
        return Err(Error::usage("`accept` writes only acceptances")
            .advise("leave out -o, --write-version and --rows-output; `datasemver release` does the rest"));
    }
    let (subjects, ids) = split_off_ids(&arguments.source)?;
    let options = judging.options()?;
    let (compared, inputs) = console::with_progress(&options.read.progress, || compare(arguments, subjects, &options))?;

    let mut by_file: IndexMap<&Path, Vec<Acceptance>> = IndexMap::new();
    for id in ids {
        let found = find(&compared, id);
        if found.is_empty() {
            return Err(no_such_finding(id, &compared));
        }
        for (dataset, finding) in found {
            let file = options.accepted.as_deref().or(dataset.file.as_deref()).ok_or_else(|| {
                Error::usage("the new version has no folder to keep an acceptance in")
                    .advise("name a file with --accepted, here and wherever the change is judged")
            })?;
            by_file.entry(file).or_default().push(Acceptance {
                id: id.to_owned(),
                finding: finding.change().description().to_owned(),
                reason: arguments.reason.trim().to_owned(),
                date: today(),
            });
        }
    }
    let outputs: Vec<_> = by_file.keys().map(|file| (*file, Kind::Acceptances)).collect();
    Guard::new(&inputs, &options, judging.force).check_all(&outputs)?;
    for (file, acceptances) in &mut by_file {
        acceptances.sort_by(|a, b| a.id.cmp(&b.id));
        acceptances.dedup_by(|a, b| a.id == b.id);
        record(file, acceptances)?;
    }
    Ok(())
}

fn split_off_ids(arguments: &[PathBuf]) -> Result<(&[PathBuf], Vec<&str>)> {
    let as_id = |argument: &'_ PathBuf| argument.to_str().is_some_and(is_finding_id);
    let first_id = arguments.iter().rposition(|argument| !as_id(argument)).map_or(0, |last_other| last_other + 1);
    let (subjects, ids) = arguments.split_at(first_id);
    match subjects.last() {
        Some(last) if ids.is_empty() => {
            let cause = format!("{} is no finding's id", quoted(&Source::new(last).to_string()));
            Err(Error::usage(cause).advise(format_args!(
                "end with the {ID_DIGITS} characters that the report shows in brackets beside the finding"
            )))
        }
        _ => Ok((subjects, ids.iter().filter_map(|id| id.to_str()).collect())),
    }
}

/// Also gives the sources that were read.
fn compare(arguments: &Arguments, subjects: &[PathBuf], options: &Options) -> Result<(Vec<Compared>, Vec<Source>)> {
    let Arguments { judging, selection, .. } = arguments;
    if arguments.release {
        let datasets = release::find(subjects, judging, selection, options)?;
        let reports = Plan::new(&datasets, options, false)?.into_reports();
        return Ok((reports.map(|(report, file)| Compared { report, file }).collect(), datasets.sources()));
    }
    let batch = match subjects {
        _ if arguments.base.is_some() || arguments.staged || arguments.whole_branch || arguments.rev.is_some() => {
            in_repository(arguments, subjects)?
        }
        [old, new] => {
            let sources = [old, new].map(Source::new);
            if !many::are_many(&sources) {
                let options = diff::options_for(&sources, options.clone(), judging, selection)?;
                let report = analyze(&sources[0], &sources[1], &options)?;
                let file = sources[1].companion_path(Companion::Acceptances);
                return Ok((vec![Compared { report, file }], sources.into()));
            }
            many::find_sheets_or_tables(&sources, judging, selection)?
        }
        [pair] => many::find_targets(&pair.to_string_lossy(), judging, selection)?,
        _ => {
            return Err(Error::usage("it is not clear what was compared")
                .advise("name OLD and NEW before the ids, or give --base REV or --release"));
        }
    };
    let inputs = batch.sources();
    let run = project::run(&batch, options, false);
    if let Some(failure) = run.failure() {
        console::tell(&format!("note: {failure}"));
    }
    Ok((run.into_reports().map(|(report, file)| Compared { report, file }).collect(), inputs))
}

fn in_repository(arguments: &Arguments, paths: &[PathBuf]) -> Result<Batch> {
    let base = many::base(arguments.base.as_deref(), arguments.whole_branch, &arguments.repo)?;
    let range = Range {
        folder: &arguments.repo,
        from: arguments.rev.as_deref().unwrap_or(&base),
        to: if arguments.staged { Target::Staged } else { Target::WorkingTree },
        paths,
        selectors: &arguments.selection.select,
        settings: arguments.selection.settings_files(&arguments.repo, &arguments.judging),
    };
    if arguments.rev.is_some() {
        return project::find_in_dvc(&range);
    }
    project::find_in_git(&range, if arguments.no_merge_base { Start::Base } else { Start::MergeBase })
}

/// Datasets that changed in the very same way have the same ids.
fn find<'a>(compared: &'a [Compared], id: &str) -> Vec<(&'a Compared, &'a Finding)> {
    let in_one = |dataset: &'a Compared| {
        Some((dataset, dataset.report.findings().iter().find(|finding| finding.id() == Some(id))?))
    };
    compared.iter().filter_map(in_one).collect()
}

fn no_such_finding(id: &str, compared: &[Compared]) -> Error {
    let mut findings: Vec<&Finding> = compared.iter().flat_map(|dataset| dataset.report.findings()).collect();
    findings.retain(|finding| finding.severity().is_some());
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity()));
    let error = Error::usage(format_args!("no finding has the id {id}"));
    if findings.is_empty() {
        return error.advise("this comparison has no findings; give it the options of the one that had");
    }
    let listed =
        findings.iter().map(|finding| format!("{} ({})", finding.id().unwrap_or_default(), finding.change().kind()));
    error.advise(format_args!(
        "an id changes with the data; these are the current ones: {}",
        some_of(listed, MOST_IDS_LISTED)
    ))
}

fn record(file: &Path, acceptances: &[Acceptance]) -> Result<()> {
    let added = acceptance_file::add(file, acceptances)?;
    let here = crate::source::real_path(".".as_ref()).unwrap_or_default();
    let name = printable(&file.strip_prefix(&here).unwrap_or(file).to_string_lossy()).into_owned();
    for acceptance in acceptances {
        let verb = if added.contains(&acceptance) { "accepted" } else { "was accepted already," };
        console::print(&format!("{} {verb} in {name}: {}\n", acceptance.id, acceptance.finding))?;
    }
    Ok(())
}
