//! Finds a table or checks a query, and asks what its columns are. No row is read.
//!
//! A catalog may hold a million tables, so a name is quoted and tried, and the catalog is listed only to say what was meant.

use hashbrown::HashMap;
use serde::de::IgnoredAny;

use super::client::Cluster;
use super::column::ClusterColumn;
use super::download::download;
use super::part::ClusterTable;
use super::sql;
use crate::error::{Error, ErrorKind, Result};
use crate::model::Format;
use crate::model::value::LogicalType;
use crate::progress::Progress;
use crate::source::address::{DatabaseUrl, TableVersion};
use crate::source::database::pushdown::{Dialect, Testable};
use crate::source::database::query::{self, Query, refused};
use crate::source::database::table::{Listed, Request, Table, no_such_table};
use crate::source::options::ReadOptions;
use crate::source::reader::Reader;

const OPENING: &str = "Asking Trino";

#[derive(Clone)]
pub(in crate::source::database) struct TrinoTable {
    cluster: Cluster,
    /// As it is written after `FROM`.
    sql: String,
    columns: Vec<ClusterColumn>,
    is_query: bool,
    progress: Progress,
}

/// A table's full name.
struct Name {
    catalog: String,
    schema: String,
    table: String,
}

impl TrinoTable {
    pub fn find(url: &DatabaseUrl, progress: &Progress) -> Result<Self> {
        let cluster = Cluster::new(url)?;
        let describe =
            |sql: &str| cluster.run(&format!("SELECT * FROM {sql} LIMIT 0"), OPENING, progress, |_: IgnoredAny| Ok(()));
        let query = Query::parse(&url.table)?;
        let mut required = HashMap::new();
        let (sql, described) = match query {
            Some(query) => {
                let is_faulty = |error: Error| if error.kind() == ErrorKind::Database { refused(error) } else { error };
                let check = format!("EXPLAIN (TYPE VALIDATE) {}", query.statement);
                cluster.rows::<IgnoredAny>(&check, OPENING, progress).map_err(is_faulty)?;
                (query.subquery(), describe(&query.subquery()).map_err(is_faulty)?)
            }
            None => {
                let name = Name::of(&url.table, &cluster)?;
                let sql = name.sql(url.version);
                let described = describe(&sql).map_err(|error| name.with_suggestions(error, &cluster, progress))?;
                // The catalog tells only of the latest version.
                if url.version.is_none() {
                    required = name.required_columns(&cluster, progress)?;
                }
                (sql, described)
            }
        };
        let columns: Vec<_> =
            described.iter().flat_map(|column| column.columns(required.get(&column.name).copied())).collect();
        query::check_names(columns.iter().map(|column| column.name.as_str()))?;
        if columns.is_empty() {
            return Err(Error::damaged("the table has no columns").advise("name another table"));
        }
        Ok(Self { cluster, sql, columns, is_query: query.is_some(), progress: progress.clone() })
    }

    /// The rows of the request, and those of its columns that are `wanted`.
    pub fn part(&self, request: &Request, wanted: impl Fn(&str) -> bool) -> ClusterTable {
        let is_kept =
            |place: &usize| request.columns.binary_search(place).is_ok() && wanted(&self.columns[*place].name);
        let (kept, left_out): (Vec<usize>, Vec<usize>) = (0..self.columns.len()).partition(is_kept);
        ClusterTable {
            cluster: self.cluster.clone(),
            columns: kept.into_iter().map(|place| self.columns[place].clone()).collect(),
            left_out: left_out.into_iter().map(|place| self.columns[place].name.clone()).collect(),
            from: format!("{}{}", self.sql, request.rows.after_table()),
            is_exact: request.rows.is_exact || request.rows.is_of_no_row(),
            needs_session: self.is_query,
        }
    }
}

impl Table for TrinoTable {
    fn format(&self) -> Format {
        Format::Trino
    }

    fn dialect(&self) -> Dialect {
        Dialect::Trino
    }

    fn sql(&self) -> &str {
        &self.sql
    }

    fn names(&self) -> Vec<String> {
        self.columns.iter().map(|column| column.name.clone()).collect()
    }

