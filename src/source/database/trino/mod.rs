//! Trino. Its tables can be downloaded like any database's, but mostly the cluster is given the work.
//!
//! `client` speaks the protocol, and `table` finds a table and its `column`s. Every value is turned into a `cell`, a text
//! that sorts and compares as the value does, so that one statement serves columns of any type and number. A `part` is
//! the rows and columns that are wanted, as the executors get them.

mod cell;
mod cell_sql;
mod client;
mod column;
mod download;
mod part;
pub(crate) mod sql;
mod table;

pub(crate) use cell::ClusterCell;
pub(crate) use cell_sql::{CellSql, Reading};
pub(crate) use client::{Cluster, Double};
pub(crate) use column::ClusterColumn;
pub(in crate::source) use download::download;
pub(crate) use part::{ClusterTable, Suspicion};
pub(super) use table::{TrinoTable, list_tables};
