//! A source with one type for each column.

use std::sync::Mutex;

use hashbrown::HashMap;

use super::reader::{Halt, Raw, RawBatch, Reader, Remarks, Scan, fold_batches};
use super::typing::{ColumnPlan, NullWords, Survey, TypePlan, Variant};
use super::{ReadOptions, typing};
use crate::error::{Error, Result, contain_panic};
use crate::model::value::Column;
use crate::model::{Footer, Layout};
use crate::model::{Format, ReadNote, View};
use crate::progress::{Progress, lock};
use crate::text::quoted;

const SAMPLE_ROWS: usize = 4096;

pub(crate) struct Dataset {
    name: String,
    reader: Box<dyn Reader>,
    options: ReadOptions,
    /// `None` until the first pass.
    plan: Option<TypePlan>,
    by_name: HashMap<String, usize>,
    surveyed: bool,
    remarks: Mutex<Remarks>,
}

impl Dataset {
    pub(super) fn new(name: String, reader: Box<dyn Reader>, options: &ReadOptions) -> Self {
        Self {
            name,
            reader,
            options: options.clone(),
            plan: None,
            by_name: HashMap::new(),
            surveyed: false,
            remarks: Mutex::default(),
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn progress(&self) -> &Progress {
        &self.options.progress
    }

    pub fn format(&self) -> Format {
        self.reader.info().format
    }

    pub fn footer(&self) -> Result<Option<Footer>> {
        contain_panic(|| Ok(self.reader.footer())).map_err(|error: Error| error.of(&self.name))
    }

    pub fn columns(&self) -> &[ColumnPlan] {
        self.plan.as_ref().map_or(&[], |plan| &plan.columns)
    }

    pub fn variant(&self, view: View) -> &Variant {
        let column = &self.columns()[view.column];
        column.untyped.as_ref().filter(|_| view.untyped).unwrap_or(&column.primary)
    }

    pub fn layout(&self) -> Option<Layout> {
        self.plan.as_ref()?.layout.clone()
    }

    /// What was assumed or skipped. Complete after a pass.
    pub fn notes(&self) -> Vec<ReadNote> {
        let mut notes = self.reader.info().notes;
        notes.extend(lock(&self.remarks).notes());
        notes.extend(self.plan.iter().flat_map(|plan| plan.notes.iter().cloned()));
        notes
    }

    /// Has the next pass plan anew, with changed options.
    pub fn reconsider(&mut self, change: impl FnOnce(&mut ReadOptions)) {
        change(&mut self.options);
        self.plan = None;
    }

    /// Runs `pass`, which scans the table, again as often as it finds a guess to be wrong.
    /// Afterwards the plan is proven, and [`Self::scan`] may be called directly.
    pub fn settle<T>(&mut self, pass: impl Fn(&Self) -> Scan<T>) -> Result<T> {
        self.settle_unnamed(pass).map_err(|error| error.of(&self.name))
    }

    fn settle_unnamed<T>(&mut self, pass: impl Fn(&Self) -> Scan<T>) -> Result<T> {
        let mut needs_survey = false;
        loop {
            let attempt = contain_panic(|| {
                if self.plan.is_none() && !needs_survey {
                    self.plan_from_sample()?;
                }
                if needs_survey || self.plan.as_ref().is_some_and(|plan| plan.unsettled) {
                    self.plan_from_survey()?;
                }
                pass(self)
            });
            match attempt {
                Err(Halt::WrongGuess) if self.reader.revise()? => (self.plan, needs_survey) = (None, false),
                Err(Halt::WrongGuess) if !self.surveyed && !needs_survey => needs_survey = true,
                outcome => return outcome.map_err(Halt::into_error),
            }
        }
    }

    fn plan_from_sample(&mut self) -> Scan<()> {
        let mut survey = Survey::default();
        let mut tasks = self.reader.tasks()?;
        let mut complete = true;
        if let Some(task) = tasks.next() {
            let mut batch = (task?.load)(Some(SAMPLE_ROWS))?;
            survey.observe(0, &mut *batch, self.null_words())?;
            complete = batch.rows() != SAMPLE_ROWS && tasks.next().is_none();
        }
        drop(tasks);
        self.adopt(survey, complete);
        Ok(())
    }

    fn plan_from_survey(&mut self) -> Scan<()> {
        self.progress().begin("Typing", &self.name);
        let words = self.null_words();
        let surveys = fold_batches(&*self.reader, self.progress(), Survey::default, |survey, index, batch| {
            Ok(survey.observe(index, batch, words)?)
        })?;
        self.adopt(surveys.into_iter().try_fold(Survey::default(), Survey::merge)?, true);
        Ok(())
    }

    fn adopt(&mut self, survey: Survey, complete: bool) {
        let plan = typing::plan(survey, complete, &self.reader.info(), &self.options);
        self.by_name = plan.columns.iter().chain(&plan.vacant).map(|column| column.name.clone()).zip(0..).collect();
        (self.plan, self.surveyed) = (Some(plan), complete);
    }

    fn null_words(&self) -> NullWords<'_> {
        NullWords(self.options.null_values.as_deref())
    }

    /// Folds every batch into one of several states, one to a thread.
    pub fn scan<S: Send>(
        &self,
        start: impl Fn() -> S + Sync,
        fold: impl Fn(&mut S, &mut Batch<'_>) -> Scan<()> + Sync,
    ) -> Scan<Vec<S>> {
        let plan = self.plan.as_ref().ok_or(Halt::WrongGuess)?;
        let remarks = Mutex::new(Remarks::default());
        let states = fold_batches(&*self.reader, self.progress(), start, |state, index, raw| {
            lock(&remarks).merge(raw.remarks());
            let positions = self.locate_columns(plan, raw)?;
            fold(state, &mut Batch { table: self, index, raw, positions, last: None })
        });
        *lock(&self.remarks) = std::mem::take(&mut lock(&remarks));
        states.map_err(|halt| halt.map(|error| error.of(&self.name)))
    }

    /// Where each planned column is in a batch, provided that the plan foresaw all that it holds.
    fn locate_columns(&self, plan: &TypePlan, raw: &mut dyn RawBatch) -> Scan<Vec<Option<usize>>> {
        let mut positions = vec![None; plan.columns.len()];
        for (position, field) in raw.fields().iter().enumerate() {
            let index = *self.by_name.get(&field.name).ok_or(Halt::WrongGuess)?;
            let Some(column) = plan.columns.get(index) else {
                let vacant = &plan.vacant[index - plan.columns.len()];
                if typing::decode(raw.column(position)?, &vacant.primary, self.null_words())?.spelled_nulls > 0
                    && !self.surveyed
                {
                    return Err(Halt::WrongGuess);
                }
                continue;
            };
            let foreseen = column.stated.reconcile(&field.stated).as_ref() == Some(&column.stated)
                && column.required <= field.required;
            if !foreseen || (!self.surveyed && column.stated.describe() != field.stated.describe()) {
                return Err(Halt::WrongGuess);
            }
            positions[index] = Some(position);
        }
        if !self.surveyed && raw.part().is_some() && positions.contains(&None) {
            return Err(Halt::WrongGuess);
        }
        Ok(positions)
    }
}

pub(crate) struct Batch<'a> {
    table: &'a Dataset,
    index: usize,
    raw: &'a mut dyn RawBatch,
    positions: Vec<Option<usize>>,
    /// Kept for the second view of a column.
    last: Option<(usize, Raw)>,
}

impl Batch<'_> {
    /// Its place among the batches, the same in every pass.
    pub fn index(&self) -> usize {
        self.index
    }

    pub fn rows(&self) -> usize {
        self.raw.rows()
    }

    pub fn read(&mut self, view: View) -> Scan<Column> {
        self.read_as(view.column, self.table.variant(view))
    }

    pub fn read_as(&mut self, column: usize, variant: &Variant) -> Scan<Column> {
        let Some(position) = self.positions[column] else { return Ok(Column::null(self.rows())) };
        let plan = &self.table.columns()[column];
        let raw = match self.last.take() {
            Some((last, raw)) if last == position => Ok(raw),
            _ => self.raw.column(position),
        };
        let decoded = raw.map_err(Halt::from).and_then(|raw| {
            self.last = plan.untyped.is_some().then(|| (position, raw.clone()));
            typing::decode(raw, variant, self.table.null_words())
        });
        decoded.map_err(|halt| halt.map(|error| error.at(format_args!("column {}", quoted(&plan.name)))))
    }
}
