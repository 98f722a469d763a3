//! A source as if it held only the rows and columns that are wanted.
//!
//! It stands between a reader and the typing, so the rows that are left out have no say in any column's type.

mod judge;
mod kept;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use indexmap::IndexSet;

use self::judge::{Evidence, Judge};
use self::kept::{KeptBatch, KeptRows};
use super::options::ReadOptions;
use super::reader::{Halt, RawBatch, Reader, Scan, SourceInfo, Task, Tasks};
use crate::error::Result;
use crate::model::{Footer, Margins, Precedent};
use crate::progress::lock;

pub(super) struct Narrowed {
    whole: Box<dyn Reader>,
    options: ReadOptions,
    /// Made at the first pass, if there is a filter.
    judge: Mutex<Option<Arc<Judge>>>,
    /// What the next judge learns the types of its columns from.
    evidence: Evidence,
    /// A row has contradicted the judge's types.
    is_contradicted: AtomicBool,
    left_out: Mutex<IndexSet<String>>,
}

impl Narrowed {
    /// Gives the reader itself back where everything is wanted.
    pub fn around(whole: Box<dyn Reader>, options: &ReadOptions) -> Box<dyn Reader> {
        if !options.scope.is_narrow() {
            return whole;
        }
        Box::new(Self {
            whole,
            options: options.clone(),
            judge: Mutex::default(),
            evidence: Evidence::Sample,
            is_contradicted: AtomicBool::new(false),
            left_out: Mutex::default(),
        })
    }

    fn judge(&self) -> Scan<Option<Arc<Judge>>> {
        let Some(filter) = &self.options.scope.filter else { return Ok(None) };
        // Not held meanwhile: a survey runs on every thread.
        let known = lock(&self.judge).clone();
        let judge = match known {
            Some(judge) => judge,
            None => Arc::new(Judge::new(filter, &*self.whole, &self.options, self.evidence)?),
        };
        *lock(&self.judge) = Some(judge.clone());
        Ok(Some(judge))
    }

    fn narrow<'a>(&self, mut batch: Box<dyn RawBatch + 'a>, judge: Option<&Judge>) -> Scan<KeptBatch<'a>> {
        let rows = match judge.map(|judge| judge.rows_kept(&mut *batch, &self.options)) {
            None => KeptRows::All,
            Some(Ok(rows)) => rows,
            Some(Err(halt)) => {
                self.is_contradicted.fetch_or(matches!(halt, Halt::WrongGuess), Ordering::Relaxed);
                return Err(halt);
            }
        };
        let mut columns = Vec::new();
        for (position, field) in batch.fields().iter().enumerate() {
            if self.options.scope.keeps_column(&field.name) {
                columns.push(position);
            } else {
                lock(&self.left_out).insert(field.name.clone());
            }
        }
        Ok(KeptBatch::new(batch, rows, columns))
    }

    fn forget_judge(&mut self) {
        self.judge = Mutex::default();
    }
}

impl Reader for Narrowed {
    fn tasks(&self) -> Result<Tasks<'_>> {
        let judge = match self.judge() {
            Ok(judge) => judge,
            Err(halt) => return Ok(Box::new(std::iter::once(Err(halt)))),
        };
        Ok(Box::new(self.whole.tasks()?.map(move |task| {
            let Task { done, load } = task?;
            let judge = judge.clone();
            Ok(Task::new(done, move |sample| {
                // A sample that a filter has thinned would pass for a whole batch.
                let sample = sample.filter(|_| judge.is_none());
                self.narrow(load(sample)?, judge.as_deref())
            }))
        })))
    }

    fn info(&self) -> SourceInfo {
        let mut info = self.whole.info();
        info.left_out.extend(lock(&self.left_out).iter().cloned());
        if let Some(judge) = &*lock(&self.judge) {
            info.date_order = judge.date_order();
        }
        info
    }

    fn revise(&mut self) -> Result<bool> {
        let was_contradicted = self.is_contradicted.swap(false, Ordering::Relaxed);
        if self.whole.revise()? {
            self.forget_judge();
            return Ok(true);
        }
        if was_contradicted && self.evidence == Evidence::Sample {
            self.evidence = Evidence::EveryRow;
            self.forget_judge();
            return Ok(true);
        }
        Ok(false)
    }

    fn margins(&self) -> Margins {
        self.whole.margins()
    }

    fn follow(&mut self, precedent: &Precedent) -> Result<bool> {
        let has_changed = self.whole.follow(precedent)?;
        if has_changed {
            self.forget_judge();
        }
        Ok(has_changed)
    }

    fn reconsider(&mut self, options: &ReadOptions) {
        self.options = options.clone();
        self.forget_judge();
    }

    /// A file's footer counts every row, so it cannot answer for a filter.
    fn footer(&self) -> Option<Footer> {
        let mut footer = self.whole.footer()?;
        if self.options.scope.filter.is_some() && !footer.is_filtered {
            return None;
        }
        let is_kept = |name: &str| self.options.scope.keeps_column(name);
        let (kept, left_out): (Vec<_>, Vec<_>) = footer.columns.into_iter().partition(|column| is_kept(&column.name));
        lock(&self.left_out).extend(left_out.into_iter().map(|column| column.name));
        footer.columns = kept;
        footer.partial_columns.retain(|column| is_kept(&column.name));
        Some(footer)
    }
}
