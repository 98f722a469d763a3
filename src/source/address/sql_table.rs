//! How a query that is written for a source's database names its table.

use super::parse::{Address, Database};
use super::query::is_query;
use super::source::Source;
use super::url::Server;

pub(crate) struct SqlTable {
    /// What encloses an identifier.
    pub quote: char,
    /// Whether a backslash in a text escapes what follows it.
    pub has_backslash_escapes: bool,
    /// The schema, if the address gives one, and the table. Empty if the source is itself a query, or an earlier version.
    pub path: Vec<String>,
}

impl Source {
    /// `None` unless it is in a database.
    pub(crate) fn sql_table(&self) -> Option<SqlTable> {
        let address = self.address().ok()?;
        let Address::Table(database) = &*address else { return None };
        let is_sqlite = matches!(database, Database::Sqlite { .. });
        let is_mysql = matches!(database, Database::Server(url) if matches!(url.server, Server::MySql));
        let is_trino = matches!(database, Database::Server(url) if url.server == Server::Trino);
        // Its name alone would stand for the latest version.
        let has_version = matches!(database, Database::Server(url) if url.version.is_some());
        let path = match database.table()? {
            table if is_query(table) || has_version => Vec::new(),
            table if is_sqlite => vec![table.into()],
            table if is_trino => table.splitn(3, '.').map(String::from).collect(),
            table => table.splitn(2, '.').map(String::from).collect(),
        };
        // In double quotes, SQLite would take the name of a missing column for a text.
        Some(SqlTable { quote: if is_sqlite || is_mysql { '`' } else { '"' }, has_backslash_escapes: is_mysql, path })
    }

    /// What `sql` gives in the same database. `None` unless it begins as a query that only reads.
    pub(crate) fn sibling_query(&self, sql: &str) -> Option<Self> {
        let query = format!("({sql})");
        if is_query(&query) { self.sibling_table(&query) } else { None }
    }
}
