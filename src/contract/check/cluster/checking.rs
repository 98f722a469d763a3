//! Runs the statements of a contract's checks, and tallies their answers as those of rows are tallied.

use super::export::{self, Breach, offends};
use super::probe::{Probe, Prober, Subject, is_seen_as_stored};
use super::statements::{Offences, Statements};
use crate::contract::check::answers::Checked;
use crate::contract::check::keys::{self, BadKeys, Suspects};
use crate::contract::check::offenders::Offenders;
use crate::contract::check::options::CheckOptions;
use crate::contract::check::reference::{Parent, Reference};
use crate::contract::check::row_checks::{RowChecks, Tally, check_key_option};
use crate::contract::{Contract, Guarantee};
use crate::error::Result;
use crate::execution::engine::Backend;
use crate::execution::{ClusterRun, Step, has_changed};
use crate::model::value::{Cell, Family};
use crate::source::{ClusterCell, ClusterColumn, ClusterTable, Dataset, Source, sql};
use crate::text::counted;

/// `table` is the dataset's, which is `source` opened.
pub(in crate::contract::check) fn check(
    contract: &Contract,
    source: &Source,
    (dataset, table): (&Dataset, &ClusterTable),
    backend: &dyn Backend,
    options: &CheckOptions,
) -> Result<Checked> {
    let outline = dataset.first_rows(table, 0)?;
    check_key_option(&outline, options)?;
    let checks = RowChecks::new(contract, &outline, options);
    let mut checking = Checking::new(&checks, (dataset, table), options)?;
    checking.count()?;
    checking.probe()?;
    checking.find_repeats()?;
    let mut bad_keys = Vec::new();
    for (place, test) in checks.tests.iter().enumerate() {
        bad_keys.push(match Reference::of(contract, test, &checks.bindings) {
            Some(reference) => checking.follow(place, &reference, source, backend)?,
            None => BadKeys::NotOnKeys,
        });
    }
    let offending_rows = match options.rows_output {
        Some(_) => {
            let Checking { run, statements, tally, breaches, .. } = &checking;
            Some(export::gather(contract, &outline, (run, statements), (&checks, tally), breaches)?)
        }
        None => None,
    };

    let Checking { tally, judged_here, .. } = checking;
    let mut checked = checks.conclude(tally, &bad_keys);
    if judged_here > 0 {
        checked
            .notes
            .push(format!("downloaded {} that the cluster could not judge", counted(judged_here, "distinct value")));
    }
    Ok(Checked { offending_rows, ..checked })
}

/// The statements that [`check`] would run, but for those of an export.
pub(in crate::contract::check) fn explain(
    contract: &Contract,
    source: &Source,
    (dataset, table): (&Dataset, &ClusterTable),
    options: &CheckOptions,
) -> Result<Vec<Step>> {
    let outline = dataset.first_rows(table, 0)?;
    let checks = RowChecks::new(contract, &outline, options);
    let checking = Checking::new(&checks, (dataset, table), options)?;
    let Checking { statements, probes, .. } = &checking;
    let mut steps = vec![Step::new(format!("Count the rows of {source}"), statements.count(&checking.fresh_columns()))];
    if !probes.is_empty() {
        steps.push(Step::new("Count the rows that break a check by themselves", statements.probe(probes)));
    }
    let (_, keys) = checking.unique_keys();
    if !keys.is_empty() {
        steps.push(Step::new("Count the rows that repeat a key", statements.repeats(&keys)));
    }
    for test in &checks.tests {
        let Some(reference) = Reference::of(contract, test, &checks.bindings) else { continue };
        let referenced = checking.referenced(test.columns[0], &reference, &reference.open(source, options)?)?;
        steps.push(Step::new(
            format!("Check for {}", test.clause),
            statements.orphans(test.columns[0], referenced.as_deref()),
        ));
    }
    Ok(steps)
}

struct Checking<'a> {
    run: ClusterRun<'a>,
    checks: &'a RowChecks<'a>,
    statements: Statements<'a>,
    tally: Tally,
    /// The rows of each check that did not hold, for an export.
    breaches: Vec<Breach>,
    probes: Vec<Probe>,
    table: &'a ClusterTable,
    options: &'a CheckOptions,
    judged_here: u64,
}

