//! The rows and columns of a table that are wanted, for statements that leave them in the cluster.

use super::cell_sql::{CellSql, Reading};
use super::client::Cluster;
use super::column::ClusterColumn;
use super::sql;
use crate::error::{Error, ErrorKind, Result};
use crate::model::scope::Condition;
use crate::model::value::{LogicalType, time};
use crate::source::database::pushdown::{Dialect, Kind, Testable, clause_for};

#[derive(Clone)]
pub(crate) struct ClusterTable {
    pub cluster: Cluster,
    pub columns: Vec<ClusterColumn>,
    /// The names of its other columns.
    pub left_out: Vec<String>,
    /// What follows `FROM`, with the filter.
    pub(super) from: String,
    /// The filter keeps no row but the wanted ones.
    pub(super) is_exact: bool,
    /// It is a query, whose names may depend on the catalog and schema of the URL.
    pub(super) needs_session: bool,
}

/// A condition in SQL that is true of every row that is sought.
pub(crate) struct Suspicion {
    pub sql: String,
    /// It is true of no other.
    pub is_certain: bool,
}

impl ClusterTable {
    /// What follows `FROM`. It is an error if the cluster would work on other rows than the wanted ones.
    pub fn rows(&self) -> Result<&str> {
        if self.is_exact {
            return Ok(&self.from);
        }
        Err(Error::new(ErrorKind::Unsupported, "the cluster cannot apply this filter exactly as it is applied here")
            .advise("write it in Trino's SQL, as #(select * from table where …), or add --download"))
    }

    pub fn cell(&self, place: usize, reading: &Reading) -> CellSql {
        CellSql::new(&self.columns[place], reading)
    }

    /// The array of a row's cells, in the order of the columns.
    pub fn cells(&self) -> String {
        let cells: Vec<CellSql> = self.columns.iter().map(|column| CellSql::new(column, &Reading::Stated)).collect();
        CellSql::row(&cells)
    }

    /// Only the columns in these places.
    pub fn with_columns(&self, places: &[usize]) -> Self {
        Self { columns: places.iter().map(|place| self.columns[*place].clone()).collect(), ..self.clone() }
    }

    /// About that `share` of the rows, drawn by their hashes, so that the same table always gives the same ones.
    pub fn sampled(&self, share: f64) -> Self {
        let lot = sql::lot(&sql::hash_of_row(&self.cells()));
        Self { from: format!("(SELECT * FROM {})\nWHERE {lot} < {}", self.from, sql::double(share)), ..self.clone() }
    }

    /// Whether a statement in this table's session can read the other too.
    pub fn can_read(&self, other: &Self) -> bool {
        let (own, others) = (&self.cluster, &other.cluster);
        let is_same_session = (&own.catalog, &own.schema) == (&others.catalog, &others.schema);
        own.has_same_login(others) && (is_same_session || !other.needs_session)
    }

    /// The session in which one statement can read both. `None` if there is none.
    pub fn shared_with<'a>(&'a self, other: &'a Self) -> Option<&'a Cluster> {
        if self.can_read(other) { Some(&self.cluster) } else { other.can_read(self).then_some(&other.cluster) }
    }

    /// A condition in SQL. NaN is null too.
    pub fn is_null(&self, place: usize) -> String {
        format!("({})", self.columns[place].testable().is_null())
    }

    /// The rows of which `condition` is true. `places` has the place of each column that it reads, where the cluster
    /// sees that as it is seen here. `now` is the column that stands for a time, with its nanoseconds since 1970.
    pub fn rows_meeting(&self, condition: &Condition, places: &[Option<usize>], now: (usize, i128)) -> Suspicion {
        let mut columns: Vec<_> = places.iter().map(|place| Some(self.columns[(*place)?].testable())).collect();
        let now_sql = format!("TIMESTAMP '{}'", time::spell(now.1, &LogicalType::timestamp(None)));
        columns[now.0] = Some(Testable::new(now_sql, Kind::Timestamp { is_zoned: false }));
        let clause = clause_for(condition, &columns, Dialect::Trino);
        Suspicion { sql: clause.sql().to_owned(), is_certain: clause.is_exact }
    }
}
