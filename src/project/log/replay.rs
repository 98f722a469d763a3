//! Walks a timeline from old to new, and tells of each version.

use super::advice::Habits;
use super::entry::{Entry, Log, Status};
use super::numbering::Numbering;
use super::timeline::{Snapshot, Timeline};
use crate::analysis::{Series, Step};
use crate::error::{Error, ErrorKind, Result};
use crate::progress::Progress;
use crate::text::{counted, quoted};
use crate::verdict::{Gate, Presence};
use crate::{Options, Report};

/// The `current_version` of the options is that of the version before the first one shown, or of the very first.
pub(crate) fn replay(timeline: &Timeline, options: &Options, gate: Gate) -> Result<Log> {
    let progress = &options.read.progress;
    // The bar is that of the whole history, so the steps report to nobody.
    let mut quiet = options.clone();
    quiet.read.progress = Progress::default();
    let Timeline { snapshots, first_shown, .. } = timeline;
    let mut log = Log {
        name: timeline.name.clone(),
        entries: Vec::new(),
        gate,
        advice: Default::default(),
        notes: timeline.notes.clone(),
    };
    if *first_shown >= snapshots.len() {
        return Ok(log);
    }

    let mut start = starting_place(timeline, options);
    let mut replay = Replay::new(&quiet, gate);
    let mut first = replay.entry(&snapshots[start], timeline)?;
    while first.status != Status::First && start > 0 {
        start -= 1;
        replay = Replay::new(&quiet, gate);
        first = replay.entry(&snapshots[start], timeline)?;
    }
    log.entries.extend((start >= *first_shown).then_some(first));

    for (place, snapshot) in snapshots.iter().enumerate().skip(start + 1) {
        let (done, all) = (place - start, snapshots.len() - start);
        progress.begin("Comparing", &format!("version {} of {all}, of {}", done + 1, snapshot.date));
        progress.advance(done as f64 / all as f64)?;
        if place == *first_shown {
            replay.begin_to_show();
        }
        let entry = replay.entry(snapshot, timeline)?;
        if place >= *first_shown {
            log.entries.push(entry);
        }
    }
    if let Some(error) = replay.failure() {
        return Err(error);
    }
    log.entries.reverse();
    log.advice = replay.habits.advice(options);
    Ok(log)
}

/// A version has the same number however few are shown, so the count starts at the last one that has a known number.
fn starting_place(timeline: &Timeline, options: &Options) -> usize {
    if options.current_version.is_some() {
        return timeline.first_shown.saturating_sub(1);
    }
    timeline.snapshots[..timeline.first_shown].iter().rposition(|snapshot| snapshot.recorded.is_some()).unwrap_or(0)
}

struct Replay<'a> {
    options: &'a Options,
    gate: Gate,
    series: Series,
    numbering: Numbering,
    habits: Habits,
    /// The path of the version before, and whether the dataset was there.
    before: Option<(String, bool)>,
    has_compared: bool,
    last_error: Option<Error>,
}

impl<'a> Replay<'a> {
    fn new(options: &'a Options, gate: Gate) -> Self {
        Self {
            options,
            gate,
            series: Series::new(options),
            numbering: options.current_version.map(Numbering::after).unwrap_or_default(),
            habits: Habits::default(),
            before: None,
            has_compared: false,
            last_error: None,
        }
    }

    /// Advice rests on the versions that are shown, and on the one that the first of them is compared with.
    fn begin_to_show(&mut self) {
        self.habits = Habits::default();
        if let Some(profile) = self.series.profile() {
            self.habits.see_version(profile);
        }
    }

    /// Where nothing could be read, or an option fits no step, the fault is not the history's.
    fn failure(&self) -> Option<Error> {
        let error = self.last_error.clone()?;
        let fits_no_step = error.kind() == ErrorKind::Usage && !self.has_compared;
        (self.series.profile().is_none() || fits_no_step).then_some(error)
    }

    fn entry(&mut self, snapshot: &Snapshot, timeline: &Timeline) -> Result<Entry> {
        let mut entry = Entry {
            commit: snapshot.label.clone(),
            date: snapshot.date.clone(),
            bump: None,
            version: None,
            summary: String::new(),
            status: Status::Deleted,
            path: snapshot.path.clone(),
            recorded: snapshot.recorded.is_some(),
            deserved: None,
            refused: false,
            notes: snapshot.notes.clone(),
            changes: None,
        };
        match snapshot.source.as_ref().map(|source| self.series.advance(source)).transpose()? {
            None => {
                entry.bump = Some(Presence::Removed.bump());
                entry.refused = self.gate.is_reached_by(entry.bump);
                entry.summary = "The dataset was deleted".into();
            }
            Some(Step::First) => self.tell_first(&mut entry, timeline.is_cut_short),
            Some(Step::Compared(report)) => self.tell_change(&mut entry, &report.accepting(snapshot.accepted.clone())),
            Some(Step::Unreadable(error)) => {
                self.tell_failure(&mut entry, Status::Unreadable, "It cannot be read", error)
            }
            Some(Step::Incomparable(error)) => {
                self.habits.miss_step();
                self.tell_failure(&mut entry, Status::NotCompared, "It cannot be compared", error);
            }
        }
        if let Some(profile) = self.series.profile() {
            self.habits.see_version(profile);
        }
        match self.before.replace((snapshot.path.clone(), snapshot.source.is_some())) {
            Some((path, _)) if path != snapshot.path => {
                entry.summary.insert_str(0, &format!("Renamed from {}. ", quoted(&path)))
            }
            Some((_, false)) if snapshot.source.is_some() => entry.summary.insert_str(0, "Added again. "),
            _ => {}
        }
        if entry.status != Status::Unreadable || entry.recorded {
            let (version, deserved) = self.numbering.next(entry.bump, snapshot.recorded);
            (entry.version, entry.deserved) = (Some(version), deserved);
        }
        Ok(entry)
    }

    fn tell_first(&self, entry: &mut Entry, is_cut_short: bool) {
        entry.status = Status::First;
        entry.summary = if is_cut_short { "The oldest version at hand" } else { "The first version" }.into();
        if let Some(profile) = self.series.profile().filter(|_| !self.options.schema_only) {
            let size = [counted(profile.row_count(), "row"), counted(profile.columns.len() as u64, "column")];
            entry.summary = format!("{}, with {}", entry.summary, size.join(" and "));
        }
    }

    fn tell_change(&mut self, entry: &mut Entry, report: &Report) {
        self.has_compared = true;
        self.habits.see_step(report, Gate::Major.is_reached_by(report.bump()));
        entry.status = Status::Compared;
        entry.bump = report.bump();
        entry.refused = self.gate.refusal(report.findings()).is_some();
        entry.summary = report.summary();
        entry.changes = report.changelog_entry().and_then(|text| Some(text.split_once('\n')?.1.to_owned()));
    }

    fn tell_failure(&mut self, entry: &mut Entry, status: Status, clause: &str, error: Error) {
        entry.status = status;
        let place = error.place().map(|place| format!(" ({place})")).unwrap_or_default();
        entry.summary = crate::text::printable(&format!("{clause}: {}{place}", error.cause())).into_owned();
        if error.kind() != ErrorKind::Damaged {
            entry.notes.extend(error.hint().map(String::from));
        }
        self.last_error = Some(error);
    }
}