impl<'a> Checking<'a> {
    fn new(
        checks: &'a RowChecks<'a>,
        (dataset, table): (&'a Dataset, &'a ClusterTable),
        options: &'a CheckOptions,
    ) -> Result<Self> {
        Ok(Self {
            run: ClusterRun::on(table, dataset),
            checks,
            statements: Statements::new(checks, table, options.most_examples)?,
            tally: checks.tally(),
            breaches: Vec::new(),
            probes: Prober { checks, table, now: options.now.as_nanosecond() }.probes(),
            table,
            options,
            judged_here: 0,
        })
    }

    /// The columns of times whose freshness is promised.
    fn fresh_columns(&self) -> Vec<usize> {
        let fresh = self.checks.tests.iter().filter(|test| matches!(test.clause.guarantee, Guarantee::Fresh { .. }));
        fresh
            .map(|test| test.columns[0])
            .filter(|place| self.checks.bindings.bound[*place].found.family() == Family::Time)
            .collect()
    }

    fn count(&mut self) -> Result<()> {
        let columns = self.fresh_columns();
        let answer = self.run.rows::<(u64, Vec<ClusterCell>)>("Counting", &self.statements.count(&columns))?.pop();
        let (rows, newest) = answer.ok_or_else(has_changed)?;
        self.tally.batches.insert(0, rows);
        for (place, test) in self.checks.tests.iter().enumerate() {
            let column = columns.iter().position(|column| test.columns.first() == Some(column));
            if let Some(ClusterCell::Time(time)) = column.and_then(|column| newest.get(column)) {
                self.tally.newest[place] = Some(*time);
            }
        }
        Ok(())
    }

    fn probe(&mut self) -> Result<()> {
        if self.probes.is_empty() {
            return Ok(());
        }
        let Self { run, checks, statements, tally, probes, judged_here, .. } = self;
        run.visit("Checking", &statements.probe(probes), |offences: Offences| {
            let probe = probes.get(offences.nth.wrapping_sub(1)).ok_or_else(has_changed)?;
            if !probe.suspicion.is_certain {
                *judged_here += 1;
                let row = spread(checks, &probe.needs, offences.examples.first().ok_or_else(has_changed)?);
                if let Subject::Test(place) = probe.subject
                    && let Cell::Time(time) = checks.bindings.bound[probe.needs[0]].value(row[probe.needs[0]].as_cell())
                {
                    tally.newest[place] = tally.newest[place].max(Some(time));
                }
                if !offends(checks, probe.subject, &row) {
                    return Ok(());
                }
            }
            let (offenders, shown) = match probe.subject {
                Subject::Type(place) => (&mut tally.misfits[place], &probe.needs),
                Subject::Test(place) => (&mut tally.offenders[place], &checks.tests[place].columns),
            };
            record(offenders, checks, &offences, &probe.needs, shown);
            Ok(())
        })?;
        let breach = |probe: &Probe| Breach {
            subject: probe.subject,
            rows: probe.suspicion.sql.clone(),
            is_certain: probe.suspicion.is_certain,
        };
        self.breaches.extend(self.probes.iter().map(breach));
        Ok(())
    }

    /// The places of the tests of uniqueness, and the columns of each.
    fn unique_keys(&self) -> (Vec<usize>, Vec<&'a [usize]>) {
        let tests = self.checks.tests.iter().enumerate();
        let on_keys =
            tests.filter(|(_, test)| matches!(test.clause.guarantee, Guarantee::PrimaryKey | Guarantee::Unique));
        on_keys.map(|(place, test)| (place, &test.columns[..])).unzip()
    }

    fn find_repeats(&mut self) -> Result<()> {
        let (places, keys) = self.unique_keys();
        if keys.is_empty() {
            return Ok(());
        }
        for offences in self.run.rows::<Offences>("Checking the keys of", &self.statements.repeats(&keys))? {
            let nth = offences.nth.wrapping_sub(1);
            let (place, key) = places.get(nth).zip(keys.get(nth)).ok_or_else(has_changed)?;
            record(&mut self.tally.offenders[*place], self.checks, &offences, key, key);
            let (cells, from) = (self.statements.cells(key), self.statements.rows);
            let rows = format!(
                "NOT contains({cells}, '0') AND {cells} IN (SELECT {cells} FROM {from} GROUP BY 1 HAVING count(*) > 1)"
            );
            self.breaches.push(Breach { subject: Subject::Test(*place), rows, is_certain: true });
        }
        Ok(())
    }

