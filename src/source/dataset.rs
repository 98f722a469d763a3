//! A source with one type for each column.
//!
//! A type must fit every value, yet reading all of them first would double the work. So the types are guessed from a
//! sample, and each pass checks the guess as it decodes. A value that contradicts it stops the pass. Then every row is
//! surveyed, and the pass starts again. No result rests on a guess.

use std::sync::Mutex;

use hashbrown::HashMap;

use super::database::{ClusterTable, download};
use super::narrow::Narrowed;
use super::options::ReadOptions;
use super::reader::{Field, Halt, Raw, RawBatch, Reader, Remarks, SAMPLE_ROWS, Scan, fold_batches};
use super::typing::{self, ColumnPlan, NullWords, Survey, TypePlan, Variant};
use crate::error::Result;
use crate::model::value::Column;
use crate::model::{Edition, Footer, Format, Layout, Margins, PartialColumn, Precedent, ReadNote, SetAside, View};
use crate::progress::{Progress, lock};
use crate::text::quoted;

pub(crate) struct Dataset {
    name: String,
    reader: Box<dyn Reader>,
    options: ReadOptions,
    /// Set for as long as its rows are to stay in the cluster that holds them. A pass would download them all.
    cluster: Option<ClusterTable>,
    /// `None` until the first pass.
    plan: Option<TypePlan>,
    /// Each planned column's place, with the vacant ones counted after the rest.
    by_name: HashMap<String, usize>,
    /// Whether the plan comes from every row, and not from a sample.
    surveyed: bool,
    /// Of the latest scan.
    remarks: Mutex<Remarks>,
}

impl Dataset {
    pub(super) fn new(name: String, reader: Box<dyn Reader>, options: &ReadOptions) -> Self {
        Self {
            name,
            reader: Narrowed::around(reader, options),
            options: options.clone(),
            cluster: None,
            plan: None,
            by_name: HashMap::new(),
            surveyed: false,
            remarks: Mutex::default(),
        }
    }

    pub(super) fn held_by(self, cluster: Option<ClusterTable>) -> Self {
        Self { cluster: cluster.filter(|_| !self.options.download), ..self }
    }

    pub fn in_cluster(&self) -> Option<&ClusterTable> {
        self.cluster.as_ref()
    }

    /// Has its rows read on this machine, as any other source's are.
    pub fn leave_cluster(&mut self) {
        self.cluster = None;
    }

