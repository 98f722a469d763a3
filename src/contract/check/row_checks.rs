//! Every check of a contract as it is put to batches of rows, and the tally of those that offend.

use std::collections::BTreeMap;

use super::answers::{Checked, freshness};
use super::binding::{Bindings, Found};
use super::keys::BadKeys;
use super::offenders::{Offender, Offenders, Position};
use super::test::Test;
use super::{CheckOptions, keys};
use crate::contract::checklist::Check;
use crate::contract::data_type::Fit;
use crate::contract::{Contract, Guarantee};
use crate::error::{Error, Result};
use crate::execution::engine::{Backend, Sorter};
use crate::execution::rows::{Key, Value};
use crate::model::value::{Cell, Column, Family, LogicalType};
use crate::source::{Batch, Dataset, Scan, Variant};
use crate::text::{quoted, suggestion};

pub(super) struct RowChecks<'a> {
    pub bindings: Bindings<'a>,
    /// The columns that are read, by their place in the source: each bound one, then the rest of `naming`.
    pub read: Vec<(usize, Variant)>,
    /// The columns that name an offending row, with their places in `read`.
    naming: Vec<(&'a str, usize)>,
    pub tests: Vec<Test<'a>>,
    not_run: Vec<Check>,
    options: &'a CheckOptions,
}

/// Holds the hashes of one test's keys. A test that is not on keys has none.
pub(super) type KeySorter<'a> = Option<Box<dyn Sorter<u128> + 'a>>;

/// What one thread saw.
pub(super) struct Tally {
    pub batches: BTreeMap<usize, u64>,
    /// By binding.
    pub misfits: Vec<Offenders>,
    /// By test.
    pub offenders: Vec<Offenders>,
    /// By test: the latest time that a freshness check saw.
    pub newest: Vec<Option<i128>>,
}

/// Whether `NA` is one of the column's accepted values, and so is no null there.
fn accepts_na(contract: &Contract, column: &str) -> bool {
    contract.clauses.iter().any(|clause| match &clause.guarantee {
        Guarantee::Among(values) => clause.columns == [column] && values.iter().any(|value| value == "NA"),
        _ => false,
    })
}

pub(super) fn cells_in<'c>(columns: &'c [Column], row: usize) -> impl Fn(usize) -> Cell<'c> {
    move |place| columns[place].cell(row)
}

/// `--key` must name columns of the table, once all of those are known.
pub(super) fn check_key_option(table: &Dataset, options: &CheckOptions) -> Result<()> {
    let names: Vec<_> = table.columns().iter().map(|column| column.name.as_str()).collect();
    let Some(unknown) = options.key.iter().find(|name| !names.contains(&name.as_str())) else { return Ok(()) };
    let cause = format!("{} has no column {}", table.name(), quoted(unknown));
    Err(Error::usage(cause).of("--key").advise(suggestion(unknown, &names)))
}

impl Test<'_> {
    fn is_on_keys(&self) -> bool {
        matches!(self.clause.guarantee, Guarantee::PrimaryKey | Guarantee::Unique | Guarantee::References { .. })
    }
}

impl<'a> RowChecks<'a> {
    pub fn new(contract: &'a Contract, table: &Dataset, options: &'a CheckOptions) -> Self {
        let found = table.columns().iter().map(|column| Found {
            name: &column.name,
            logical: &column.primary.logical,
            typing: column.primary.typing,
            required: column.required,
            is_spelled: column.primary.spelling.is_some(),
        });
        let bindings = Bindings::new(contract, &found.collect::<Vec<_>>(), table.partial_columns(), table.format());
        let mut read = Vec::new();
        for binding in &bindings.bound {
            let variant = &table.columns()[binding.column].primary;
            // Text is checked as it is written: 1.50 is not 1.5.
            let is_text = binding.field.family() == Some(Family::Text) && binding.fit != Fit::Differs;
            if is_text || binding.is_formatted {
                read.push((binding.column, variant.as_written(accepts_na(contract, &binding.field.name))));
            } else {
                read.push((binding.column, variant.clone()));
            }
        }
        let mut naming = Vec::new();
        for name in if options.key.is_empty() { contract.primary_key() } else { &options.key } {
            if let Some(place) = bindings.place(name) {
                naming.push((name.as_str(), place));
            } else if let Some(place) = table.columns().iter().position(|column| column.name == *name) {
                naming.push((name.as_str(), read.len()));
                read.push((place, table.columns()[place].primary.clone()));
            }
        }
        let mut tests = Vec::new();
        let mut not_run = Vec::new();
        for clause in contract.clauses_on_rows() {
            match bindings.resolve(clause) {
                Ok(columns) => tests.push(Test::new(clause, columns, &bindings)),
                Err(check) => not_run.push(*check),
            }
        }
        Self { bindings, read, naming, tests, not_run, options }
    }

