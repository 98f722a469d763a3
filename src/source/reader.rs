//! What a format must provide, and the loop that runs it on every core.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::model::ReadNote;
pub(super) use crate::model::Remark;
use crate::model::value::number::DecimalMark;
use crate::model::value::{Column, LogicalType, Texts};
use crate::model::{Footer, Format, Layout};
use crate::progress::{Progress, lock};

/// Why a pass over the data stopped.
#[derive(Debug)]
pub(crate) enum Halt {
    Failed(Error),
    /// A later row contradicts what the first ones suggested. The pass is run again.
    WrongGuess,
}

pub(crate) type Scan<T> = Result<T, Halt>;

impl<E: Into<Error>> From<E> for Halt {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

impl Halt {
    pub(super) fn map(self, change: impl FnOnce(Error) -> Error) -> Self {
        match self {
            Self::Failed(error) => Self::Failed(change(error)),
            Self::WrongGuess => Self::WrongGuess,
        }
    }

    /// For a pass that had nothing left to guess.
    pub fn into_error(self) -> Error {
        match self {
            Self::Failed(error) => error,
            Self::WrongGuess => Error::damaged("the data changed while it was being read")
                .advise("wait until it is completely written, then run again"),
        }
    }
}

/// The kinds of value seen in a column of JSON or SQLite.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Tags(u8);

impl Tags {
    pub const NONE: Self = Self(0);
    pub const STRING: Self = Self(1);
    pub const NUMBER: Self = Self(2);
    pub const BOOL: Self = Self(4);
    pub const LIST: Self = Self(8);

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// What the source itself says of a column's type.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Stated {
    Nothing,
    Tags(Tags),
    Type { logical: LogicalType, nanos_per_tick: i64 },
}

impl Stated {
    /// What holds for a column that is `self` in some rows and `other` in the rest.
    pub fn reconcile(&self, other: &Self) -> Option<Self> {
        match (self, other) {
            (Self::Nothing, Self::Nothing) => Some(Self::Nothing),
            (Self::Tags(a), Self::Tags(b)) => Some(Self::Tags(a.with(*b))),
            (Self::Type { logical: a, nanos_per_tick: a_tick }, Self::Type { logical: b, nanos_per_tick: b_tick }) => {
                let wider = if a.widens_to(b) { b } else { b.widens_to(a).then_some(a)? };
                Some(Self::Type { logical: wider.clone(), nanos_per_tick: *a_tick.min(b_tick) })
            }
            _ => None,
        }
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Type { logical, .. } => logical.to_string(),
            Self::Nothing | Self::Tags(_) => "untyped".into(),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Field {
    pub name: String,
    pub stated: Stated,
    /// Whether nulls are ruled out, where the source says.
    pub required: Option<bool>,
    /// The header had no name here, so without values this is only a spare separator.
    pub unnamed: bool,
}

impl Field {
    pub fn new(name: impl Into<String>, stated: Stated) -> Self {
        Self { name: name.into(), stated, required: None, unnamed: false }
    }
}

/// Makes names unique as DataSemver 0.8.2 does (`a`, `a.1`), and returns those that were repeated.
pub(super) fn keep_names_apart(fields: &mut [Field]) -> Vec<String> {
    let original: hashbrown::HashSet<String> = fields.iter().map(|field| field.name.clone()).collect();
    let mut uses = hashbrown::HashMap::<String, usize>::new();
    let mut repeated = Vec::new();
    for field in fields {
        let count = uses.entry(field.name.clone()).or_default();
        if *count == 1 {
            repeated.push(field.name.clone());
        }
        if *count > 0 {
            while original.contains(&format!("{}.{count}", field.name)) {
                *count += 1;
            }
            field.name = format!("{}.{count}", field.name);
        }
        *count += 1;
    }
    repeated
}

#[derive(Clone)]
pub(super) enum Raw {
    Typed(Column),
    Cells(Texts),
}

/// Some rows. Columns are decoded on demand, so that only one need be in memory.
pub(super) trait RawBatch {
    fn rows(&self) -> usize;
    fn fields(&self) -> Arc<[Field]>;
    fn column(&mut self, index: usize) -> Result<Raw>;
    fn remarks(&self) -> Remarks {
        Remarks::default()
    }
    /// The part of a folder that the rows come from.
    fn part(&self) -> Option<&str> {
        None
    }
}

/// Decodes a batch. Given a number, that many rows will do: it is for a sample.
type Load<'a> = Box<dyn FnOnce(Option<usize>) -> Scan<Box<dyn RawBatch + 'a>> + Send + 'a>;

/// The cheap, sequential half of reading a batch has been done; `load` is the half that runs in parallel.
pub(super) struct Task<'a> {
    /// The share of the source that is read once this task is.
    pub done: f64,
    pub load: Load<'a>,
}

impl<'a> Task<'a> {
    pub fn new<B: RawBatch + 'a>(done: f64, load: impl FnOnce(Option<usize>) -> Scan<B> + Send + 'a) -> Self {
        Self { done, load: Box::new(|sample| Ok(Box::new(load(sample)?))) }
    }
}

pub(super) type Tasks<'a> = Box<dyn Iterator<Item = Scan<Task<'a>>> + Send + 'a>;

pub(super) trait Reader: Send + Sync {
    /// Starts again from the first row. There is always a task, even with no rows, to carry the
    /// columns; and every pass cuts the same batches.
    fn tasks(&self) -> Result<Tasks<'_>>;

