//! Tells of each version in one stretch of a timeline. It needs no other stretch, and so gives no numbers.

use std::ops::Range;

use super::advice::Habits;
use super::entry::{Entry, Status};
use super::timeline::{Snapshot, Timeline};
use crate::analysis::{Series, Step};
use crate::error::{Error, ErrorKind, Result};
use crate::text::{counted, printable, quoted};
use crate::verdict::{Gate, Presence};
use crate::{Options, Report};

#[derive(Default)]
pub(super) struct Stretch {
    /// The oldest first.
    pub entries: Vec<Entry>,
    pub habits: Habits,
    /// Some version could be read, if only the one before the stretch.
    pub has_read: bool,
    pub last_error: Option<Error>,
}

impl Stretch {
    /// `tick` is called after each version, and may end the work.
    pub fn replay(
        timeline: &Timeline,
        places: Range<usize>,
        options: &Options,
        gate: Gate,
        tick: &dyn Fn() -> Result<()>,
    ) -> Result<Self> {
        let mut teller = Teller { options, gate, series: Series::new(options), stretch: Self::default() };
        // The first is compared with the last sound one before it.
        for source in timeline.snapshots[..places.start].iter().rev().filter_map(|earlier| earlier.source.as_ref()) {
            if matches!(teller.series.advance(source)?, Step::First) {
                break;
            }
        }
        teller.see_version();
        for place in places {
            let snapshot = &timeline.snapshots[place];
            let mut entry = teller.entry(snapshot, timeline)?;
            if let Some(clause) = timeline.snapshots[..place].last().and_then(|before| arrival(before, snapshot)) {
                entry.summary = format!("{clause}. {}", entry.summary);
            }
            teller.stretch.entries.push(entry);
            tick()?;
        }
        Ok(teller.stretch)
    }

    pub fn append(&mut self, later: Self) {
        self.entries.extend(later.entries);
        self.habits.merge(later.habits);
        self.has_read |= later.has_read;
        self.last_error = later.last_error.or(self.last_error.take());
    }
}

/// How the dataset came to its path, if the version before was not there.
fn arrival(before: &Snapshot, snapshot: &Snapshot) -> Option<String> {
    if before.path != snapshot.path {
        return Some(format!("Renamed from {}", quoted(&before.path)));
    }
    (before.source.is_none() && snapshot.source.is_some()).then(|| "Added again".into())
}

struct Teller<'a> {
    options: &'a Options,
    gate: Gate,
    series: Series,
    stretch: Stretch,
}

impl Teller<'_> {
    fn see_version(&mut self) {
        if let Some(profile) = self.series.profile() {
            self.stretch.has_read = true;
            self.stretch.habits.see_version(profile);
        }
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
            findings: Vec::new(),
            previous: None,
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
                self.stretch.habits.miss_step();
                self.tell_failure(&mut entry, Status::NotCompared, "It cannot be compared", error);
            }
        }
        self.see_version();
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
        self.stretch.habits.see_step(report, Gate::Major.is_reached_by(report.bump()));
        entry.status = Status::Compared;
        entry.bump = report.bump();
        entry.refused = self.gate.refusal(report.findings()).is_some();
        entry.summary = report.summary();
        entry.findings = report.counted_findings();
        entry.changes = report.changelog_entry().and_then(|text| Some(text.split_once('\n')?.1.to_owned()));
    }

    fn tell_failure(&mut self, entry: &mut Entry, status: Status, clause: &str, error: Error) {
        entry.status = status;
        let place = error.place().map(|place| format!(" ({place})")).unwrap_or_default();
        entry.summary = printable(&format!("{clause}: {}{place}", error.cause())).into_owned();
        if error.kind() != ErrorKind::Damaged {
            entry.notes.extend(error.hint().map(String::from));
        }
        self.stretch.last_error = Some(error);
    }
}