    pub fn sorters<'b>(&self, backend: &'b dyn Backend) -> Vec<KeySorter<'b>> {
        self.tests.iter().map(|test| if test.is_on_keys() { Some(backend.hashes()) } else { None }).collect()
    }

    pub fn conclude(self, tally: Tally, bad_keys: &[BadKeys]) -> Checked {
        let rows = tally.rows();
        let mut checks = self.bindings.checks;
        for (binding, misfits) in self.bindings.bound.iter().zip(tally.misfits) {
            if let Some(check) = binding.type_check(Some(misfits.count), misfits.examples(&tally.batches)) {
                checks.push(check);
            }
        }
        for (index, offenders) in tally.offenders.into_iter().enumerate() {
            let clause = self.tests[index].clause;
            checks.push(match &clause.guarantee {
                Guarantee::Fresh { seconds } => freshness(clause, *seconds, tally.newest[index], self.options.now),
                Guarantee::RowCount => Check::counted(clause, rows, rows, Vec::new()),
                _ if let BadKeys::Unknown(reason) = &bad_keys[index] => Check::not_run(clause, reason),
                _ => Check::counted(clause, offenders.count, rows, offenders.examples(&tally.batches)),
            });
        }
        checks.extend(self.not_run);
        Checked { checks, rows, notes: self.bindings.notes, offending_rows: None }
    }

    pub fn tally(&self) -> Tally {
        let none = Offenders::new(self.options.most_examples);
        Tally {
            batches: BTreeMap::new(),
            misfits: vec![none.clone(); self.bindings.bound.len()],
            offenders: vec![none; self.tests.len()],
            newest: vec![None; self.tests.len()],
        }
    }

    fn read(&self, batch: &mut Batch<'_>) -> Scan<Vec<Column>> {
        self.read.iter().map(|(place, variant)| batch.read_as(*place, variant)).collect()
    }

    /// The places in `read` of the columns that name a row.
    pub fn naming_places(&self) -> Vec<usize> {
        self.naming.iter().map(|(_, place)| *place).collect()
    }

    /// A row, with its values in the columns at `places`. `cell` gives its value in each place of `read`.
    pub fn offender<'c>(&self, cell: &impl Fn(usize) -> Cell<'c>, places: &[usize], position: Position) -> Offender {
        let mut key = Key::new();
        for &(name, place) in &self.naming {
            key.insert(name.into(), Value::of(cell(place), &self.read[place].1.logical));
        }
        Offender { position, value: self.spell(cell, places), key: if key.is_empty() { None } else { Some(key) } }
    }

    /// For a test that each row meets or breaks by itself.
    pub fn breaks<'c>(&self, test: &Test<'_>, cell: &impl Fn(usize) -> Cell<'c>, buffer: &mut Vec<u8>) -> bool {
        let bound = &self.bindings.bound;
        let other = |name: &str| match self.bindings.place(name) {
            Some(place) => (bound[place].value(cell(place)), &bound[place].data_type.logical),
            None => (Cell::Null, &LogicalType::Null),
        };
        let first = test.columns[0];
        test.is_broken_by(&bound[first], cell(first), other, self.options.now.as_nanosecond(), buffer)
    }

    /// A row's values in some columns. `None` if all are null.
    fn spell<'c>(&self, cell: &impl Fn(usize) -> Cell<'c>, places: &[usize]) -> Option<String> {
        let values: Vec<_> = places.iter().map(|place| cell(*place).spell(&self.read[*place].1.logical)).collect();
        if values.iter().all(Option::is_none) {
            return None;
        }
        let words: Vec<_> = values.iter().map(|value| value.as_deref().unwrap_or("null")).collect();
        Some(words.join(", "))
    }

    /// The check and the clause that an export names, if the type of the binding in `place` did not hold.
    pub fn broken_type(&self, place: usize, tally: &Tally) -> Option<(&'static str, String)> {
        let binding = &self.bindings.bound[place];
        (tally.misfits[place].count > 0).then(|| ("type", format!("{}: {}", binding.field.name, binding.data_type)))
    }

    /// The same for the test in `place`.
    pub fn broken_test(&self, place: usize, tally: &Tally) -> Option<(&'static str, String)> {
        let (clause, bad_rows) = (self.tests[place].clause, tally.offenders[place].count);
        let is_broken = bad_rows > 0 && !clause.tolerates(bad_rows, tally.rows());
        is_broken.then(|| (clause.check(), format!("{}: {clause}", clause.columns.join(", "))))
    }

    /// `None` for a key with a null, which as in SQL equals no other.
    pub fn key(&self, columns: &[Column], test: &Test<'_>, row: usize, buffer: &mut Vec<u8>) -> Option<u128> {
        let cells = test.columns.iter().map(|place| self.bindings.bound[*place].value(columns[*place].cell(row)));
        let mut has_null = false;
        let hash = keys::hash(cells.inspect(|cell| has_null |= *cell == Cell::Null), buffer);
        if has_null { None } else { Some(hash) }
    }

    pub fn add(&self, tally: &mut Tally, batch: &mut Batch<'_>, sorters: &[KeySorter<'_>]) -> Scan<()> {
        let columns = self.read(batch)?;
        let index = batch.index();
        let rows = batch.rows();
        let bound = &self.bindings.bound;
        let mut buffer = Vec::new();
        tally.batches.insert(index, rows as u64);
        for (place, binding) in bound.iter().enumerate() {
            if !matches!(binding.fit, Fit::ByValue | Fit::Differs) {
                continue;
            }
            columns[place].for_each_valid(|row| {
                if !binding.admits(columns[place].cell(row)) {
                    tally.misfits[place]
                        .add((index, row), || self.offender(&cells_in(&columns, row), &[place], (index, row)));
                }
            });
        }
        for (number, test) in self.tests.iter().enumerate() {
            let Some(&first) = test.columns.first() else { continue };
            let mut offend = |row| {
                tally.offenders[number]
                    .add((index, row), || self.offender(&cells_in(&columns, row), &test.columns, (index, row)))
            };
            match (&sorters[number], &test.clause.guarantee) {
                (Some(sorter), guarantee) => {
                    let mut hashes = Vec::with_capacity(rows);
                    for row in 0..rows {
                        match self.key(&columns, test, row, &mut buffer) {
                            None if *guarantee == Guarantee::PrimaryKey => offend(row),
                            None => {}
                            Some(hash) => hashes.push(hash),
                        }
                    }
                    sorter.push(&hashes)?;
                }
                (_, Guarantee::Fresh { .. }) => columns[first].for_each_valid(|row| {
                    if let Cell::Time(time) = bound[first].value(columns[first].cell(row)) {
                        tally.newest[number] = tally.newest[number].max(Some(time));
                    }
                }),
                (_, Guarantee::NotNull) if columns[first].nulls() == 0 => {}
                _ => {
                    for row in 0..rows {
                        if self.breaks(test, &cells_in(&columns, row), &mut buffer) {
                            offend(row);
                        }
                    }
                }
            }
        }
        Ok(())
    }

    pub fn find_suspects(&self, tally: &mut Tally, batch: &mut Batch<'_>, bad_keys: &[BadKeys]) -> Scan<()> {
        let columns = self.read(batch)?;
        let mut buffer = Vec::new();
        for ((test, bad_keys), offenders) in self.tests.iter().zip(bad_keys).zip(&mut tally.offenders) {
            let Some(suspects) = bad_keys.suspects().filter(|suspects| suspects.rows > 0) else { continue };
            for row in 0..batch.rows() {
                if self.key(&columns, test, row, &mut buffer).is_some_and(|hash| suspects.contains(hash)) {
                    let position = (batch.index(), row);
                    offenders.add(position, || self.offender(&cells_in(&columns, row), &test.columns, position));
                }
            }
        }
        Ok(())
    }
}

impl Tally {
    pub fn rows(&self) -> u64 {
        self.batches.values().sum()
    }

    /// Takes the counts from `bad_keys`, and only the examples from `found`, which saw just some of the keys.
    pub fn add_suspects(&mut self, bad_keys: &[BadKeys], found: Self) {
        for (index, mut examples) in found.offenders.into_iter().enumerate() {
            if let Some(suspects) = bad_keys[index].suspects() {
                examples.count = suspects.rows;
                self.offenders[index].merge(examples);
            }
        }
    }

    pub fn merge(mut self, other: Self) -> Self {
        self.batches.extend(other.batches);
        for (own, theirs) in self.misfits.iter_mut().zip(other.misfits) {
            own.merge(theirs);
        }
        for (own, theirs) in self.offenders.iter_mut().zip(other.offenders) {
            own.merge(theirs);
        }
        for (own, theirs) in self.newest.iter_mut().zip(other.newest) {
            *own = theirs.max(*own);
        }
        self
    }
}
