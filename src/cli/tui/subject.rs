//! What the browser is started on, and what can be compared in it.

use std::path::PathBuf;
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::project::log::{LogStep, Timeline, replay};
use crate::project::{self, Batch, Listing};
use crate::source::Companion;
use crate::verdict::Gate;
use crate::{Options, Report, Source, analyze};

#[derive(Clone)]
pub(in crate::cli) enum Subject {
    One(Versions),
    Datasets(Arc<Batch>),
    History(Arc<Timeline>, Gate),
}

/// Two versions of one dataset.
#[derive(Clone)]
pub(in crate::cli) enum Versions {
    Named(Box<[Source; 2]>),
    /// By its path.
    InBatch(Arc<Batch>, String),
    InHistory(Box<LogStep>),
}

pub(super) struct Compared {
    pub report: Report,
    /// Where an acceptance is kept, or why it cannot be.
    pub acceptance_file: Result<PathBuf, &'static str>,
}

pub(super) fn list_datasets(batch: &Arc<Batch>, options: &Options) -> Result<Listing<Versions>> {
    let run = project::run(batch, options, false);
    options.read.progress.check()?;
    Ok(run.to_listing().map(|path| Versions::InBatch(batch.clone(), path)))
}

pub(super) fn list_history(timeline: &Timeline, options: &Options, gate: Gate) -> Result<Listing<Versions>> {
    Ok(replay(timeline, options, gate)?.to_listing(timeline).map(|step| Versions::InHistory(Box::new(step))))
}

impl Subject {
    /// What must not be written over.
    pub(super) fn sources(&self) -> Vec<Source> {
        match self {
            Self::One(Versions::Named(sources)) => sources.to_vec(),
            Self::One(_) => Vec::new(),
            Self::Datasets(batch) => batch.sources(),
            Self::History(timeline, _) => vec![Source::new(&timeline.name)],
        }
    }
}

impl Versions {
    pub(super) fn compare(&self, options: &Options) -> Result<Compared> {
        let (report, beside_the_data) = match self {
            Self::Named(sources) => {
                (analyze(&sources[0], &sources[1], options)?, sources[1].companion_path(Companion::Acceptances))
            }
            Self::InBatch(batch, path) => project::run_one(batch, path, options)?
                .ok_or_else(|| Error::usage("it no longer has two versions").of(path))?,
            Self::InHistory(step) => {
                let acceptance_file = Err("The log is of the past. Accept a finding where the change is judged.");
                return Ok(Compared { report: step.compare(options)?, acceptance_file });
            }
        };
        let file = options.accepted.clone().or(beside_the_data);
        Ok(Compared {
            report,
            acceptance_file: file.ok_or("The new version has no folder to keep this in. Name a file with --accepted."),
        })
    }

    /// Standard input gives its rows once.
    pub(super) fn can_be_read_again(&self) -> bool {
        !matches!(self, Self::Named(sources) if sources.iter().any(Source::is_stdin))
    }
}
