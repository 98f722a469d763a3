//! Asks each kind of database for its tables and views, and for their primary keys. No row is read.

use std::collections::HashMap;
use std::path::Path;

use ::mysql::prelude::Queryable;

use super::table::Listed;
use super::{mysql, postgres_login, server, sqlite, trino};
use crate::error::Result;
use crate::progress::Progress;
use crate::source::address::{Database, DatabaseUrl, Server};

/// A shadow table holds the index of a virtual one.
const SQLITE_TABLES: &str = "SELECT name, type FROM pragma_table_list
    WHERE schema = 'main' AND name NOT LIKE 'sqlite\\_%' ESCAPE '\\' ORDER BY name";
const SQLITE_KEY: &str = "SELECT name FROM pragma_table_xinfo(?1) WHERE pk > 0 ORDER BY pk";

const POSTGRES_TABLES: &str = "SELECT n.nspname::text, c.relname::text, pg_catalog.pg_table_is_visible(c.oid),
        ARRAY(SELECT a.attname::text
            FROM pg_catalog.pg_constraint k, pg_catalog.unnest(k.conkey) WITH ORDINALITY AS part(number, place),
                pg_catalog.pg_attribute a
            WHERE k.conrelid = c.oid AND k.contype = 'p' AND a.attrelid = c.oid AND a.attnum = part.number
            ORDER BY part.place),
        EXISTS(SELECT FROM pg_catalog.pg_depend d
            WHERE d.classid = 'pg_catalog.pg_class'::regclass AND d.objid = c.oid AND d.deptype = 'e'),
        (SELECT pn.nspname::text FROM pg_catalog.pg_inherits i
            JOIN pg_catalog.pg_class p ON p.oid = i.inhparent JOIN pg_catalog.pg_namespace pn ON pn.oid = p.relnamespace
            WHERE c.relispartition AND i.inhrelid = c.oid)
    FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND c.relpersistence <> 't'
        AND n.nspname NOT IN ('pg_catalog', 'information_schema') ORDER BY 1, 2";

const MYSQL_TABLES: &str =
    "SELECT table_schema, table_name, BINARY table_schema <=> DATABASE(), table_type = 'SEQUENCE'
    FROM information_schema.tables
    WHERE table_schema NOT IN ('information_schema', 'performance_schema', 'mysql', 'sys') ORDER BY 1, 2";
const MYSQL_KEYS: &str = "SELECT table_schema, table_name, column_name FROM information_schema.statistics
    WHERE index_name = 'PRIMARY' ORDER BY seq_in_index";

/// A table or view.
pub(in crate::source) struct Relation {
    pub listed: Listed,
    /// Empty if it has none.
    pub primary_key: Vec<String>,
    pub role: Role,
}

pub(in crate::source) enum Role {
    Data,
    /// The database or one of its extensions keeps it for itself.
    Internal,
    /// Its rows are also those of a table in that schema.
    Partition {
        parent_schema: String,
    },
}

impl Role {
    fn internal_if(is_internal: bool) -> Self {
        if is_internal { Self::Internal } else { Self::Data }
    }
}

pub(in crate::source) fn list_relations(database: &Database, progress: &Progress) -> Result<Vec<Relation>> {
    match database {
        Database::Sqlite { path, .. } => in_sqlite(path),
        #[cfg(feature = "duckdb")]
        Database::DuckDb { path, .. } => in_duckdb(&super::duckdb::open(path)?).map_err(crate::duckdb_library::failure),
        #[cfg(not(feature = "duckdb"))]
        Database::DuckDb { .. } => Err(crate::duckdb_library::missing()),
        Database::Server(url) => match url.server {
            Server::Postgres => in_postgres(url, progress),
            Server::MySql => in_mysql(url, progress),
            Server::Trino => in_trino(url, progress),
        },
    }
}

