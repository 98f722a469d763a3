//! `datasemver diff`, and the files and gate that it shares with `tui`.
//!
//! What could not be written is refused before any data is read, and a refused change gets no version.

use std::path::{Path, PathBuf};

use clap::Args;

use super::arguments::{Comparison, Judging, SOURCES};
use super::exit::Exit;
use super::format::{Format, Formatting, gate_of_junit};
use super::gating::{Gating, or_print_failure};
use super::many::Selection;
use super::output::{Guard, Kind};
use super::sql_plan::{self, Explaining};
use super::{console, many, repair};
use crate::analysis::{explain_comparison, raise_version};
use crate::error::{Error, Result};
use crate::execution::rows::{ExportFormat, RowQuery, write_rows};
use crate::report::{github, junit};
use crate::text::{counted, printable};
use crate::{Consumer, Options, Progress, Report, RowFilter, Source, analyze, project};

#[derive(Args)]
#[command(after_help = SOURCES)]
pub(super) struct Arguments {
    #[command(flatten)]
    pub pair: Pair,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    explaining: Explaining,
}

#[derive(Args)]
pub(super) struct Pair {
    #[command(flatten)]
    pub formatting: Formatting,
    #[command(flatten)]
    pub comparison: Comparison,
}

impl Pair {
    /// Returns whether a format was named.
    pub fn print_if_asked(&self, report: &Report, gating: Gating<'_>) -> Result<bool> {
        let Some(format) = self.formatting.format() else { return Ok(false) };
        print(format, report, &self.comparison, gating)?;
        Ok(true)
    }
}

fn print(format: Format, report: &Report, comparison: &Comparison, gating: Gating<'_>) -> Result<()> {
    let ([_, new], verbose) = (&comparison.sources()?, comparison.judging.verbose);
    match format {
        Format::Text => console::print(&report.to_text(console::terminal(verbose))),
        Format::Json => console::print_document(&report.to_json()),
        Format::Markdown => console::print_document(&report.markdown(verbose)),
        Format::Html => console::print_document(&report.to_html()),
        Format::Junit => {
            let gating = Gating { gate: gate_of_junit(gating.gate), ..gating };
            console::print_document(&junit::render(&[gating.suite(report, new)]))
        }
        Format::Github => console::print_document(&github::render(&[gating.suite(report, new)])),
    }
}

pub(super) fn run(arguments: &Arguments) -> Result<Exit> {
    let comparison = &arguments.pair.comparison;
    let format = arguments.pair.formatting.format();
    let (judging, selection) = (&comparison.judging, &arguments.selection);
    if arguments.explaining.explain {
        return explain(arguments);
    }
    if let Some(targets) = comparison.targets() {
        let found = many::find_targets(targets, judging, selection);
        return many::conclude(
            or_print_failure(found, format, &Source::new(targets))?,
            judging,
            selection,
            format,
            None,
        );
    }
    let options = judging.options()?;
    let sources = comparison.sources()?;
    if many::are_many(&sources) {
        let found = many::find_sheets_or_tables(&sources, judging, selection);
        return many::conclude(or_print_failure(found, format, &sources[1])?, judging, selection, format, None);
    }
    let options = or_print_failure(options_for(&sources, options, judging, selection), format, &sources[1])?;
    selection.check_consumer(&options.consumers.iter().map(Consumer::name).collect::<Vec<_>>())?;
    let sidecar = check_outputs(comparison, &options)?;
    let [old, new] = &sources;
    let compare = || analyze(old, new, &options).map_err(|error| repair::advise(error, &sources, &options));
    let report = or_print_failure(console::with_progress(&options.read.progress, compare), format, new)?;
    let gating = selection.gating(&report, new, judging)?;
    print(format.unwrap_or(Format::Text), &report, comparison, gating)?;
    conclude(comparison, &report, sidecar.as_deref(), gating)
}

fn explain(Arguments { pair: Pair { comparison, .. }, selection, .. }: &Arguments) -> Result<Exit> {
    if comparison.targets().is_some() || many::are_many(&comparison.sources()?) {
        return Err(Error::usage("it shows the SQL for one pair of tables")
            .of("--explain")
            .advise("name the two, as URL#table"));
    }
    let sources = comparison.sources()?;
    let options = options_for(&sources, comparison.judging.options()?, &comparison.judging, selection)?;
    sql_plan::print(&explain_comparison(sources.each_ref(), &options)?)?;
    Ok(Exit::Done)
}