    /// The query for the parent's values, if the cluster can hold the column in `place` against them.
    fn referenced(&self, place: usize, reference: &Reference<'_>, parent: &Parent) -> Result<Option<String>> {
        let parent = match parent {
            Parent::Itself => Some(self.table),
            Parent::Other(dataset) => dataset.in_cluster(),
            Parent::Unknown(_) => None,
        };
        let Some(parent) = parent.filter(|parent| self.table.can_read(parent)) else {
            return Ok(None);
        };
        let binding = &self.checks.bindings.bound[place];
        let is_alike = |column: &ClusterColumn| {
            column.name == reference.column && column.logical.family() == binding.found.family()
        };
        let column = parent.columns.iter().position(is_alike).filter(|_| is_seen_as_stored(binding));
        column.map(|column| Statements::referenced(parent, column)).transpose()
    }

    /// Where the parent is elsewhere, the distinct keys come back and are looked for in it here.
    fn follow(
        &mut self,
        place: usize,
        reference: &Reference<'_>,
        source: &Source,
        backend: &dyn Backend,
    ) -> Result<BadKeys> {
        let columns = &self.checks.tests[place].columns;
        let parent = reference.open(source, self.options)?;
        let referenced = self.referenced(columns[0], reference, &parent)?;
        if let Parent::Unknown(reason) = parent {
            return Ok(BadKeys::Unknown(reason));
        }
        let statement = self.statements.orphans(columns[0], referenced.as_deref());
        let mut found = self.run.rows::<Offences>("Following the references of", &statement)?;
        let cells = self.statements.cells(columns);
        let rows = match referenced {
            Some(query) => format!("{cells}[1] <> '0' AND {cells} NOT IN ({query})"),
            None => {
                self.judged_here += found.len() as u64;
                let binding = &self.checks.bindings.bound[columns[0]];
                let value =
                    |offences: &Offences| offences.examples.first().and_then(|(_, checked)| checked.first().cloned());
                let hash = |offences: &Offences| {
                    keys::hash(value(offences).iter().map(|cell| binding.value(cell.as_cell())), &mut Vec::new())
                };
                let sorter = backend.hashes();
                sorter.push(&found.iter().map(hash).collect::<Vec<_>>())?;
                let mut parent = reference.download(parent, source, self.options)?;
                match reference.orphans_of(&mut parent, sorter, Suspects::all())? {
                    BadKeys::Found(orphans) => found.retain(|offences| orphans.contains(hash(offences))),
                    unknown => return Ok(unknown),
                }
                let orphans: Vec<String> =
                    found.iter().filter_map(value).map(|cell| ClusterCell::encode(cell.as_cell())).collect();
                format!("{cells}[1] IN (SELECT * FROM UNNEST({}))", sql::constant(&orphans, "array(varchar)"))
            }
        };
        for offences in &found {
            record(&mut self.tally.offenders[place], self.checks, offences, columns, columns);
        }
        self.breaches.push(Breach { subject: Subject::Test(place), rows, is_certain: true });
        Ok(BadKeys::NotOnKeys)
    }
}

/// A cell for each column that the checks read: null, but for those that `needs` and that name the row.
fn spread(
    checks: &RowChecks<'_>,
    needs: &[usize],
    (naming, checked): &(Vec<ClusterCell>, Vec<ClusterCell>),
) -> Vec<ClusterCell> {
    let mut row = vec![ClusterCell::Null; checks.read.len()];
    for (place, cell) in checks.naming_places().iter().zip(naming).chain(needs.iter().zip(checked)) {
        row[*place] = cell.clone().respelled(&checks.read[*place].1.logical);
    }
    row
}

/// `shown` are the columns whose values an example spells.
fn record(offenders: &mut Offenders, checks: &RowChecks<'_>, offences: &Offences, needs: &[usize], shown: &[usize]) {
    offenders.count += offences.rows;
    for example in &offences.examples {
        let row = spread(checks, needs, example);
        offenders.show(|position| checks.offender(&|place| row[place].as_cell(), shown, position));
    }
}
