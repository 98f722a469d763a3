//! A table whose rows are fetched at the first scan, and only then.
//!
//! Opening connects and looks the table up, so a wrong password or name fails at once. Then it hangs up: the other side
//! of a comparison may take an hour to read, and an idle connection would hold its locks until the server ended it.

use std::sync::OnceLock;

use super::aggregates::{self, Greatest};
use super::request::request_for;
use super::table::{Request, Table};
use super::trino::{ClusterTable, TrinoTable};
use super::{mysql, postgres, sqlite};
use crate::error::Result;
use crate::model::scope::ColumnName;
use crate::model::{Footer, Format};
use crate::progress::Progress;
use crate::source::address::{Address, Database, Server, Source};
use crate::source::options::ReadOptions;
use crate::source::reader::{Reader, SourceInfo, Tasks};
use crate::source::store::file_state::FileState;

pub(in crate::source) struct LazyTable {
    database: Database,
    name: String,
    format: Format,
    options: ReadOptions,
    /// Trino holds no connection, so what it was asked on opening need not be asked again.
    on_trino: Option<TrinoTable>,
    /// A failure is kept too, so that the query never runs twice.
    fetched: OnceLock<Result<Box<dyn Reader>>>,
    /// The names of the columns that were not asked for.
    left_out: OnceLock<Vec<String>>,
}

impl LazyTable {
    pub fn open(database: &Database, name: &str, options: &ReadOptions) -> Result<Self> {
        let on_trino = match database {
            Database::Server(url) if url.server == Server::Trino => Some(TrinoTable::find(url, &options.progress)?),
            _ => None,
        };
        let format = if on_trino.is_some() { Format::Trino } else { connect(database, &options.progress)?.format() };
        Ok(Self {
            database: database.clone(),
            name: name.to_owned(),
            format,
            options: options.clone(),
            on_trino,
            fetched: OnceLock::new(),
            left_out: OnceLock::new(),
        })
    }

    /// The wanted part of the table, if it is in a cluster that can work on it.
    pub fn in_cluster(&self) -> Result<Option<ClusterTable>> {
        let Some(mut table) = self.on_trino.clone() else { return Ok(None) };
        let request = request_for(&mut table, &self.options)?;
        Ok(Some(table.part(&request, |name| self.options.scope.keeps_column(name))))
    }

    /// Connects again, and has `work` read the wanted part of the table.
    fn read<T>(&self, work: impl FnOnce(&mut dyn Table, &Request, &ReadOptions) -> Result<T>) -> Result<T> {
        self.options.progress.begin("Opening", &self.name);
        let connect_and_work = || {
            let mut table = match &self.on_trino {
                Some(table) => Box::new(table.clone()),
                None => connect(&self.database, &self.options.progress)?,
            };
            let request = request_for(&mut *table, &self.options)?;
            self.left_out.get_or_init(|| request.left_out(&*table));
            work(&mut *table, &request, &self.options)
        };
        let Database::DuckDb { path, .. } = &self.database else { return connect_and_work() };
        // DuckDB's lock keeps its own writers out, but not a program that copies over the file.
        let state = FileState::at(path)?;
        let outcome = connect_and_work();
        state.check_path()?;
        outcome
    }
}

impl Reader for LazyTable {
    fn tasks(&self) -> Result<Tasks<'_>> {
        match self.fetched.get_or_init(|| self.read(|table, request, options| table.fetch(request, options))) {
            Ok(rows) => rows.tasks(),
            Err(error) => Err(error.clone()),
        }
    }

    /// Before the first scan, only the format is known.
    fn info(&self) -> SourceInfo {
        let info = match self.fetched.get() {
            Some(Ok(rows)) => rows.info(),
            _ => SourceInfo { format: self.format, ..SourceInfo::default() },
        };
        SourceInfo { left_out: self.left_out.get().cloned().unwrap_or_default(), ..info }
    }

    fn footer(&self) -> Option<Footer> {
        // Its columns have no types but those of their values.
        if self.format == Format::Sqlite {
            return None;
        }
        self.read(aggregates::footer).unwrap_or_else(|error| {
            // The scan that follows reports it.
            self.fetched.get_or_init(|| Err(error));
            None
        })
    }

    fn revise(&mut self) -> Result<bool> {
        match self.fetched.get_mut() {
            Some(Ok(rows)) => rows.revise(),
            _ => Ok(false),
        }
    }
}

/// Among the rows that `options` want, which must all have a value in the column.
pub(crate) fn greatest_value(source: &Source, column: &ColumnName, options: &ReadOptions) -> Result<Greatest> {
    let Address::Table(database) = &*source.address()? else { return Ok(Greatest::Unknown) };
    let name = source.to_string();
    options.progress.begin("Finding the window in", &name);
    let ask = || aggregates::greatest(&mut *connect(database, &options.progress)?, column, options);
    ask().map_err(|error| error.of(&name))
}

fn connect(database: &Database, progress: &Progress) -> Result<Box<dyn Table>> {
    match database {
        Database::Sqlite { path, table } => sqlite::connect(path, table.as_deref()),
        #[cfg(feature = "duckdb")]
        Database::DuckDb { path, table } => super::duckdb::connect(path, table.as_deref()),
        #[cfg(not(feature = "duckdb"))]
        Database::DuckDb { .. } => Err(crate::duckdb_library::missing()),
        Database::Server(url) => match url.server {
            Server::Postgres => postgres::connect(url, progress),
            Server::MySql => mysql::connect(url, progress),
            Server::Trino => Ok(Box::new(TrinoTable::find(url, progress)?)),
        },
    }
}

#[cfg(test)]
mod tests {
    use rusqlite::Connection;

    use super::*;
    use crate::error::ErrorKind;

    fn count_rows(table: &LazyTable) -> usize {
        let mut rows = 0;
        for task in table.tasks().unwrap() {
            rows += (task.unwrap().load)(None).unwrap().rows();
        }
        rows
    }

    #[test]
    fn the_name_is_checked_on_opening_and_the_rows_are_fetched_at_the_first_scan() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.db");
        let writer = Connection::open(&path).unwrap();
        writer.execute_batch("CREATE TABLE t (x); INSERT INTO t VALUES (1)").unwrap();
        let open = |name: &str| {
            let database = Database::Sqlite { path: path.clone(), table: Some(name.into()) };
            LazyTable::open(&database, name, &ReadOptions::default())
        };
        assert_eq!(open("u").err().unwrap().kind(), ErrorKind::NotFound);

        let table = open("t").unwrap();
        assert_eq!(table.info().format, Format::Sqlite);
        writer.execute_batch("INSERT INTO t VALUES (2)").unwrap();
        assert_eq!(count_rows(&table), 2);
        writer.execute_batch("INSERT INTO t VALUES (3)").unwrap();
        assert_eq!(count_rows(&table), 2);
    }
}