/// The options for one pair. `given` are those of the command line.
pub(super) fn options_for(
    sources: &[Source; 2],
    mut given: Options,
    judging: &Judging,
    selection: &Selection,
) -> Result<Options> {
    if selection.strict {
        return Err(Error::usage("--strict is for the contracts of many datasets")
            .advise("leave it out, or name two targets as prod:dev"));
    }
    if let Some(file) = &selection.config {
        let files = selection.settings_files(Path::new("."), judging);
        return project::options_of_pair(file, files, &selection.select, sources, &given);
    }
    if !selection.select.is_empty() {
        return Err(Error::usage("--select chooses among the datasets of the settings")
            .advise("name those with --config, or name two targets as prod:dev"));
    }
    given.notes.extend(project::note_on_unused_settings(sources));
    Ok(given)
}

/// Refuses before the work what could not be written after it. Returns the sidecar, if one is wanted.
pub(super) fn check_outputs(comparison: &Comparison, options: &Options) -> Result<Option<PathBuf>> {
    let sources = comparison.sources()?;
    let judging = &comparison.judging;
    let sidecar = if judging.write_version { Some(sidecar_of(&sources[1])?) } else { None };
    let mut outputs = Vec::new();
    if let Some(path) = judging.rows_output() {
        ExportFormat::of(path)?;
        outputs.push((path.as_path(), Kind::Rows));
    }
    if let Some(path) = &judging.output {
        outputs.push((path, Kind::Changelog));
    }
    if let Some(path) = &sidecar {
        outputs.push((path, Kind::Sidecar));
    }
    Guard::new(&sources, options, judging.force).check_all(&outputs)?;
    Ok(sidecar)
}

fn sidecar_of(source: &Source) -> Result<PathBuf> {
    source.sidecar_path().ok_or_else(|| {
        Error::usage("only a file or a folder has a place for its version")
            .of(source)
            .advise("leave out --write-version")
    })
}

/// Writes the files that were asked for, and applies the gate.
pub(super) fn conclude(
    comparison: &Comparison,
    report: &Report,
    sidecar: Option<&Path>,
    gating: Gating<'_>,
) -> Result<Exit> {
    let shown = |path: &Path| printable(&path.to_string_lossy()).into_owned();
    let version = report.next_version();
    if let Some(path) = comparison.judging.rows_output() {
        let (progress, name) = (Progress::default(), comparison.sources()?[1].dataset_name());
        let write = || write_rows(report.to_sheet(&name, &RowQuery::default(), &progress)?, path, &progress);
        let losses = console::with_progress(&progress, write)?;
        console::tell(&match report.rows_to_browse() {
            Some(rows) => format!("wrote {} to {}", counted(rows.count(RowFilter::All), "differing row"), shown(path)),
            None => format!("wrote only a summary to {}: no rows were compared", shown(path)),
        });
        for loss in losses {
            console::tell(&format!("note: {}; .csv and .parquet hold everything", printable(&loss)));
        }
    }
    if let Some(path) = &comparison.judging.output {
        let message = if report.write_changelog(path)? {
            format!("added {version} to {}", shown(path))
        } else if report.bump().is_some() {
            format!("left {} as it is: it has an entry for {version} already", shown(path))
        } else {
            format!("added nothing to {}: there is no bump", shown(path))
        };
        console::tell(&message);
    }
    if let Some(refusal) = gating.refusal(report, &comparison.sources()?[1]) {
        return Ok(refusal);
    }
    if let Some(path) = sidecar {
        let recorded = raise_version(path, version)?;
        if recorded == version {
            console::tell(&format!("wrote {version} to {}", shown(path)));
        } else {
            let kept = format!("left {} at {recorded}: {version} would lower it", shown(path));
            console::tell(&format!("{kept}. If OLD is not {}, give its version with -c", report.current_version()));
        }
    }
    Ok(Exit::Done)
}
