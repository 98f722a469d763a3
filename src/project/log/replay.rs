//! Replays a timeline, and numbers its versions.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

use super::entry::{Log, Status};
use super::numbering::Numbering;
use super::stretch::Stretch;
use super::timeline::Timeline;
use crate::Options;
use crate::error::{ErrorKind, Result};
use crate::verdict::Gate;

/// Much of a small comparison runs on one core, so this many versions are replayed as two halves at once. That
/// profiles the one in the middle twice.
const FEWEST_TO_HALVE: usize = 32;

/// The `current_version` of the options is that of the version before the first one shown, or of the very first.
pub(crate) fn replay(timeline: &Timeline, options: &Options, gate: Gate) -> Result<Log> {
    let end = timeline.snapshots.len();
    let mut log = Log {
        name: timeline.name.clone(),
        path_in_settings: None,
        entries: Vec::new(),
        gate,
        advice: Default::default(),
        notes: timeline.notes.clone(),
    };
    if timeline.first_shown >= end {
        return Ok(log);
    }
    let start = starting_place(timeline, options);

    // The bar is that of the whole history, so the steps report to nobody.
    let mut quiet = options.clone();
    let progress = std::mem::take(&mut quiet.read.progress);
    progress.begin("Comparing", &format!("{} versions of {}", end - start, timeline.name));
    let done = AtomicUsize::new(0);
    let tick = || progress.advance((done.fetch_add(1, Ordering::Relaxed) + 1) as f64 / (end - start) as f64);
    let replay_stretch = |places| Stretch::replay(timeline, places, &quiet, gate, &tick);
    let mut hidden = in_halves(start..timeline.first_shown, &replay_stretch)?;
    let mut shown = in_halves(timeline.first_shown..end, &replay_stretch)?;

    // Where nothing could be read, or an option fits no step, the fault is not the history's.
    let has_compared = hidden.entries.iter().chain(&shown.entries).any(|entry| entry.status == Status::Compared);
    if let Some(error) = shown.last_error
        && (!shown.has_read || (error.kind() == ErrorKind::Usage && !has_compared))
    {
        return Err(error);
    }

    let mut numbering = options.current_version.map(Numbering::after).unwrap_or_default();
    let mut previous = options.current_version;
    for (entry, snapshot) in hidden.entries.iter_mut().chain(&mut shown.entries).zip(&timeline.snapshots[start..]) {
        if entry.status != Status::Unreadable || entry.recorded {
            let (version, deserved) = numbering.next(entry.bump, snapshot.recorded);
            (entry.version, entry.deserved) = (Some(version), deserved);
            entry.previous = previous.replace(version);
        }
    }
    log.entries = shown.entries.into_iter().rev().collect();
    log.advice = shown.habits.advice(options);
    Ok(log)
}

/// A version has the same number however few are shown, so the count starts at the last one that has a known number.
fn starting_place(timeline: &Timeline, options: &Options) -> usize {
    if options.current_version.is_some() {
        return timeline.first_shown;
    }
    timeline.snapshots[..timeline.first_shown].iter().rposition(|snapshot| snapshot.recorded.is_some()).unwrap_or(0)
}

fn in_halves(places: Range<usize>, replay: &(dyn Fn(Range<usize>) -> Result<Stretch> + Sync)) -> Result<Stretch> {
    if places.is_empty() {
        return Ok(Stretch::default());
    }
    if places.len() < FEWEST_TO_HALVE {
        return replay(places);
    }
    let (start, end) = (places.start, places.end);
    let middle = start.midpoint(end);
    thread::scope(|scope| {
        let later = scope.spawn(move || replay(middle..end));
        let mut stretch = replay(start..middle)?;
        stretch.append(later.join().unwrap_or_else(|payload| panic::resume_unwind(payload))?);
        Ok(stretch)
    })
}
