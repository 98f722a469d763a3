//! Puts every check to every row in one pass. A second one runs only to show which keys offend.

use std::collections::BTreeMap;

use super::answers::{Checked, freshness};
use super::binding::{Bindings, Found};
use super::keys::Suspects;
use super::offenders::Offenders;
use super::test::Test;
use super::{CheckOptions, keys};
use crate::analysis::Subject;
use crate::contract::checklist::Check;
use crate::contract::data_type::Fit;
use crate::contract::{Contract, Guarantee};
use crate::error::Result;
use crate::execution::engine::{Backend, Sorter};
use crate::model::value::{Cell, Column, Family};
use crate::source::{Batch, Dataset, Scan, Source, Variant};
use crate::text::printable;

struct RowChecks<'a> {
    bindings: Bindings<'a>,
    /// How each bound column is read.
    variants: Vec<Variant>,
    tests: Vec<Test<'a>>,
    not_run: Vec<Check>,
    options: &'a CheckOptions,
}

/// Holds the hashes of one test's keys. A test that is not on keys has none.
type KeySorter<'a> = Option<Box<dyn Sorter<u128> + 'a>>;

/// What one thread saw.
struct Tally {
    batches: BTreeMap<usize, u64>,
    /// By binding.
    misfits: Vec<Offenders>,
    /// By test.
    offenders: Vec<Offenders>,
    /// By test: the latest time that a freshness check saw.
    newest: Vec<Option<i128>>,
}

pub(super) fn check(
    contract: &Contract,
    source: &Source,
    table: &mut Dataset,
    backend: &dyn Backend,
    options: &CheckOptions,
) -> Result<Checked> {
    let (row_checks, sorters, mut tally) = table.settle(|table| {
        table.progress().begin("Checking", table.name());
        let row_checks = RowChecks::new(contract, table, options);
        let sorters = row_checks.sorters(backend);
        let tallies = table.scan(|| row_checks.tally(), |tally, batch| row_checks.add(tally, batch, &sorters))?;
        let tally = tallies.into_iter().fold(row_checks.tally(), Tally::merge);
        Ok((row_checks, sorters, tally))
    })?;

    let mut suspects = Vec::new();
    for (test, sorter) in row_checks.tests.iter().zip(sorters) {
        suspects.push(row_checks.bad_keys(test, sorter, contract, source, table)?);
    }
    if suspects.iter().flatten().any(|suspects| suspects.rows > 0) {
        let tallies = table.settle(|table| {
            table.scan(|| row_checks.tally(), |tally, batch| row_checks.find_suspects(tally, batch, &suspects))
        })?;
        let found = tallies.into_iter().fold(row_checks.tally(), Tally::merge);
        tally.add_suspects(&suspects, found);
    }

    let mut checked = row_checks.conclude(tally, &suspects);
    checked.notes.extend(table.notes().iter().map(ToString::to_string));
    Ok(checked)
}

/// Whether `NA` is one of the column's accepted values, and so is no null there.
fn accepts_na(contract: &Contract, column: &str) -> bool {
    contract.clauses.iter().any(|clause| match &clause.guarantee {
        Guarantee::Among(values) => clause.columns == [column] && values.iter().any(|value| value == "NA"),
        _ => false,
    })
}

impl Test<'_> {
    fn is_on_keys(&self) -> bool {
        matches!(self.clause.guarantee, Guarantee::PrimaryKey | Guarantee::Unique | Guarantee::References { .. })
    }
}

impl<'a> RowChecks<'a> {
    fn new(contract: &'a Contract, table: &Dataset, options: &'a CheckOptions) -> Self {
        let found = table.columns().iter().map(|column| Found {
            name: &column.name,
            logical: &column.primary.logical,
            typing: column.primary.typing,
            required: column.required,
        });
        let bindings = Bindings::new(contract, &found.collect::<Vec<_>>(), table.partial_columns(), table.format());
        let mut variants = Vec::new();
        for binding in &bindings.bound {
            let variant = &table.columns()[binding.column].primary;
            // Text is checked as it is written: 1.50 is not 1.5.
            if binding.field.family() == Some(Family::Text) && binding.fit != Fit::Differs {
                variants.push(variant.as_written(accepts_na(contract, &binding.field.name)));
            } else {
                variants.push(variant.clone());
            }
        }
        let mut tests = Vec::new();
        let mut not_run = Vec::new();
        for clause in &contract.clauses {
            match bindings.resolve(clause) {
                Ok(columns) => tests.push(Test::new(clause, columns, &bindings)),
                Err(check) => not_run.push(*check),
            }
        }
        Self { bindings, variants, tests, not_run, options }
    }

