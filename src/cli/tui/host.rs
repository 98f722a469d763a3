//! Does the browser's work, on a thread of its own.

use std::path::Path;
use std::thread::JoinHandle;

use datasemver_tui::{self as tui, Failure, Filter, Host, Kind, Task, Update};

use super::view;
use crate::cli::arguments::Comparison;
use crate::cli::diff::refuse_to_overwrite;
use crate::error::{Error, Result};
use crate::report::Chart;
use crate::text::counted;
use crate::{Options, Progress, Report, RowFilter, RowKind, Rules, Source, analyze};

pub(super) struct Session {
    sources: [Source; 2],
    options: Options,
    changelog_path: String,
    /// One for each set of rules. Empty until the first comparison is done.
    reports: Vec<Report>,
    job: Option<Job>,
    first_failure: Option<Error>,
}

struct Job {
    progress: Progress,
    thread: JoinHandle<Result<Done>>,
    writes: bool,
}

enum Done {
    Compared(Vec<Report>, Box<tui::Comparison>),
    Written(String),
}

impl Session {
    pub fn new(comparison: &Comparison) -> Result<Self> {
        let changelog_path =
            comparison.judging.output.as_ref().map_or("CHANGELOG.md".into(), |path| path.display().to_string());
        Ok(Self {
            sources: comparison.sources()?,
            options: comparison.judging.options()?,
            changelog_path,
            reports: Vec::new(),
            job: None,
            first_failure: None,
        })
    }

    /// The reports, unless the user left before there were any. A file that is being written is finished first.
    pub fn finish(mut self) -> Result<Option<Vec<Report>>> {
        if let Some(job) = self.job.take_if(|job| job.writes) {
            job.finish()?;
        }
        self.cancel();
        self.first_failure.map_or(Ok((!self.reports.is_empty()).then_some(self.reports)), Err)
    }

    fn work(&self, task: Task, progress: Progress) -> impl FnOnce() -> Result<Done> + use<> {
        let (sources, mut options, reports, changelog_path) =
            (self.sources.clone(), self.options.clone(), self.reports.clone(), self.changelog_path.clone());
        move || match task {
            Task::Compare { key } => {
                options.read.progress = progress;
                if let Some(key) = key {
                    options.rows.tolerances.retain(|_| !key.is_empty());
                    (options.rows.key, options.rows.full) = (key, true);
                }
                let reports = under_each_rules(&analyze(&sources[0], &sources[1], &options)?)?;
                let comparison = tui::Comparison { changelog_path, ..view::comparison(&reports, &sources, &options) };
                Ok(Done::Compared(reports, Box::new(comparison)))
            }
            Task::WriteChangelog { judgement, path } => {
                refuse_to_overwrite(Path::new(&path), &sources)?;
                let version = reports[judgement].next_version();
                Ok(Done::Written(match reports[judgement].write_changelog(&path)? {
                    true => format!("Added {version} to {path}."),
                    false => format!("{path} has an entry for {version} already."),
                }))
            }
            Task::Export { filter, path } => {
                refuse_to_overwrite(Path::new(&path), &sources)?;
                let rows = reports[0].rows().ok_or_else(|| Error::usage("no rows were compared"))?;
                rows.export_watched(row_filter(filter), Path::new(&path), &progress)?;
                Ok(Done::Written(format!("Wrote {} to {path}.", counted(rows.count(row_filter(filter)), "row"))))
            }
        }
    }
}

/// Under the bundled rules, and then under the user's own.
fn under_each_rules(report: &Report) -> Result<Vec<Report>> {
    let mut reports =
        Rules::BUNDLED.iter().map(|name| Ok(report.reclassify(&Rules::bundled(name)?))).collect::<Result<Vec<_>>>()?;
    reports.extend(reports.iter().all(|bundled| bundled.rules != report.rules).then(|| report.clone()));
    Ok(reports)
}

impl Job {
    fn finish(self) -> Result<Done> {
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

fn row_filter(filter: Filter) -> RowFilter {
    match filter {
        Filter::All => RowFilter::All,
        Filter::Kind(Kind::Changed) => RowFilter::Kind(RowKind::Changed),
        Filter::Kind(Kind::Removed) => RowFilter::Kind(RowKind::Removed),
        Filter::Kind(Kind::Added) => RowFilter::Kind(RowKind::Added),
        Filter::Column(column) => RowFilter::Column(column),
    }
}

fn failure(error: &Error) -> Failure {
    Failure { message: error.to_string(), hint: error.hint().map(String::from) }
}

impl Host for Session {
    fn start(&mut self, task: Task) {
        self.cancel();
        let (progress, writes) = (Progress::default(), !matches!(task, Task::Compare { .. }));
        self.job = Some(Job { thread: std::thread::spawn(self.work(task, progress.clone())), progress, writes });
    }

    fn poll(&mut self) -> Update {
        match self.job.take_if(|job| job.thread.is_finished()).map(Job::finish) {
            None => {
                let (stage, share) = self.job.as_ref().map(|job| job.progress.stage()).unwrap_or_default();
                Update::Working { stage, share }
            }
            Some(Ok(Done::Compared(reports, comparison))) => {
                self.reports = reports;
                Update::Compared(comparison)
            }
            Some(Ok(Done::Written(message))) => Update::Written(message),
            Some(Err(error)) => {
                self.first_failure = self.reports.is_empty().then(|| error.clone());
                Update::Failed(failure(&error))
            }
        }
    }

    fn cancel(&mut self) {
        if let Some(job) = self.job.take() {
            job.progress.cancel();
            // A write stops within a few rows, and must remove its draft.
            drop(job.writes.then(|| job.finish()));
        }
    }

    fn chart(&self, column: usize, bins: usize) -> Option<tui::Chart> {
        Some(match Chart::of(self.reports.first()?.columns.get(column)?, bins)? {
            Chart::Histogram { axis, shares } => tui::Chart::Histogram { axis, shares },
            Chart::Bars(bars) => tui::Chart::Bars(bars),
        })
    }

    fn count(&self, filter: Filter) -> u64 {
        self.reports.first().and_then(Report::rows).map_or(0, |rows| rows.count(row_filter(filter)))
    }

    fn page(&self, filter: Filter, skip: u64, limit: usize) -> Result<Vec<tui::Row>, Failure> {
        let Some(rows) = self.reports.first().and_then(Report::rows) else { return Ok(Vec::new()) };
        let page = rows.page(row_filter(filter), skip, limit).map_err(|error| failure(&error))?;
        let kind = |kind| match kind {
            RowKind::Changed => Kind::Changed,
            RowKind::Removed => Kind::Removed,
            RowKind::Added => Kind::Added,
        };
        Ok(page
            .into_iter()
            .map(|row| tui::Row { kind: kind(row.kind), old: row.old, new: row.new, changed: row.changed })
            .collect())
    }

    fn file_exists(&self, path: &str) -> bool {
        Path::new(path).exists()
    }
}
