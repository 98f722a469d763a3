//! The SQL of a contract's checks: one scan for all that a row shows by itself, one for all keys, and one for each reference.

use serde::Deserialize;

use super::probe::Probe;
use crate::contract::check::row_checks::RowChecks;
use crate::error::Result;
use crate::source::{CellSql, ClusterCell, ClusterTable, Reading, sql};

/// It stands beside the table's own columns.
const SUSPICIONS: &str = "\"datasemver: suspicions\"";

/// So many offending rows, and some of them.
#[derive(Deserialize)]
pub(super) struct Offences {
    /// The place of the probe or the key, counted from 1.
    pub nth: usize,
    pub rows: u64,
    /// The values that name a row, and those of it that were checked.
    pub examples: Vec<(Vec<ClusterCell>, Vec<ClusterCell>)>,
}

pub(super) struct Statements<'a> {
    checks: &'a RowChecks<'a>,
    table: &'a ClusterTable,
    /// What follows `FROM`.
    pub rows: &'a str,
    most_examples: usize,
}

impl<'a> Statements<'a> {
    pub fn new(checks: &'a RowChecks<'a>, table: &'a ClusterTable, most_examples: usize) -> Result<Self> {
        Ok(Self { checks, table, rows: table.rows()?, most_examples: most_examples.max(1) })
    }

    /// The array of the cells in these places among those that the checks read.
    pub fn cells(&self, places: &[usize]) -> String {
        let cell = |place: &usize| self.table.cell(self.checks.read[*place].0, &Reading::Stated);
        CellSql::row(&places.iter().map(cell).collect::<Vec<_>>())
    }

    fn every_cell(&self) -> String {
        self.cells(&(0..self.checks.read.len()).collect::<Vec<_>>())
    }

    /// Out of `cells`, which are [`Self::every_cell`].
    fn picked(lists: &[&[usize]], nth: &str) -> String {
        format!("transform({}[{nth}], i -> cells[i + 1])", sql::constant(&lists, "array(array(integer))"))
    }

    fn naming(&self) -> String {
        Self::picked(&[&self.checks.naming_places()], "1")
    }

    /// Gives the number of rows, and the greatest cell in each of these places.
    pub fn count(&self, newest: &[usize]) -> String {
        let greatest: Vec<String> =
            newest.iter().map(|place| format!("coalesce(max({}[1]), '0')", self.cells(&[*place]))).collect();
        format!("SELECT count(*), {}\nFROM {}", sql::array(&greatest, "varchar"), self.rows)
    }

    /// Gives [`Offences`]: one for a probe that is certain, and one for each distinct suspect of any other.
    pub fn probe(&self, probes: &[Probe]) -> String {
        let suspicions: Vec<String> =
            probes.iter().map(|probe| format!("\n    coalesce({}, false)", probe.suspicion.sql)).collect();
        let needs: Vec<&[usize]> = probes.iter().map(|probe| &probe.needs[..]).collect();
        let certain: Vec<bool> = probes.iter().map(|probe| probe.suspicion.is_certain).collect();
        format!(
            "WITH source AS (
  SELECT {SUSPICIONS} AS suspicions, {cells} AS cells
  FROM (SELECT *, {suspicions} AS {SUSPICIONS}
  FROM {rows})
  WHERE contains({SUSPICIONS}, true)
), suspects AS (
  SELECT nth, {checked} AS checked, count(*) AS n, min({naming}) AS naming
  FROM source CROSS JOIN UNNEST(suspicions) WITH ORDINALITY AS each (is_suspect, nth)
  WHERE is_suspect GROUP BY 1, 2
)
{offences}",
            cells = self.every_cell(),
            suspicions = sql::array(&suspicions, "boolean"),
            rows = self.rows,
            checked = Self::picked(&needs, "nth"),
            naming = self.naming(),
            offences = self.offences("suspects", &format!("NOT {}[nth]", sql::constant(&certain, "array(boolean)"))),
        )
    }

    /// Sums up a table of `nth`, `checked`, `n` and `naming`. Where `is_listed`, each value keeps a row of its own.
    fn offences(&self, table: &str, is_listed: &str) -> String {
        format!(
            "SELECT nth, sum(n), {examples} FROM (
  SELECT nth, IF({is_listed}, checked) AS listed, {bucket}, sum(n) AS n, min(ROW(naming, checked)) AS example
  FROM {table} GROUP BY 1, 2, 3
) GROUP BY nth, listed",
            examples = sql::least_of("example", self.most_examples),
            bucket = sql::bucket(&sql::hash_of_row("checked")),
        )
    }

    /// Gives [`Offences`] for each key that repeats. As in SQL, one with a null equals no other.
    pub fn repeats(&self, keys: &[&[usize]]) -> String {
        format!(
            "WITH source AS (
  SELECT {cells} AS cells
  FROM {rows}
), keys AS (
  SELECT nth, {checked} AS checked, count(*) - 1 AS n, min({naming}) AS naming
  FROM source CROSS JOIN UNNEST(sequence(1, {count})) AS each (nth) GROUP BY 1, 2
)
{offences}",
            cells = self.every_cell(),
            rows = self.rows,
            checked = Self::picked(keys, "nth"),
            naming = self.naming(),
            count = keys.len(),
            offences = self.offences("keys WHERE n > 0 AND NOT contains(checked, '0')", "false"),
        )
    }

    /// A query for the values that the column in `place` may have: an array of one cell from each row of `parent`.
    pub fn referenced(parent: &ClusterTable, place: usize) -> Result<String> {
        Ok(format!("SELECT {} FROM {}", CellSql::row(&[parent.cell(place, &Reading::Stated)]), parent.rows()?))
    }

    /// Gives one [`Offences`] for the values in `place` that are not `referenced`. Without that, one for each value.
    pub fn orphans(&self, place: usize, referenced: Option<&str>) -> String {
        let is_orphan = referenced.map(|query| format!(" AND checked NOT IN ({query})")).unwrap_or_default();
        format!(
            "WITH keys AS (
  SELECT 1 AS nth, {checked} AS checked, count(*) AS n, min({naming}) AS naming
  FROM {rows} GROUP BY 2
)
{offences}",
            checked = self.cells(&[place]),
            naming = self.cells(&self.checks.naming_places()),
            rows = self.rows,
            offences =
                self.offences(&format!("keys WHERE checked[1] <> '0'{is_orphan}"), &referenced.is_none().to_string()),
        )
    }

    /// Gives every cell of each row of which `condition` is true.
    pub fn export(&self, condition: &str) -> String {
        format!("SELECT {}\nFROM (SELECT * FROM {})\nWHERE {condition}", self.table.cells(), self.rows)
    }
}