    fn sorters<'b>(&self, backend: &'b dyn Backend) -> Vec<KeySorter<'b>> {
        self.tests.iter().map(|test| if test.is_on_keys() { Some(backend.hashes()) } else { None }).collect()
    }

    /// The keys that repeat, or that refer to nothing. `None` for any other test, or without the other table's rows.
    fn bad_keys(
        &self,
        test: &Test<'_>,
        sorter: KeySorter<'_>,
        contract: &Contract,
        source: &Source,
        checked: &mut Dataset,
    ) -> Result<Option<Suspects>> {
        let Some(sorter) = sorter else { return Ok(None) };
        let Guarantee::References { table, column } = &test.clause.guarantee else {
            return keys::repeats(sorter).map(Some);
        };
        let Some(parent) = keys::locate(table, contract, source, self.options) else { return Ok(None) };
        let data_type = &self.bindings.bound[test.columns[0]].data_type;
        // Opened a second time, the source might be another version of itself.
        if parent.is_same_as(source) {
            return keys::orphans(sorter, checked, column, data_type).map(Some);
        }
        match Subject::open(&parent, &self.options.reading)? {
            Subject::Data { mut table, .. } => keys::orphans(sorter, &mut table, column, data_type).map(Some),
            _ => Ok(None),
        }
    }

    fn conclude(self, tally: Tally, suspects: &[Option<Suspects>]) -> Checked {
        let rows = tally.batches.values().sum();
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
                Guarantee::References { table, .. } if suspects[index].is_none() => {
                    Check::not_run(clause, format_args!("name its data with --table {}=SOURCE", printable(table)))
                }
                _ => Check::counted(clause, offenders.count, rows, offenders.examples(&tally.batches)),
            });
        }
        checks.extend(self.not_run);
        Checked { checks, rows, notes: self.bindings.notes }
    }

    fn tally(&self) -> Tally {
        let none = Offenders::new(self.options.most_examples);
        Tally {
            batches: BTreeMap::new(),
            misfits: vec![none.clone(); self.variants.len()],
            offenders: vec![none; self.tests.len()],
            newest: vec![None; self.tests.len()],
        }
    }

    fn read(&self, batch: &mut Batch<'_>) -> Scan<Vec<Column>> {
        self.bindings
            .bound
            .iter()
            .zip(&self.variants)
            .map(|(binding, variant)| batch.read_as(binding.column, variant))
            .collect()
    }

    /// A row's values in some columns. `None` if all are null.
    fn spell(&self, columns: &[Column], places: &[usize], row: usize) -> Option<String> {
        let values: Vec<_> =
            places.iter().map(|place| columns[*place].cell(row).spell(&self.variants[*place].logical)).collect();
        if values.iter().all(Option::is_none) {
            return None;
        }
        let words: Vec<_> = values.iter().map(|value| value.as_deref().unwrap_or("null")).collect();
        Some(words.join(", "))
    }

    /// `None` for a key with a null, which as in SQL equals no other.
    fn key(&self, columns: &[Column], test: &Test<'_>, row: usize, buffer: &mut Vec<u8>) -> Option<u128> {
        let cells = test.columns.iter().map(|place| self.bindings.bound[*place].value(columns[*place].cell(row)));
        let mut has_null = false;
        let hash = keys::hash(cells.inspect(|cell| has_null |= *cell == Cell::Null), buffer);
        if has_null { None } else { Some(hash) }
    }

    fn add(&self, tally: &mut Tally, batch: &mut Batch<'_>, sorters: &[KeySorter<'_>]) -> Scan<()> {
        let columns = self.read(batch)?;
        let index = batch.index();
        let rows = batch.rows();
        let bound = &self.bindings.bound;
        let now = self.options.now.as_nanosecond();
        let mut buffer = Vec::new();
        tally.batches.insert(index, rows as u64);
        for (place, binding) in bound.iter().enumerate() {
            if !matches!(binding.fit, Fit::ByValue | Fit::Differs) {
                continue;
            }
            columns[place].for_each_valid(|row| {
                if !binding.admits(columns[place].cell(row)) {
                    tally.misfits[place].add((index, row), || self.spell(&columns, &[place], row));
                }
            });
        }
        for (number, test) in self.tests.iter().enumerate() {
            let Some(&first) = test.columns.first() else { continue };
            let mut offend =
                |row| tally.offenders[number].add((index, row), || self.spell(&columns, &test.columns, row));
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
                        let other = |name: &str| match self.bindings.place(name) {
                            Some(place) => bound[place].value(columns[place].cell(row)),
                            None => Cell::Null,
                        };
                        if test.is_broken_by(&bound[first], columns[first].cell(row), other, now, &mut buffer) {
                            offend(row);
                        }
                    }
                }
            }
        }
        Ok(())
    }

    fn find_suspects(&self, tally: &mut Tally, batch: &mut Batch<'_>, suspects: &[Option<Suspects>]) -> Scan<()> {
        let columns = self.read(batch)?;
        let mut buffer = Vec::new();
        for ((test, suspects), offenders) in self.tests.iter().zip(suspects).zip(&mut tally.offenders) {
            let Some(suspects) = suspects.as_ref().filter(|suspects| suspects.rows > 0) else { continue };
            for row in 0..batch.rows() {
                if self.key(&columns, test, row, &mut buffer).is_some_and(|hash| suspects.hashes.contains(&hash)) {
                    offenders.add((batch.index(), row), || self.spell(&columns, &test.columns, row));
                }
            }
        }
        Ok(())
    }
}

impl Tally {
    /// Takes the counts from `suspects`, and only the examples from `found`, which saw just some of the keys.
    fn add_suspects(&mut self, suspects: &[Option<Suspects>], found: Self) {
        for (index, mut examples) in found.offenders.into_iter().enumerate() {
            if let Some(suspects) = &suspects[index] {
                examples.count = suspects.rows;
                self.offenders[index].merge(examples);
            }
        }
    }

    fn merge(mut self, other: Self) -> Self {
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
