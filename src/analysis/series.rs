//! Compares each version of a dataset with the one before, and gives what [`analyze`] gives for the two.
//!
//! A version is opened and profiled once, and serves as the new side and then as the old. At most two are held.

use super::pipeline::{analyze, check_options, compare_profiled};
use super::profiled::Profiled;
use super::{Options, Subject, acceptances};
use crate::error::{Error, Result};
use crate::execution::LocalExecutor;
use crate::execution::engine::Backend;
use crate::model::{Profile, Side};
use crate::report::Report;
use crate::source::Source;
use crate::verdict::Version;

pub(crate) struct Series {
    options: Options,
    /// The last version that could be read.
    last: Option<(Source, Profiled)>,
}

/// What came of one more version.
pub(crate) enum Step {
    First,
    /// Only the acceptances in the file that the options name are applied.
    Compared(Box<Report>),
    /// It is passed over.
    Unreadable(Error),
    /// Both can be read, but not compared, as when they lack the key.
    Incomparable(Error),
}

impl Series {
    pub fn new(options: &Options) -> Self {
        // Versions are numbered by the caller, who knows the whole series.
        Self { options: Options { current_version: Some(Version::default()), ..options.clone() }, last: None }
    }

    /// That of the last version that could be read.
    pub fn profile(&self) -> Option<&Profile> {
        self.last.as_ref().map(|(_, last)| &last.profile)
    }

    /// Fails only for what is no fault of this version.
    pub fn advance(&mut self, source: &Source) -> Result<Step> {
        check_options(source, source, &self.options)?;
        self.options.read.progress.check()?;
        let accepted = acceptances::in_named_file(&self.options)?;
        let backend = self.options.start_engine()?;
        let mut new = match self.read(source, Side::New, &*backend) {
            Ok(new) => new,
            Err(error) => return Ok(Step::Unreadable(error)),
        };
        let step = match self.last.take() {
            None => Step::First,
            Some(old) => match self.compare(old, source, &mut new, &*backend) {
                Ok(report) => Step::Compared(Box::new(report.accepting(accepted))),
                Err(error) => Step::Incomparable(error),
            },
        };
        self.last = Some((source.clone(), new));
        Ok(step)
    }

    fn executor<'a>(&'a self, backend: &'a dyn Backend) -> Result<LocalExecutor<'a>> {
        let Options { engine, update, schema_only, .. } = &self.options;
        LocalExecutor::new(*engine, backend, *update, !schema_only)
    }

    fn read(&self, source: &Source, side: Side, backend: &dyn Backend) -> Result<Profiled> {
        let subject = Subject::open(source, &self.options.for_side(side))?;
        Profiled::new(subject, &mut self.executor(backend)?, side, &self.options)
    }

    fn compare(
        &self,
        (old_source, mut old): (Source, Profiled),
        new_source: &Source,
        new: &mut Profiled,
        backend: &dyn Backend,
    ) -> Result<Report> {
        // A stored profile decides how the other side is opened, and takes no time to load again.
        if old.subject.data().is_none() || new.subject.data().is_none() {
            return analyze(&old_source, new_source, &self.options);
        }
        // Under a map, each side has its own names for the rows and columns that are wanted.
        let scope = &self.options.scope;
        let sides_differ = !scope.renames.is_empty() && (scope.filter.is_some() || !scope.columns.is_empty());
        if old.is_adapted || sides_differ {
            old = self.read(&old_source, Side::Old, backend)?;
        }
        compare_profiled(&mut self.executor(backend)?, &mut old, new, self.options.current_version, &self.options)
    }
}
