//! Puts every check to every row in one pass. A second one runs only to show which keys offend.

use std::collections::BTreeMap;

use super::answers::{Checked, freshness};
use super::binding::{Bindings, Found};
use super::keys::Suspects;
use super::offenders::Offenders;
use super::test::Test;
use super::{CheckOptions, keys};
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
    let (mut plan, sorters, mut tally) = table.settle(|table| {
        table.progress().begin("Checking", table.name());
        let plan = RowChecks::new(contract, table, options);
        let sorters: Vec<_> = plan.tests.iter().map(|test| test.is_on_keys().then(|| backend.hashes())).collect();
        let tallies = table.scan(|| plan.tally(), |tally, batch| plan.add(tally, batch, &sorters))?;
        let tally = tallies.into_iter().fold(plan.tally(), Tally::merge);
        Ok((plan, sorters, tally))
    })?;
    let rows = tally.batches.values().sum();
    let mut suspects = Vec::new();
    for (test, sorter) in plan.tests.iter().zip(sorters) {
        suspects.push(match (sorter, &test.clause.guarantee) {
            (Some(sorter), Guarantee::References { table, column }) => {
                match keys::locate(table, contract, source, options) {
                    Some(parent) => keys::orphans(
                        sorter,
                        &parent,
                        column,
                        &plan.bindings.bound[test.columns[0]].data_type,
                        options,
                    )?,
                    None => None,
                }
            }
            (sorter, _) => sorter.map(keys::repeats).transpose()?,
        });
    }
    if suspects.iter().flatten().any(|suspects| suspects.rows > 0) {
        let shown = table
            .settle(|table| table.scan(|| plan.tally(), |tally, batch| plan.find_suspects(tally, batch, &suspects)))?;
        let counts: Vec<_> = tally.offenders.iter().map(|offenders| offenders.count).collect();
        tally = shown.into_iter().fold(tally, Tally::merge);
        for ((offenders, count), suspects) in tally.offenders.iter_mut().zip(counts).zip(&suspects) {
            offenders.count = count + suspects.as_ref().map_or(0, |suspects| suspects.rows);
        }
    }

    let mut checks = std::mem::take(&mut plan.bindings.checks);
    for (binding, misfits) in plan.bindings.bound.iter().zip(tally.misfits) {
        checks.extend(binding.type_check(Some(misfits.count), misfits.examples(&tally.batches)));
    }
    for (index, (test, offenders)) in plan.tests.iter().zip(tally.offenders).enumerate() {
        checks.push(match &test.clause.guarantee {
            Guarantee::Fresh { seconds } => freshness(test.clause, *seconds, tally.newest[index], options.now),
            Guarantee::RowCount => Check::counted(test.clause, rows, rows, Vec::new()),
            Guarantee::References { table, .. } if suspects[index].is_none() => {
                Check::not_run(test.clause, format_args!("name its data with --table {}=SOURCE", printable(table)))
            }
            _ => Check::counted(test.clause, offenders.count, rows, offenders.examples(&tally.batches)),
        });
    }
    checks.extend(plan.not_run);
    Ok(Checked {
        checks,
        rows,
        notes: plan.bindings.notes.into_iter().chain(table.notes().iter().map(ToString::to_string)).collect(),
    })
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
        let bindings = Bindings::new(contract, &found.collect::<Vec<_>>(), table.format());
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
        let words = values.iter().map(|value| value.as_deref().unwrap_or("null"));
        values.iter().any(Option::is_some).then(|| words.collect::<Vec<_>>().join(", "))
    }

    /// `None` for a key with a null, which as in SQL equals no other.
    fn key(&self, columns: &[Column], test: &Test<'_>, row: usize, buffer: &mut Vec<u8>) -> Option<u128> {
        let cells = test.columns.iter().map(|place| self.bindings.bound[*place].value(columns[*place].cell(row)));
        let mut is_whole = true;
        let hash = keys::hash(cells.inspect(|cell| is_whole &= *cell != Cell::Null), buffer);
        is_whole.then_some(hash)
    }

    fn add(
        &self,
        tally: &mut Tally,
        batch: &mut Batch<'_>,
        sorters: &[Option<Box<dyn Sorter<u128> + '_>>],
    ) -> Scan<()> {
        let columns = self.read(batch)?;
        let index = batch.index();
        let rows = batch.rows();
        let bound = &self.bindings.bound;
        let now = self.options.now.as_nanosecond();
        let mut buffer = Vec::new();
        tally.batches.insert(index, rows as u64);
        for (place, binding) in
            bound.iter().enumerate().filter(|(_, binding)| matches!(binding.fit, Fit::ByValue | Fit::Differs))
        {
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
                        let other = |name: &str| {
                            self.bindings
                                .place(name)
                                .map_or(Cell::Null, |place| bound[place].value(columns[place].cell(row)))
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
