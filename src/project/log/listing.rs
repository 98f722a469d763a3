//! A log as a list to choose from.

use super::entry::{Entry, Log, Status};
use super::timeline::{Snapshot, Timeline};
use crate::error::Result;
use crate::model::Acceptance;
use crate::project::listing::{Listed, Listing};
use crate::report::Standing;
use crate::{Options, Report, Source, Version, analyze};

/// One version, and the last one before it that could be read.
#[derive(Clone)]
pub(crate) struct LogStep {
    sources: [Source; 2],
    previous: Option<Version>,
    accepted: Vec<Acceptance>,
}

impl LogStep {
    pub fn compare(&self, options: &Options) -> Result<Report> {
        let options = Options { current_version: Some(self.previous.unwrap_or_default()), ..options.clone() };
        Ok(analyze(&self.sources[0], &self.sources[1], &options)?.accepting(self.accepted.clone()))
    }
}

impl Log {
    /// `timeline` is the one that was replayed.
    pub fn to_listing(&self, timeline: &Timeline) -> Listing<LogStep> {
        let mut entries = Vec::new();
        for (newer, (entry, snapshot)) in self.entries.iter().zip(timeline.snapshots.iter().rev()).enumerate() {
            let earlier = timeline.snapshots.iter().rev().enumerate().skip(newer + 1);
            let is_sound =
                |place: usize| self.entries.get(place).is_none_or(|entry| entry.status != Status::Unreadable);
            let old = earlier.filter(|(place, _)| is_sound(*place)).find_map(|(_, earlier)| earlier.source.clone());
            let name = format!("{}  {}", entry.date, entry.short_commit());
            entries.push(Listed {
                verdict: entry.verdict(),
                has_failed: entry.has_failed(),
                step: self.number(entry),
                details: details(entry),
                subject: old.and_then(|old| step(entry, old, snapshot)),
                ..Listed::new(&name, entry.bump, entry.sentence())
            });
        }
        Listing { title: self.name.clone(), conclusion: self.conclusion(), entries }
    }
}

fn step(entry: &Entry, old: Source, snapshot: &Snapshot) -> Option<LogStep> {
    let new = snapshot.source.clone().filter(|_| entry.status == Status::Compared)?;
    Some(LogStep { sources: [old, new], previous: entry.previous, accepted: snapshot.accepted.clone() })
}

fn details(entry: &Entry) -> Vec<(Option<Standing>, String)> {
    let findings = entry.findings.iter().map(|(standing, text)| (Some(*standing), text.clone()));
    findings.chain(entry.warnings().into_iter().map(|warning| (None, warning))).collect()
}
