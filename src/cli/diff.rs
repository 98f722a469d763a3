//! `datasemver diff`

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::arguments::{Comparison, Gate, SOURCES};
use super::{Outcome, console};
use crate::error::{Error, Result};
use crate::report::Terminal;
use crate::rows::ExportFormat;
use crate::text::{counted, printable};
use crate::{Report, RowFilter, Severity, Source, analyze, atomic_file};

#[derive(Args)]
#[command(after_help = SOURCES)]
pub(super) struct Arguments {
    /// The form of the report [default: text]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    #[command(flatten)]
    pub comparison: Comparison,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    #[value(alias = "md")]
    Markdown,
}

impl Arguments {
    fn format(&self) -> Option<Format> {
        self.format.or(self.json.then_some(Format::Json))
    }

    fn print(&self, format: Format, report: &Report) -> Result<()> {
        match format {
            Format::Text => {
                console::print(&Terminal { width: console::width(), verbose: self.comparison.verbose }.render(report))
            }
            Format::Json => console::print_document(&report.to_json()),
            Format::Markdown => console::print_document(&report.to_markdown()),
        }
    }

    /// Returns whether a format was named.
    pub fn print_if_asked(&self, report: &Report) -> Result<bool> {
        self.format().map_or(Ok(false), |format| self.print(format, report).map(|()| true))
    }
}

pub(super) fn run(arguments: &Arguments) -> Result<Outcome> {
    let comparison = &arguments.comparison;
    let (options, [old, new]) = (comparison.options()?, comparison.sources());
    let sidecar = check_outputs(comparison)?;
    let report = console::with_progress(&options.read.progress, || analyze(old, new, &options))?;
    arguments.print(arguments.format().unwrap_or(Format::Text), &report)?;
    conclude(comparison, &report, sidecar.as_deref())
}

/// Refuses before the work what could not be written after it. Returns the sidecar, if one is wanted.
pub(super) fn check_outputs(comparison: &Comparison) -> Result<Option<PathBuf>> {
    let sources = comparison.sources();
    comparison.rows_output().map(|path| ExportFormat::of(path)).transpose()?;
    for path in comparison.rows_output().into_iter().chain(&comparison.output) {
        refuse_to_overwrite(path, &sources)?;
    }
    let no_sidecar = || {
        Error::usage("only a file or a folder has a place for its version")
            .of(&sources[1])
            .advise("leave out --write-version")
    };
    comparison.write_version.then(|| sources[1].sidecar_path().ok_or_else(no_sidecar)).transpose()
}

pub(super) fn refuse_to_overwrite(path: &Path, sources: &[Source]) -> Result<()> {
    if sources.iter().any(|source| source.is_stored_in(path)) {
        return Err(Error::usage("this would overwrite the data that is being read")
            .of(path.display())
            .advise("name another file"));
    }
    Ok(())
}

/// Writes the files that were asked for, and applies the gate.
pub(super) fn conclude(comparison: &Comparison, report: &Report, sidecar: Option<&Path>) -> Result<Outcome> {
    let shown = |path: &Path| printable(&path.to_string_lossy()).into_owned();
    let version = report.next_version();
    if let Some((path, rows)) = comparison.rows_output().zip(report.rows()) {
        rows.export(RowFilter::All, path)?;
        console::tell(&format!("wrote {} to {}", counted(rows.count(RowFilter::All), "differing row"), shown(path)));
    }
    if let Some(path) = &comparison.output {
        console::tell(&match (report.write_changelog(path)?, report.bump()) {
            (true, _) => format!("added {version} to {}", shown(path)),
            (false, Some(_)) => format!("left {} as it is: it has an entry for {version} already", shown(path)),
            (false, None) => format!("added nothing to {}: there is no bump", shown(path)),
        });
    }
    if let Some(reason) = comparison.fail_on.and_then(|gate| refusal(gate, report)) {
        return Ok(Outcome::Refused(reason));
    }
    if let Some(path) = sidecar {
        atomic_file::write(path, format!("{version}\n").as_bytes())?;
        console::tell(&format!("wrote {version} to {}", shown(path)));
    }
    Ok(Outcome::Done)
}

fn refusal(gate: Gate, report: &Report) -> Option<String> {
    let least = match gate {
        Gate::Patch => Severity::Patch,
        Gate::Minor => Severity::Minor,
        Gate::Major => Severity::Major,
        Gate::Any => {
            let count = report.findings().iter().filter(|finding| !finding.is_ignored()).count();
            return (count > 0).then(|| format!("{}, and --fail-on is any", counted(count as u64, "finding")));
        }
    };
    report.bump().filter(|bump| *bump >= least).map(|bump| format!("the change is {bump}, and --fail-on is {least}"))
}
