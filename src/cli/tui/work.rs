//! The tasks that the browser asks for. Each changes a copy of the state, which is dropped if it fails or is cancelled.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use datasemver_tui::{self as tui, Query, Task, Update};

use super::subject::{Compared, Subject, Versions, list_datasets, list_history};
use super::{findings, rows, view};
use crate::cli::output::{Force, Guard, Kind};
use crate::error::{Error, Result};
use crate::execution::rows::{HeldRows, RowView, count_transitions, write_rows};
use crate::model::Acceptance;
use crate::project::Listing;
use crate::text::{counted, today};
use crate::{Options, Progress, Report, Rules, acceptance_file};

/// What stays the same while the browser runs.
pub(super) struct Work {
    subject: Subject,
    options: Options,
    guard: Guard,
    changelog_path: String,
}

#[derive(Clone, Default)]
pub(super) struct State {
    /// For each entry of the listing.
    listed: Arc<[Option<Versions>]>,
    pub opened: Option<Opened>,
}

/// The comparison that is shown.
#[derive(Clone)]
pub(super) struct Opened {
    versions: Versions,
    /// One for each set of rules.
    pub reports: Vec<Report>,
    acceptance_file: Option<PathBuf>,
    /// `None` unless rows were compared.
    pub rows: Option<HeldRows>,
    /// Those of the last query that was not plain.
    pub chosen: Option<RowView>,
}

impl Work {
    pub fn new(subject: Subject, options: Options, force: Force, changelog: Option<&Path>) -> Self {
        let changelog_path = changelog.map_or("CHANGELOG.md".into(), |path| path.display().to_string());
        Self { guard: Guard::new(&subject.sources(), &options, force), subject, options, changelog_path }
    }

    pub fn perform(&self, task: Task, state: &mut State, progress: &Progress) -> Result<Update> {
        let mut options = self.options.clone();
        options.read.progress = progress.clone();
        match task {
            Task::Begin => match &self.subject {
                Subject::One(versions) => self.open(versions.clone(), options, state),
                Subject::Datasets(batch) => Ok(state.list(list_datasets(batch, &options)?)),
                Subject::History(timeline, gate) => Ok(state.list(list_history(timeline, &options, *gate)?)),
            },
            Task::Open(entry) => {
                let versions = state.listed.get(entry).cloned().flatten().ok_or_else(nothing_compared)?;
                self.open(versions, options, state)
            }
            Task::Match(key) => {
                if key.is_empty() {
                    options.rows.tolerances.clear();
                }
                options.rows.key = key;
                options.rows.full = true;
                self.open(state.opened()?.versions.clone(), options, state)
            }
            Task::Choose(query) => {
                let opened = state.opened()?;
                let chosen = opened.select(&query, progress)?;
                Ok(Update::Chosen(query, opened.chosen.insert(chosen).count()))
            }
            Task::Tally { query, column } => {
                let (counts, others) = count_transitions(&state.opened()?.select(&query, progress)?, column, progress)?;
                Ok(Update::Tallied(tui::Tally { column, counts, others }))
            }
            Task::Accept { id, reason } => self.accept(state.opened()?, id, &reason),
            Task::WriteChangelog { judgement, path } => {
                self.write_changelog(&state.opened()?.reports[judgement], &path)
            }
            Task::Export { judgement, query, path } => {
                self.export(&state.opened()?.reports[judgement], &query, &path, progress)
            }
        }
    }

    fn open(&self, versions: Versions, mut options: Options, state: &mut State) -> Result<Update> {
        options.rows.are_browsed = true;
        let Compared { report, acceptance_file } = versions.compare(&options)?;
        let rows = report.rows_to_browse().map(|rows| rows.hold(&options.read.progress)).transpose()?;
        let reports = under_each_rules(&report)?;
        let comparison = tui::Comparison {
            first_judgement: reports.iter().position(|other| other.rules == report.rules).unwrap_or(0),
            rows: report.rows_to_browse().zip(rows.as_ref()).map(|(all, held)| rows::table(all, held)),
            keyless_reason: view::keyless_reason(&report, &versions, &options).map(String::from),
            unacceptable_reason: acceptance_file.as_ref().err().map(|reason| (*reason).to_owned()),
            changelog_path: self.changelog_path.clone(),
            ..view::comparison(&reports)
        };
        state.opened = Some(Opened { versions, reports, acceptance_file: acceptance_file.ok(), rows, chosen: None });
        Ok(Update::Compared(Box::new(comparison)))
    }

    fn accept(&self, opened: &mut Opened, id: String, reason: &str) -> Result<Update> {
        acceptance_file::check_reason(reason)?;
        let finding = opened.reports[0].findings().iter().find(|finding| finding.id() == Some(&id));
        let (finding, file) = finding.zip(opened.acceptance_file.as_ref()).ok_or_else(nothing_compared)?;
        let finding = finding.change().description().to_owned();
        let acceptances = vec![Acceptance { id, finding, reason: reason.trim().into(), date: today() }];
        self.guard.check(file, Kind::Acceptances)?;
        acceptance_file::add(file, &acceptances)?;
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let message = format!("Accepted in {name}. Keep that file with the data.");
        opened.reports = opened.reports.drain(..).map(|report| report.accepting(acceptances.clone())).collect();
        Ok(Update::Accepted(findings::judgements(&opened.reports), message))
    }

    fn write_changelog(&self, report: &Report, path: &str) -> Result<Update> {
        self.guard.check(&typed_path(path), Kind::Changelog)?;
        let version = report.next_version();
        Ok(Update::Written(if report.write_changelog(typed_path(path))? {
            format!("Added {version} to {path}.")
        } else {
            format!("{path} has an entry for {version} already.")
        }))
    }

    fn export(&self, report: &Report, query: &Query, path: &str, progress: &Progress) -> Result<Update> {
        self.guard.check(&typed_path(path), Kind::Rows)?;
        let name = crate::Source::new(report.profiles[1].source()).dataset_name();
        let sheet = report.to_sheet(&name, &rows::query(query, report)?, progress)?;
        let count = counted(sheet.rows.as_ref().map_or(0, RowView::count), "row");
        let losses = write_rows(sheet, &typed_path(path), progress)?;
        Ok(Update::Written(match losses.first() {
            None => format!("Wrote {count} to {path}."),
            Some(loss) => format!("Not all fits {path}: {loss}."),
        }))
    }
}

/// A path that was typed in the browser, which no shell has seen.
pub(super) fn typed_path(text: &str) -> PathBuf {
    match (Path::new(text).strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => text.into(),
    }
}

impl State {
    fn opened(&mut self) -> Result<&mut Opened> {
        self.opened.as_mut().ok_or_else(nothing_compared)
    }

    fn list(&mut self, listing: Listing<Versions>) -> Update {
        let shown = view::listing(&listing);
        self.listed = listing.entries.into_iter().map(|entry| entry.subject).collect();
        Update::Listed(shown)
    }
}

impl Opened {
    fn select(&self, query: &Query, progress: &Progress) -> Result<RowView> {
        self.rows.as_ref().ok_or_else(nothing_compared)?.select(&rows::query(query, &self.reports[0])?, progress)
    }
}

fn nothing_compared() -> Error {
    Error::usage("that was not compared")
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
