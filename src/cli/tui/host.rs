//! Has the browser's work done, on a thread of its own.
//!
//! A panic on that thread is raised again on the browser's. The terminal is then restored, and the
//! panic is reported as a fault in datasemver like any other.

use std::sync::Arc;
use std::thread::JoinHandle;

use datasemver_tui::{self as tui, Failure, Filter, Host, Query, Task, Update};

use super::rows;
use super::work::{State, Work, typed_path};
use crate::error::{Error, Result};
use crate::report::Chart;
use crate::{Progress, Report};

pub(super) struct Session {
    work: Arc<Work>,
    state: State,
    job: Option<Job>,
    /// Whether the first comparison or listing is done.
    has_begun: bool,
    /// Why it failed, if it did.
    first_failure: Option<Error>,
}

struct Job {
    progress: Progress,
    thread: JoinHandle<Result<(State, Update)>>,
    /// Whether it writes a file, and so must not be left running.
    writes: bool,
}

impl Session {
    pub fn new(work: Work) -> Self {
        Self { work: Arc::new(work), state: State::default(), job: None, has_begun: false, first_failure: None }
    }

    /// The reports of the last comparison, one for each set of rules. `None` if the user left before anything was shown.
    /// A file that is being written is finished first.
    pub fn finish(mut self) -> Result<Option<Vec<Report>>> {
        if let Some(job) = self.job.take_if(|job| job.writes) {
            (self.state, _) = job.finish()?;
        }
        self.cancel();
        match self.first_failure {
            Some(error) => Err(error),
            None => Ok(self.has_begun.then(|| self.state.opened.map(|opened| opened.reports).unwrap_or_default())),
        }
    }
}

impl Job {
    fn finish(self) -> Result<(State, Update)> {
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

fn failure(error: &Error) -> Failure {
    Failure { message: error.to_string(), hint: error.hint().map(String::from) }
}

impl Host for Session {
    fn start(&mut self, task: Task) {
        self.cancel();
        let (progress, writes) = (Progress::default(), task.writes());
        let (work, mut state, watched) = (self.work.clone(), self.state.clone(), progress.clone());
        let thread = std::thread::spawn(move || work.perform(task, &mut state, &watched).map(|update| (state, update)));
        self.job = Some(Job { progress, thread, writes });
    }

    fn poll(&mut self) -> Update {
        let Some(job) = self.job.take_if(|job| job.thread.is_finished()) else {
            let (stage, share) = self.job.as_ref().map(|job| job.progress.stage()).unwrap_or_default();
            return Update::Working { stage, share };
        };
        match job.finish() {
            Ok((state, update)) => {
                (self.state, self.has_begun) = (state, true);
                update
            }
            Err(error) => {
                self.first_failure = (!self.has_begun).then(|| error.clone());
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
        Some(match Chart::of(self.state.opened.as_ref()?.reports.first()?.columns.get(column)?, bins)? {
            Chart::Histogram { axis, shares } => tui::Chart::Histogram { axis, shares },
            Chart::Bars(bars) => tui::Chart::Bars(bars),
        })
    }

    fn count(&self, filter: Filter) -> u64 {
        let held = self.state.opened.as_ref().and_then(|opened| opened.rows.as_ref());
        held.map_or(0, |held| held.count(rows::filter(filter)))
    }

    fn page(&self, query: &Query, skip: u64, limit: usize) -> Result<Vec<tui::Row>, Failure> {
        let Some(opened) = &self.state.opened else { return Ok(Vec::new()) };
        let page = match (&opened.chosen, &opened.rows) {
            (Some(chosen), _) if !query.is_plain() => chosen.page(skip, limit),
            (_, Some(held)) => held.page(rows::filter(query.filter), skip, limit),
            (_, None) => Ok(Vec::new()),
        };
        Ok(page.map_err(|error| failure(&error))?.into_iter().map(rows::row).collect())
    }

    fn file_exists(&self, path: &str) -> bool {
        typed_path(path).exists()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Options;
    use crate::cli::output::Force;
    use crate::cli::tui::subject::Subject;

    #[test]
    #[should_panic(expected = "a bug")]
    fn a_panic_of_the_worker_reaches_the_thread_that_polls() {
        let job = Job { progress: Progress::default(), thread: std::thread::spawn(|| panic!("a bug")), writes: false };
        let work = Work::new(Subject::Datasets(Arc::default()), Options::default(), Force::default(), None);
        let mut session = Session { job: Some(job), ..Session::new(work) };
        while matches!(session.poll(), Update::Working { .. }) {
            std::thread::yield_now();
        }
    }
}