    /// At most so many rows of `table`, which is this dataset's or a part of that. With none, it only has the types.
    pub fn first_rows(&self, table: &ClusterTable, most: u64) -> Result<Self> {
        let options = ReadOptions { scope: Default::default(), ..self.options.clone() };
        let mut first = Self::new(self.name.clone(), download(table, Some(most), &options)?, &options);
        first.settle(|_| Ok(()))?;
        Ok(first)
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

    /// What can be known without reading any rows.
    pub fn footer(&self) -> Result<Option<Footer>> {
        Ok(self.reader.footer())
    }

    /// Empty until the first pass.
    pub fn columns(&self) -> &[ColumnPlan] {
        match &self.plan {
            Some(plan) => &plan.columns,
            None => &[],
        }
    }

    /// The names of the columns that are not wanted. Complete after a pass.
    pub fn left_out(&self) -> Vec<String> {
        match &self.cluster {
            Some(table) => table.left_out.clone(),
            None => self.reader.info().left_out,
        }
    }

    /// By name, for a table format that knows its columns by more than their names.
    pub fn column_ids(&self) -> HashMap<String, String> {
        self.reader.info().column_ids
    }

    /// By name, where each column is in its worksheet, from 0. Empty for any other source.
    pub fn sheet_columns(&self) -> HashMap<String, u32> {
        self.reader.info().sheet_columns
    }

    /// The columns that some parts of a folder lack. Complete after a pass.
    pub fn partial_columns(&self) -> &[PartialColumn] {
        match &self.plan {
            Some(plan) => &plan.partial,
            None => &[],
        }
    }

    pub fn variant(&self, view: View) -> &Variant {
        let column = &self.columns()[view.column];
        match &column.untyped {
            Some(untyped) if view.untyped => untyped,
            _ => &column.primary,
        }
    }

    pub fn layout(&self) -> Option<Layout> {
        self.plan.as_ref()?.layout.clone()
    }

    /// What was assumed or skipped. Complete after a pass.
    pub fn notes(&self) -> Vec<ReadNote> {
        let mut notes = self.reader.info().notes;
        notes.extend(lock(&self.remarks).notes());
        if let Some(plan) = &self.plan {
            notes.extend_from_slice(&plan.notes);
        }
        notes
    }

    /// Complete after a pass.
    pub fn set_aside(&self) -> Vec<SetAside> {
        let mut list = lock(&self.remarks).set_aside.clone();
        for aside in self.reader.info().set_aside {
            aside.add_to(&mut list);
        }
        // The profile that it is compared with kept no record of them.
        if self.edition() == Edition::FIRST {
            return list.into_iter().map(|aside| SetAside::unread(aside.kind)).collect();
        }
        list
    }

    pub fn edition(&self) -> Edition {
        self.options.edition
    }

    /// Complete after a pass.
    pub fn margins(&self) -> Margins {
        self.reader.margins()
    }

    /// Tries what was decided for the other version, and says whether the rows must be read again.
    pub fn follow(&mut self, precedent: &Precedent) -> Result<bool> {
        let has_changed = self.reader.follow(precedent).map_err(|error| error.of(&self.name))?;
        if has_changed {
            self.plan = None;
        }
        Ok(has_changed)
    }

    /// Has the next pass plan anew, with changed options.
    pub fn reconsider(&mut self, change: impl FnOnce(&mut ReadOptions)) {
        change(&mut self.options);
        self.reader.reconsider(&self.options);
        self.plan = None;
    }

    /// Guesses the types from the first rows, as the first pass would. That pass reports whatever is wrong with them.
    pub fn guess_types(&mut self) {
        if self.plan.is_none() {
            let _ = self.plan_from_sample();
        }
    }

    /// Runs `pass`, which scans the dataset, again as often as it finds a guess to be wrong.
    /// Afterwards the plan is proven, and [`Self::scan`] may be called directly.
    pub fn settle<T>(&mut self, pass: impl Fn(&Self) -> Scan<T>) -> Result<T> {
        self.settle_unnamed(pass).map_err(|error| error.of(&self.name))
    }

    fn settle_unnamed<T>(&mut self, pass: impl Fn(&Self) -> Scan<T>) -> Result<T> {
        let mut needs_survey = false;
        loop {
            match self.attempt(needs_survey, &pass) {
                Ok(result) => return Ok(result),
                Err(Halt::Failed(error)) => return Err(error),
                Err(Halt::WrongGuess) => {}
            }
            if self.reader.revise()? {
                // The reader's own guess was wrong, such as the encoding, so even the sample was misread.
                self.plan = None;
                needs_survey = false;
            } else if self.surveyed || needs_survey {
                return Err(Halt::WrongGuess.into_error());
            } else {
                needs_survey = true;
            }
        }
    }

    fn attempt<T>(&mut self, needs_survey: bool, pass: impl Fn(&Self) -> Scan<T>) -> Scan<T> {
        if self.plan.is_none() && !needs_survey {
            self.plan_from_sample()?;
        }
        if needs_survey || self.plan.as_ref().is_some_and(|plan| plan.unsettled) {
            self.plan_from_survey()?;
        }
        pass(self)
    }

    fn plan_from_sample(&mut self) -> Scan<()> {
        let mut survey = Survey::default();
        let mut tasks = self.reader.tasks()?;
        let mut complete = true;
        if let Some(task) = tasks.next() {
            let mut batch = (task?.load)(Some(SAMPLE_ROWS))?;
            survey.observe(0, &mut *batch, self.null_words(), self.options.undresses_numbers())?;
            complete = batch.rows() != SAMPLE_ROWS && tasks.next().is_none();
        }
        drop(tasks);
        self.adopt(survey, complete);
        Ok(())
    }

    fn plan_from_survey(&mut self) -> Scan<()> {
        self.progress().begin("Typing", &self.name);
        let words = self.null_words();
        let surveys = fold_batches(&*self.reader, &self.options, Survey::default, |survey, index, batch| {
            Ok(survey.observe(index, batch, words, self.options.undresses_numbers())?)
        })?;
        let survey = surveys.into_iter().try_fold(Survey::default(), Survey::merge)?;
        self.adopt(survey, true);
        Ok(())
    }

    /// `complete` says that the survey saw every row.
    fn adopt(&mut self, survey: Survey, complete: bool) {
        let plan = typing::plan(survey, complete, &self.reader.info(), &self.options);
        self.by_name.clear();
        for (index, column) in plan.columns.iter().chain(&plan.vacant).enumerate() {
            self.by_name.insert(column.name.clone(), index);
        }
        self.plan = Some(plan);
        self.surveyed = complete;
    }

    /// The words that would mean null if it were untyped text, where the user has named them.
    pub fn chosen_null_words(&self) -> Option<&[String]> {
        self.options.null_values.as_deref()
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
        let states = fold_batches(&*self.reader, &self.options, start, |state, index, raw| {
            lock(&remarks).merge(raw.remarks());
            let positions = self.locate_columns(plan, raw)?;
            fold(state, &mut Batch { dataset: self, index, raw, positions, kept: None })
        });
        *lock(&self.remarks) = std::mem::take(&mut lock(&remarks));
        states.map_err(|halt| halt.map(|error| error.of(&self.name)))
    }

    /// Where each planned column is in a batch, provided that the plan foresaw all that it holds.
    fn locate_columns(&self, plan: &TypePlan, raw: &mut dyn RawBatch) -> Scan<Vec<Option<usize>>> {
        let mut positions = vec![None; plan.columns.len()];
        for (position, field) in raw.fields().iter().enumerate() {
            let index = *self.by_name.get(&field.name).ok_or(Halt::WrongGuess)?;
            if let Some(column) = plan.columns.get(index) {
                if !self.foresaw(column, field) {
                    return Err(Halt::WrongGuess);
                }
                positions[index] = Some(position);
            } else {
                let vacant = &plan.vacant[index - plan.columns.len()];
                self.check_is_vacant(raw.column(position)?, vacant)?;
            }
        }
        // That a part lacks a column deserves a note, and only a survey gives one.
        if !self.surveyed && raw.part().is_some() && positions.contains(&None) {
            return Err(Halt::WrongGuess);
        }
        Ok(positions)
    }

    /// Whether a column's plan covers what a batch states of it.
    fn foresaw(&self, column: &ColumnPlan, field: &Field) -> bool {
        let is_wide_enough = column.stated.reconcile(&field.stated).as_ref() == Some(&column.stated);
        let is_lenient_enough = column.required <= field.required;
        // That parts differ in a type deserves a note, and only a survey gives one.
        let is_noted = self.surveyed || column.stated.describe() == field.stated.describe();
        let has_every_field = self.surveyed || column.items == field.items;
        is_wide_enough && is_lenient_enough && is_noted && has_every_field
    }

    /// Decoding stops at any value, as the column is planned to have none.
    fn check_is_vacant(&self, cells: Raw, vacant: &ColumnPlan) -> Scan<()> {
        let decoded = typing::decode(cells, &vacant.primary, self.null_words())?;
        if decoded.spelled_nulls > 0 && !self.surveyed {
            return Err(Halt::WrongGuess);
        }
        Ok(())
    }
}

/// Some rows of a dataset. A column is decoded when it is asked for, so that only one need be in memory.
pub(crate) struct Batch<'a> {
    dataset: &'a Dataset,
    index: usize,
    raw: &'a mut dyn RawBatch,
    /// Where each planned column is in `raw`. A part of a folder may lack some.
    positions: Vec<Option<usize>>,
    kept: Option<KeptColumn>,
}

