//! What a database holds, for runs over many of its tables.
//!
//! A schema without tables is an error and never an empty list, since a misspelt name looks just the same.

use indexmap::{IndexMap, IndexSet};
use percent_encoding::percent_decode_str;

use super::address::{Address, Database, Server, Source, is_query};
use super::database::{Relation, Role, list_relations};
use crate::error::{Error, ErrorKind, Result};
use crate::progress::Progress;
use crate::text::{quoted, suggestion};

/// A whole database, or one schema of it.
#[derive(Clone, PartialEq)]
pub(crate) struct SchemaAddress {
    /// The URL up to its `#`, password and all.
    pub database: String,
    pub schema: Option<String>,
}

impl SchemaAddress {
    /// From `URL`, `URL#*`, `URL#schema` or `URL#schema.*`.
    pub fn new(url: &str) -> Self {
        let (database, fragment) = url.split_once('#').unwrap_or((url, ""));
        let has_host = database.split_once("://").is_some_and(|(_, rest)| !rest.starts_with('/'));
        if has_host && fragment.contains('@') {
            // The `#` may be in a password. Left whole, the URL is refused as malformed, and is never printed.
            return Self { database: url.into(), schema: None };
        }
        let schema = match fragment.strip_suffix(".*").unwrap_or(fragment) {
            "" | "*" => None,
            name => Some(percent_decode_str(name).decode_utf8_lossy().into_owned()),
        };
        Self { database: database.into(), schema }
    }

    /// `None` unless the source is a database that names no one table.
    pub fn of(source: &Source) -> Option<Self> {
        let (database, fragment) = source.split_table()?;
        (fragment.is_empty() || Self::is_asked_for(source)).then(|| Self::new(&format!("{database}#{fragment}")))
    }

    /// Whether the source ends in `#*` or `#schema.*`.
    pub fn is_asked_for(source: &Source) -> bool {
        let Some((_, fragment)) = source.split_table() else { return false };
        fragment == "*" || (fragment.ends_with(".*") && !is_query(fragment))
    }

    /// Fails if the URL is malformed. Nothing is opened.
    pub fn check(&self) -> Result<()> {
        self.source().address().map(drop)
    }

    /// As it is printed.
    pub fn source(&self) -> Source {
        match &self.schema {
            Some(schema) => Source::new(format!("{}#{}.*", self.database, escaped(schema))),
            None => Source::new(format!("{}#*", self.database)),
        }
    }
}

/// A table or view that is known to be there.
#[derive(Clone)]
pub(crate) struct CataloguedTable {
    pub source: Source,
    /// Empty if it has none.
    pub primary_key: Vec<String>,
}

pub(crate) struct Catalogue {
    url: String,
    database: Database,
    relations: Vec<Relation>,
}

impl Catalogue {
    pub fn read(address: &SchemaAddress, progress: &Progress) -> Result<Self> {
        let source = address.source();
        let Address::Table(database) = &*source.address()? else {
            return Err(Error::usage("this is no database").of(&source).advise("give its URL"));
        };
        let relations = list_relations(database, progress).map_err(|error| error.of(&source))?;
        Ok(Self { url: address.database.clone(), database: database.clone(), relations })
    }

    /// Whether `Orders` and `orders` are one name.
    pub fn ignores_case(&self) -> bool {
        !matches!(&self.database, Database::Server(url) if url.server != Server::Trino)
    }

    /// Every table of `schema`, or else of the database, by its shortest name there.
    pub fn tables(&self, schema: Option<&str>) -> Result<IndexMap<String, Result<CataloguedTable>>> {
        let mut tables = IndexMap::new();
        for relation in self.relations.iter().filter(|relation| self.is_dataset_of(schema, relation)) {
            let name = if schema.is_some() { relation.listed.name.clone() } else { relation.listed.shortest_name() };
            let table = if tables.contains_key(&name) { Err(ambiguous()) } else { self.table(relation) };
            tables.insert(name, table);
        }
        if tables.is_empty() { Err(self.no_tables(schema)) } else { Ok(tables) }
    }

    /// The table that is called `name` in `schema`. Without one, it is the table that `URL#name` reads.
    pub fn find(&self, schema: Option<&str>, name: &str) -> Result<Option<CataloguedTable>> {
        let found = match schema {
            Some(schema) => self.relations.iter().find(|Relation { listed, .. }| {
                self.is_same_name(&listed.schema, schema) && self.is_same_name(&listed.name, name)
            }),
            None => self.resolve(name),
        };
        found.map(|relation| self.table(relation)).transpose()
    }