    fn testable(&mut self, place: usize, _: &LogicalType) -> Result<Option<Testable>> {
        Ok(Some(self.columns[place].testable()))
    }

    fn fetch(&mut self, request: &Request, options: &ReadOptions) -> Result<Box<dyn Reader>> {
        download(&self.part(request, |_| true), request.rows.is_of_no_row().then_some(0), options)
    }

    fn ask(&mut self, query: &str) -> Result<Vec<Option<String>>> {
        Ok(self.cluster.rows(query, "Counting", &self.progress)?.into_iter().next().unwrap_or_default())
    }
}

impl Name {
    /// From `table`, `schema.table` or `catalog.schema.table`. Trino's names have no case.
    fn of(written: &str, cluster: &Cluster) -> Result<Self> {
        let mut parts = written.rsplitn(3, '.').map(str::to_lowercase);
        let table = parts.next().unwrap_or_default();
        let schema = parts.next().or_else(|| cluster.schema.clone()).ok_or_else(|| not_named("schema"))?;
        let catalog = parts.next().or_else(|| cluster.catalog.clone()).ok_or_else(|| not_named("catalog"))?;
        Ok(Self { catalog, schema, table })
    }

    fn sql(&self, version: Option<TableVersion>) -> String {
        let name = [&self.catalog, &self.schema, &self.table].map(|part| sql::name(part)).join(".");
        match version {
            None => name,
            Some(TableVersion::Number(id)) => format!("{name} FOR VERSION AS OF BIGINT '{id}'"),
            Some(TableVersion::AsOf(time)) => {
                // Snapshots are dated in milliseconds. A time that has not come yet is an error, and so is now.
                let time = time.min(jiff::Timestamp::now() - jiff::SignedDuration::from_secs(1));
                format!("{name} FOR TIMESTAMP AS OF TIMESTAMP '{} UTC'", time.strftime("%Y-%m-%d %H:%M:%S%.3f"))
            }
        }
    }

    /// Whether each column rules out nulls.
    fn required_columns(&self, cluster: &Cluster, progress: &Progress) -> Result<HashMap<String, bool>> {
        let statement = format!(
            "SELECT column_name, is_nullable = 'NO' FROM {}.information_schema.columns WHERE table_schema = {} AND table_name = {}",
            sql::name(&self.catalog),
            sql::text(&self.schema),
            sql::text(&self.table)
        );
        Ok(cluster.rows::<(String, bool)>(&statement, OPENING, progress)?.into_iter().collect())
    }

    fn with_suggestions(&self, error: Error, cluster: &Cluster, progress: &Progress) -> Error {
        if error.kind() != ErrorKind::NotFound {
            return error;
        }
        match tables_in(cluster, &self.catalog, Some(&self.schema), progress) {
            // A view may be there, and name a table that is not.
            Ok(tables) if !tables.is_empty() && tables.iter().all(|table| table.name != self.table) => {
                no_such_table(Some(&self.table), &tables.into_iter().map(|table| table.name).collect::<Vec<_>>())
            }
            _ => error,
        }
    }
}

/// Those of the URL's catalog.
pub(in crate::source::database) fn list_tables(url: &DatabaseUrl, progress: &Progress) -> Result<Vec<Listed>> {
    let cluster = Cluster::new(url)?;
    tables_in(&cluster, cluster.catalog.as_ref().ok_or_else(|| not_named("catalog"))?, None, progress)
}

fn tables_in(cluster: &Cluster, catalog: &str, schema: Option<&str>, progress: &Progress) -> Result<Vec<Listed>> {
    let which = schema.map_or("<> 'information_schema'".into(), |schema| format!("= {}", sql::text(schema)));
    let statement = format!(
        "SELECT table_schema, table_name FROM {}.information_schema.tables WHERE table_schema {which} ORDER BY 1, 2",
        sql::name(catalog)
    );
    let listed = |(schema, name): (String, String)| Listed {
        is_visible: cluster.schema.as_ref() == Some(&schema),
        schema,
        name,
    };
    Ok(cluster.rows(&statement, OPENING, progress)?.into_iter().map(listed).collect())
}

fn not_named(what: &str) -> Error {
    Error::usage(format_args!("no {what} is named")).advise("write trino://user@host:port/catalog/schema#table")
}