/// The column that was read last, kept for its second view.
struct KeptColumn {
    position: usize,
    raw: Raw,
}

impl Batch<'_> {
    /// Its place among the batches, the same in every pass.
    pub fn index(&self) -> usize {
        self.index
    }

    pub fn rows(&self) -> usize {
        self.raw.rows()
    }

    /// The number of a row in its worksheet, from 1.
    pub fn sheet_row(&self, row: usize) -> Option<u64> {
        self.raw.sheet_row(row)
    }

    pub fn read(&mut self, view: View) -> Scan<Column> {
        self.read_as(view.column, self.dataset.variant(view))
    }

    pub fn read_as(&mut self, column: usize, variant: &Variant) -> Scan<Column> {
        let Some(position) = self.positions[column] else { return Ok(Column::null(self.rows())) };
        let plan = &self.dataset.columns()[column];
        self.decode(position, plan, variant).map_err(|halt| self.place(halt, column))
    }

    /// As [`Self::read`], but a column that most rows lack comes as only its cells, with their rows in rising order.
    pub fn read_filled(&mut self, view: View) -> Scan<(Column, Option<Vec<usize>>)> {
        let Some(position) = self.positions[view.column] else { return Ok((Column::null(0), Some(Vec::new()))) };
        let Some(sparse) = self.raw.sparse_column(position) else { return Ok((self.read(view)?, None)) };
        match typing::decode(Raw::Cells(sparse.texts), self.dataset.variant(view), self.dataset.null_words()) {
            Ok(cells) => Ok((cells, Some(sparse.rows))),
            Err(halt) => Err(self.place(halt, view.column)),
        }
    }

    /// Only these rows, which are in rising order. The others are not parsed.
    pub fn read_rows(&mut self, view: View, rows: &[usize]) -> Scan<Column> {
        let Some(position) = self.positions[view.column] else { return Ok(Column::null(rows.len())) };
        let dataset = self.dataset;
        let mut decode =
            || typing::decode(self.raw.column(position)?.take(rows), dataset.variant(view), dataset.null_words());
        decode().map_err(|halt| self.place(halt, view.column))
    }

    fn place(&self, halt: Halt, column: usize) -> Halt {
        halt.map(|error| error.at(format_args!("column {}", quoted(&self.dataset.columns()[column].name))))
    }

    fn decode(&mut self, position: usize, plan: &ColumnPlan, variant: &Variant) -> Scan<Column> {
        if let Some(sparse) = self.raw.sparse_column(position) {
            let cells = typing::decode(Raw::Cells(sparse.texts), variant, self.dataset.null_words())?;
            return Ok(cells.spread(&sparse.rows, self.rows()));
        }
        let raw = match self.kept.take() {
            Some(kept) if kept.position == position => kept.raw,
            _ => self.raw.column(position)?,
        };
        if plan.untyped.is_some() {
            self.kept = Some(KeptColumn { position, raw: raw.clone() });
        }
        typing::decode(raw, variant, self.dataset.null_words())
    }
}
