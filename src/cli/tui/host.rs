//! Does the browser's work, on a thread of its own.
//!
//! A panic on that thread is raised again on the browser's. The terminal is then restored, and the
//! panic is reported as a fault in datasemver like any other.

use std::path::Path;
use std::thread::JoinHandle;

use datasemver_tui::{self as tui, Failure, Filter, Host, Kind, Task, Update};

use super::view;
use crate::cli::arguments::Comparison;
use crate::cli::output::{self, Guard};
use crate::error::{Error, Result};
use crate::execution::rows::HeldRows;
use crate::report::Chart;
use crate::text::counted;
use crate::{Options, Progress, Report, RowFilter, RowKind, Rules, Source, analyze};

pub(super) struct Session {
    sources: [Source; 2],
    options: Options,
    guard: Guard,
    changelog_path: String,
    /// One for each set of rules. Empty until the first comparison is done.
    reports: Vec<Report>,
    /// `None` unless rows were compared.
    rows: Option<HeldRows>,
    job: Option<Job>,
    /// Why there are no reports, if the comparison failed.
    first_failure: Option<Error>,
}

struct Job {
    progress: Progress,
    thread: JoinHandle<Result<Done>>,
    /// Whether it writes a file, and so must not be left running.
    writes: bool,
}

enum Done {
    Compared(Vec<Report>, Option<HeldRows>, Box<tui::Comparison>),
    Written(String),
}

impl Session {
    pub fn new(comparison: &Comparison, options: Options) -> Result<Self> {
        let changelog_path =
            comparison.judging.output.as_ref().map_or("CHANGELOG.md".into(), |path| path.display().to_string());
        let sources = comparison.sources()?;
        Ok(Self {
            guard: Guard::new(&sources, &options, comparison.judging.force),
            sources,
            options,
            changelog_path,
            reports: Vec::new(),
            rows: None,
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
        match self.first_failure {
            Some(error) => Err(error),
            None if self.reports.is_empty() => Ok(None),
            None => Ok(Some(self.reports)),
        }
    }

    fn work(&self, task: Task, progress: Progress) -> impl FnOnce() -> Result<Done> + use<> {
        let sources = self.sources.clone();
        let mut options = self.options.clone();
        let guard = self.guard.clone();
        let reports = self.reports.clone();
        let changelog_path = self.changelog_path.clone();
        move || match task {
            Task::Compare { key } => {
                options.read.progress = progress;
                if let Some(key) = key {
                    if key.is_empty() {
                        options.rows.tolerances.clear();
                    }
                    options.rows.key = key;
                    options.rows.full = true;
                }
                let reports = under_each_rules(&analyze(&sources[0], &sources[1], &options)?)?;
                let comparison = tui::Comparison { changelog_path, ..view::comparison(&reports, &sources, &options) };
                let rows = reports[0].rows().map(|rows| rows.hold(&options.read.progress)).transpose()?;
                Ok(Done::Compared(reports, rows, Box::new(comparison)))
            }
            Task::WriteChangelog { judgement, path } => {
                guard.check(Path::new(&path), output::Kind::Changelog)?;
                let version = reports[judgement].next_version();
                let message = if reports[judgement].write_changelog(&path)? {
                    format!("Added {version} to {path}.")
                } else {
                    format!("{path} has an entry for {version} already.")
                };
                Ok(Done::Written(message))
            }
            Task::Export { filter, path } => {
                guard.check(Path::new(&path), output::Kind::Rows)?;
                let rows = reports[0].rows().ok_or_else(|| Error::usage("no rows were compared"))?;
                rows.export_watched(row_filter(filter), Path::new(&path), &progress)?;
                Ok(Done::Written(format!("Wrote {} to {path}.", counted(rows.count(row_filter(filter)), "row"))))
            }
        }
    }
}

/// Under the bundled rules, and then under the user's own.
fn under_each_rules(report: &Report) -> Result<Vec<Report>> {
    let mut reports = Vec::new();
    for name in Rules::BUNDLED {
        reports.push(report.reclassify(&Rules::bundled(name)?));
    }
    if reports.iter().all(|bundled| bundled.rules != report.rules) {
        reports.push(report.clone());
    }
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
        let progress = Progress::default();
        let writes = !matches!(task, Task::Compare { .. });
        let thread = std::thread::spawn(self.work(task, progress.clone()));
        self.job = Some(Job { progress, thread, writes });
    }

    fn poll(&mut self) -> Update {
        let Some(job) = self.job.take_if(|job| job.thread.is_finished()) else {
            let (stage, share) = self.job.as_ref().map(|job| job.progress.stage()).unwrap_or_default();
            return Update::Working { stage, share };
        };
        match job.finish() {
            Ok(Done::Compared(reports, rows, comparison)) => {
                (self.reports, self.rows) = (reports, rows);
                Update::Compared(comparison)
            }
            Ok(Done::Written(message)) => Update::Written(message),
            Err(error) => {
                self.first_failure = if self.reports.is_empty() { Some(error.clone()) } else { None };
                Update::Failed(failure(&error))
            }
        }
    }

    fn cancel(&mut self) {
        let Some(job) = self.job.take() else { return };
        job.progress.cancel();
        if job.writes {
            // A write stops within a few rows, and must remove its draft.
            let _ = job.finish();
        }
    }

    fn chart(&self, column: usize, bins: usize) -> Option<tui::Chart> {
        Some(match Chart::of(self.reports.first()?.columns.get(column)?, bins)? {
            Chart::Histogram { axis, shares } => tui::Chart::Histogram { axis, shares },
            Chart::Bars(bars) => tui::Chart::Bars(bars),
        })
    }

    fn count(&self, filter: Filter) -> u64 {
        self.rows.as_ref().map_or(0, |rows| rows.count(row_filter(filter)))
    }

    fn page(&self, filter: Filter, skip: u64, limit: usize) -> Result<Vec<tui::Row>, Failure> {
        let Some(rows) = self.rows.as_ref() else { return Ok(Vec::new()) };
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic(expected = "a bug")]
    fn a_panic_of_the_worker_reaches_the_thread_that_polls() {
        let job = Job { progress: Progress::default(), thread: std::thread::spawn(|| panic!("a bug")), writes: false };
        let mut session = Session {
            sources: [Source::new("old.csv"), Source::new("new.csv")],
            options: Options::default(),
            guard: Guard::default(),
            changelog_path: String::new(),
            reports: Vec::new(),
            rows: None,
            job: Some(job),
            first_failure: None,
        };
        while matches!(session.poll(), Update::Working { .. }) {
            std::thread::yield_now();
        }
    }
}
