//! The versions of a dataset that the log of a Delta table holds.

use super::timeline::{Snapshot, Timeline};
use crate::Source;
use crate::analysis::recorded_acceptances;
use crate::error::{Error, ErrorKind, Result};
use crate::source::DeltaHistory;
use crate::text::quoted;

/// `versions` are `v9`, `v3..` or `v3..v9`. As in git, the first of a range is not shown.
pub(crate) fn delta_timeline(table: &Source, history: DeltaHistory, versions: &str) -> Result<Timeline> {
    let (earliest, latest) = (*history.versions.start(), *history.versions.end());
    let parse = |text: &str| {
        let number = text.strip_prefix('v').unwrap_or(text).parse().ok();
        number.filter(|number| history.versions.contains(number)).ok_or_else(|| {
            Error::new(ErrorKind::NotFound, format_args!("the table has no version {}", quoted(text)))
                .of(table)
                .advise(format_args!("its versions are v{earliest} to v{latest}; write TO or FROM..TO"))
        })
    };
    let (from, to) = versions.split_once("..").unwrap_or(("", versions));
    let first_shown = if from.is_empty() { earliest } else { parse(from)? + 1 };
    let last = if to.is_empty() { latest } else { parse(to)? };

    let name = table.to_string();
    // An id names one change, so those beside the table hold for whichever version made it.
    let accepted = recorded_acceptances(table)?;
    let mut snapshots = Vec::new();
    for version in earliest..=last {
        // A version that has no time cannot be read either, and its entry will say why.
        let time = history.time_of(version).ok();
        snapshots.push(Snapshot {
            label: Some(format!("v{version}")),
            date: time.map(|time| time.strftime("%Y-%m-%d").to_string()).unwrap_or_default(),
            source: Some(history.source(version)),
            path: name.clone(),
            recorded: None,
            accepted: accepted.clone(),
            notes: Vec::new(),
        });
    }
    let is_cut_short = earliest > 0;
    let notes =
        Vec::from_iter(is_cut_short.then(|| format!("the table's log no longer has the versions before v{earliest}")));
    let first_shown = (first_shown - earliest) as usize;
    Ok(Timeline { name, snapshots, first_shown, is_cut_short, notes, _delta_history: Some(history) })
}