fn in_sqlite(path: &Path) -> Result<Vec<Relation>> {
    let (connection, _) = sqlite::open(path)?;
    let list = || {
        let mut key_columns = connection.prepare(SQLITE_KEY)?;
        let mut tables = connection.prepare(SQLITE_TABLES)?;
        let relations = tables.query_map([], |row| {
            let (name, kind): (String, String) = (row.get(0)?, row.get(1)?);
            let mut primary_key = Vec::new();
            // Asking for the columns of a broken view would fail, and hide the sound tables.
            if kind == "table" {
                primary_key = key_columns.query_map([&name], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?;
            }
            let listed = Listed { schema: "main".into(), name, is_visible: true };
            Ok(Relation { listed, primary_key, role: Role::internal_if(kind == "shadow") })
        })?;
        relations.collect::<rusqlite::Result<Vec<_>>>()
    };
    list().map_err(sqlite::failure)
}

#[cfg(feature = "duckdb")]
fn in_duckdb(connection: &::duckdb::Connection) -> ::duckdb::Result<Vec<Relation>> {
    const KEYS: &str = "SELECT schema_name, table_name, unnest(constraint_column_names) FROM duckdb_constraints()
        WHERE database_name = current_database() AND constraint_type = 'PRIMARY KEY'";
    let mut keys = PrimaryKeys::default();
    for column in connection.prepare(KEYS)?.query_map([], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)))? {
        keys.add(column?);
    }
    let tables = super::duckdb::list_tables(connection)?;
    Ok(tables.into_iter().map(|listed| keys.give_to(listed, Role::Data)).collect())
}

fn in_postgres(url: &DatabaseUrl, progress: &Progress) -> Result<Vec<Relation>> {
    let relation = |row: &::postgres::Row| {
        let listed = Listed { schema: row.try_get(0)?, name: row.try_get(1)?, is_visible: row.try_get(2)? };
        let role = match row.try_get(5)? {
            Some(parent_schema) => Role::Partition { parent_schema },
            None => Role::internal_if(row.try_get(4)?),
        };
        Ok(Relation { listed, primary_key: row.try_get(3)?, role })
    };
    let rows = postgres_login::log_in(url, progress)?.query(POSTGRES_TABLES, &[]);
    let relations: Result<_, ::postgres::Error> = rows.and_then(|rows| rows.iter().map(relation).collect());
    relations.map_err(|error| server::failure(url, &error))
}

fn in_mysql(url: &DatabaseUrl, progress: &Progress) -> Result<Vec<Relation>> {
    let mut connection = mysql::log_in(url, progress)?;
    let mut list = || -> ::mysql::Result<_> {
        connection.query_drop("SET NAMES utf8mb4")?;
        let mut keys = PrimaryKeys::default();
        for column in connection.query_opt(MYSQL_KEYS)? {
            keys.add(column?);
        }
        let mut relations = Vec::new();
        for row in connection.query_opt(MYSQL_TABLES)? {
            let (schema, name, is_visible, is_sequence) = row?;
            relations.push(keys.give_to(Listed { schema, name, is_visible }, Role::internal_if(is_sequence)));
        }
        Ok(relations)
    };
    list().map_err(|error| mysql::failure(url, &error))
}

/// It has no primary keys.
fn in_trino(url: &DatabaseUrl, progress: &Progress) -> Result<Vec<Relation>> {
    let tables = trino::list_tables(url, progress)?;
    Ok(tables.into_iter().map(|listed| Relation { listed, primary_key: Vec::new(), role: Role::Data }).collect())
}

/// The columns of each primary key, by schema and table.
#[derive(Default)]
struct PrimaryKeys(HashMap<(String, String), Vec<String>>);

impl PrimaryKeys {
    fn add(&mut self, (schema, table, column): (String, String, String)) {
        self.0.entry((schema, table)).or_default().push(column);
    }

    fn give_to(&mut self, listed: Listed, role: Role) -> Relation {
        let primary_key = self.0.remove(&(listed.schema.clone(), listed.name.clone())).unwrap_or_default();
        Relation { listed, primary_key, role }
    }
}