    /// Whether `schema` has a table. Without one, whether any table is found by its name alone.
    pub fn has_tables(&self, schema: Option<&str>) -> bool {
        let mut own = self.relations.iter().filter(|relation| !matches!(relation.role, Role::Internal));
        own.any(|Relation { listed, .. }| match schema {
            Some(schema) => self.is_same_name(&listed.schema, schema),
            None => listed.is_visible,
        })
    }

    pub fn no_tables(&self, schema: Option<&str>) -> Error {
        let known: IndexSet<&str> = self.relations.iter().map(|relation| relation.listed.schema.as_str()).collect();
        let known: Vec<_> = known.into_iter().filter(|known| self.has_tables(Some(known))).collect();
        let cause = match schema {
            Some(schema) => format!("there is no schema {} with a table or view in it", quoted(schema)),
            None => "no table or view was found".into(),
        };
        let hint = match schema {
            _ if known.is_empty() => "check the database, and what this user may see".into(),
            Some(schema) => suggestion(schema, &known),
            None => format!("name a schema after the #: {}", suggestion("", &known)),
        };
        let address = SchemaAddress { database: self.url.clone(), schema: schema.map(String::from) };
        Error::new(ErrorKind::NotFound, cause).of(address.source()).advise(hint)
    }

    /// The address of a table, whether it is there or not.
    pub fn source(&self, schema: Option<&str>, name: &str) -> Source {
        let qualified = schema.map_or(name.into(), |schema| format!("{schema}.{name}"));
        let fragment = match self.database {
            Database::Sqlite { .. } => name.into(),
            Database::DuckDb { .. } => qualified,
            Database::Server(_) => escaped(&qualified),
        };
        Source::new(format!("{}#{fragment}", self.url))
    }

    fn is_dataset_of(&self, schema: Option<&str>, relation: &Relation) -> bool {
        let is_within = |other: &str| schema.is_none_or(|schema| self.is_same_name(schema, other));
        // The URL names one of MySQL's databases, which are its schemas, and it may name one schema of Trino's.
        let url_names_schema = match &self.database {
            Database::Server(url) if url.server == Server::Trino => url.database.iter().any(|path| path.contains('/')),
            Database::Server(url) => url.server == Server::MySql,
            Database::Sqlite { .. } | Database::DuckDb { .. } => false,
        };
        if url_names_schema && schema.is_none() && !relation.listed.is_visible {
            return false;
        }
        match &relation.role {
            Role::Data => is_within(&relation.listed.schema),
            Role::Internal => false,
            Role::Partition { parent_schema } => is_within(&relation.listed.schema) && !is_within(parent_schema),
        }
    }

    fn table(&self, relation: &Relation) -> Result<CataloguedTable> {
        let listed = &relation.listed;
        let is_sqlite = matches!(self.database, Database::Sqlite { .. });
        let fragment = if is_sqlite { listed.name.clone() } else { listed.qualified_name() };
        if is_query(&fragment) || is_query(&listed.name) {
            return Err(Error::usage("its name would be taken for a query").advise("rename it"));
        }
        // With dots in names, one address may fit two tables. The wrong one must not be read.
        if !self.resolve(&fragment).is_some_and(|found| std::ptr::eq(found, relation)) {
            return Err(ambiguous());
        }
        let source = self.source(Some(&listed.schema), &listed.name);
        Ok(CataloguedTable { source, primary_key: relation.primary_key.clone() })
    }

    /// What `URL#name` reads.
    fn resolve(&self, name: &str) -> Option<&Relation> {
        let is_called =
            |Relation { listed, .. }: &&Relation| listed.is_visible && self.is_same_name(&listed.name, name);
        let is_qualified = |Relation { listed, .. }: &&Relation| self.is_same_name(&listed.qualified_name(), name);
        self.relations.iter().find(is_called).or_else(|| self.relations.iter().find(is_qualified))
    }

    fn is_same_name(&self, one: &str, other: &str) -> bool {
        if self.ignores_case() { one.eq_ignore_ascii_case(other) } else { one == other }
    }
}

fn ambiguous() -> Error {
    Error::usage("two tables go by this name, since one of them has a dot in its own").advise("rename that one")
}

/// With the characters encoded that mean something after the `#` of a server's URL.
fn escaped(name: &str) -> String {
    name.replace('%', "%25").replace('@', "%40").replace('#', "%23")
}
