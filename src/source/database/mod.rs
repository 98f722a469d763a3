//! Database tables. Each is read once, in one read-only query, and spooled.
//!
//! A database is one file with a `connect` that gives a [`table::Table`].

mod aggregates;
#[cfg(feature = "duckdb")]
mod duckdb;
mod lazy;
mod mysql;
mod mysql_types;
mod postgres;
mod postgres_login;
mod postgres_passwords;
mod postgres_types;
mod pushdown;
mod query;
mod relations;
mod request;
mod server;
mod sqlite;
mod sqlite_kinds;
mod sqlite_math;
mod sqlite_open;
mod table;
mod tls;
mod tls_identity;
mod trino;

pub(crate) use aggregates::Greatest;
pub(super) use lazy::LazyTable;
pub(crate) use lazy::greatest_value;
pub(super) use relations::{Relation, Role, list_relations};
pub(super) use trino::download;
pub(crate) use trino::{CellSql, Cluster, ClusterCell, ClusterColumn, ClusterTable, Double, Reading, Suspicion, sql};