    fn info(&self) -> SourceInfo;

    /// Drops whichever of its own guesses made it return [`Halt::WrongGuess`]. False if none did.
    fn revise(&mut self) -> Result<bool> {
        Ok(false)
    }

    /// What can be known without reading any rows.
    fn footer(&self) -> Option<Footer> {
        None
    }
}

/// Facts about a source as a whole.
#[derive(Debug, Clone, Default)]
pub(super) struct SourceInfo {
    /// Sources of one format can express the same types.
    pub format: Format,
    pub layout: Option<Layout>,
    /// Whether the way that dates are written is the source's own, and not ours.
    pub spells_dates: bool,
    /// Set where the format leaves no doubt.
    pub decimal_mark: Option<DecimalMark>,
    pub notes: Vec<ReadNote>,
}

/// Rows that were skipped or mended: how many of each kind, and the first one's line.
#[derive(Debug, Clone, Default)]
pub(super) struct Remarks(BTreeMap<Remark, (u64, u64)>);

impl Remarks {
    /// `line` is asked for only once for each kind, as it is costly to count.
    pub fn add(&mut self, remark: Remark, line: impl FnOnce() -> u64) {
        self.0.entry(remark).or_insert_with(|| (0, line())).0 += 1;
    }

    pub fn merge(&mut self, other: Self) {
        for (remark, (count, line)) in other.0 {
            let known = self.0.entry(remark).or_insert((0, line));
            *known = (known.0 + count, known.1.min(line));
        }
    }

    pub fn notes(&self) -> impl Iterator<Item = ReadNote> {
        self.0.iter().map(|(&remark, &(count, first_line))| ReadNote::Rows { remark, count, first_line })
    }
}

/// Folds every batch into one of several states, one to a thread. Of several faults, the one
/// that comes first in the source is reported, so errors do not depend on timing.
pub(super) fn fold_batches<S: Send>(
    reader: &dyn Reader,
    progress: &Progress,
    start: impl Fn() -> S + Sync,
    fold: impl Fn(&mut S, usize, &mut dyn RawBatch) -> Scan<()> + Sync,
) -> Scan<Vec<S>> {
    let queue = Mutex::new(reader.tasks()?.enumerate());
    let stopped = AtomicBool::new(false);
    let work = |_| {
        let mut state = None;
        while !stopped.load(Ordering::Relaxed) {
            let mut queue = lock(&queue);
            let next = queue.next();
            drop(queue);
            let Some((index, task)) = next else { break };
            let outcome = (|| {
                let task = task?;
                progress.advance(task.done)?;
                fold(state.get_or_insert_with(&start), index, &mut *(task.load)(None)?)
            })();
            if let Err(halt) = outcome {
                stopped.store(true, Ordering::Relaxed);
                return Err((index, halt));
            }
        }
        Ok(state)
    };
    let outcomes: Vec<_> = (0..rayon::current_num_threads()).into_par_iter().with_max_len(1).map(work).collect();
    let (mut states, mut halts) = (Vec::new(), Vec::new());
    for outcome in outcomes {
        match outcome {
            Ok(state) => states.extend(state),
            Err(halt) => halts.push(halt),
        }
    }
    halts.into_iter().min_by_key(|(index, _)| *index).map_or(Ok(states), |(_, halt)| Err(halt))
}
