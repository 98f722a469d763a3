//! Reads dbt's `manifest.json`: the relations that a project builds, and the key of each.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use crate::error::{Error, Result};

/// A model, seed or snapshot that is a table or view.
pub(super) struct Relation {
    /// Such as `model.shop.orders`.
    pub id: String,
    pub name: String,
    pub table: String,
    pub schema: Schema,
    /// Empty if the project states none.
    pub key: Vec<String>,
    pub tags: Vec<String>,
    pub file: String,
}

pub(super) enum Schema {
    OfTarget,
    /// dbt's default for a custom schema: the target's, an underscore, and this.
    Suffixed(String),
    /// A snapshot's `target_schema`, which is the same for every target.
    Shared(String),
    /// The project's own macro gave this name, and may give another for another target.
    Computed(String),
}

pub(super) struct Manifest {
    /// That of the target which the manifest was made for, if any node shows it.
    pub target_schema: Option<String>,
    pub relations: Vec<Relation>,
}

impl Manifest {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path).map_err(|error| error.of(path.display()))
    }

    fn parse(path: &Path) -> Result<Self> {
        let document: Document = serde_json::from_reader(BufReader::new(File::open(path)?)).map_err(|error| {
            Error::damaged(format_args!("this is no manifest of dbt: {error}"))
                .advise("name the target/manifest.json that `dbt parse` writes")
        })?;
        let built: Vec<_> = document.nodes.iter().filter(|(_, node)| node.is_relation()).collect();
        if built.is_empty() {
            return Err(Error::usage("it has no model, seed or snapshot").advise("run `dbt parse` in the project"));
        }
        let target_schema = built.iter().find_map(|(_, node)| node.target_schema()).map(String::from);
        let mut relations = Vec::new();
        for (id, node) in built {
            relations.push(Relation {
                id: id.clone(),
                name: node.name.clone(),
                table: node.alias.clone().unwrap_or_else(|| node.name.clone()),
                schema: node.schema_under(target_schema.as_deref()),
                key: document.key_of(id, node),
                tags: node.tags.clone(),
                file: node.original_file_path.replace('\\', "/"),
            });
        }
        Ok(Self { target_schema, relations })
    }
}

#[derive(Deserialize)]
struct Document {
    metadata: Metadata,
    nodes: BTreeMap<String, Node>,
}

#[derive(Deserialize)]
struct Metadata {
    adapter_type: Option<String>,
}

/// What a project may write in several shapes is kept as a [`Value`].
#[derive(Default, Deserialize)]
#[serde(default)]
struct Node {
    resource_type: String,
    name: String,
    alias: Option<String>,
    schema: Option<String>,
    original_file_path: String,
    tags: Vec<String>,
    config: NodeConfig,
    constraints: Vec<Constraint>,
    columns: BTreeMap<String, Column>,
    attached_node: Option<String>,
    depends_on: DependsOn,
    test_metadata: Option<Test>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NodeConfig {
    enabled: Option<bool>,
    materialized: Option<String>,
    schema: Option<String>,
    target_schema: Option<String>,
    unique_key: Value,
    snapshot_meta_column_names: Value,
    #[serde(rename = "where")]
    filter: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Column {
    constraints: Vec<Constraint>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Constraint {
    r#type: String,
    columns: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct DependsOn {
    nodes: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Test {
    name: String,
    kwargs: Value,
}

impl Document {
    /// The first of the keys that the project states which is made of columns, and not of expressions.
    fn key_of(&self, id: &str, node: &Node) -> Vec<String> {
        let mut unique_key = names_in(&node.config.unique_key);
        if node.resource_type == "snapshot" && !unique_key.is_empty() {
            // A snapshot has a row for each version of its key.
            let renamed = node.config.snapshot_meta_column_names["dbt_valid_from"].as_str();
            unique_key.push(renamed.unwrap_or("dbt_valid_from").into());
        }
        let tests: Vec<&Test> = self.nodes.values().filter_map(|node| node.test_of(id)).collect();
        let tested = |name: &str, argument: &str| -> Vec<Vec<String>> {
            tests.iter().filter(|test| test.name == name).map(|test| names_in(&test.kwargs[argument])).collect()
        };
        let never_null = tested("not_null", "column_name");
        let mut unique = tested("unique", "column_name");
        unique.sort_by_key(|key| (!never_null.contains(key), !key.concat().to_lowercase().ends_with("id")));
        let combinations = tested("unique_combination_of_columns", "combination_of_columns");

        let stated = [node.primary_key(), unique_key].into_iter().chain(unique).chain(combinations);
        let mut keys = stated.filter(|key| !key.is_empty()).map(|key| key.iter().map(|sql| self.column(sql)).collect());
        keys.find_map(|key: Option<Vec<String>>| key).unwrap_or_default()
    }

    /// The column that `sql` names. `None` for an expression.
    fn column(&self, sql: &str) -> Option<String> {
        for quote in ['"', '`'] {
            if let Some(name) = sql.strip_prefix(quote).and_then(|rest| rest.strip_suffix(quote)) {
                return (!name.contains(quote)).then(|| name.into());
            }
        }
        if sql.is_empty() || !sql.chars().all(|c| c.is_alphanumeric() || c == '_') {
            return None;
        }
        let folds_case = matches!(self.metadata.adapter_type.as_deref(), Some("postgres" | "redshift"));
        Some(if folds_case { sql.to_ascii_lowercase() } else { sql.into() })
    }
}

impl Node {
    fn is_enabled(&self) -> bool {
        self.config.enabled != Some(false)
    }

    fn is_relation(&self) -> bool {
        let is_built = matches!(self.resource_type.as_str(), "model" | "seed" | "snapshot");
        is_built && self.is_enabled() && self.config.materialized.as_deref() != Some("ephemeral")
    }

    /// The manifest does not state the target's schema, but a node's own shows it.
    fn target_schema(&self) -> Option<&str> {
        let schema = self.schema.as_deref().filter(|_| self.config.target_schema.is_none())?;
        match &self.config.schema {
            Some(custom) => schema.strip_suffix(custom.trim())?.strip_suffix('_'),
            None => Some(schema),
        }
    }

    fn schema_under(&self, target_schema: Option<&str>) -> Schema {
        let schema = self.schema.clone().unwrap_or_default();
        if self.config.target_schema.is_some() {
            return Schema::Shared(schema);
        }
        if target_schema.is_none() || self.target_schema() != target_schema {
            return Schema::Computed(schema);
        }
        self.config.schema.as_ref().map_or(Schema::OfTarget, |custom| Schema::Suffixed(custom.trim().into()))
    }

    fn primary_key(&self) -> Vec<String> {
        let is_primary = |constraint: &&Constraint| constraint.r#type == "primary_key";
        if let Some(constraint) = self.constraints.iter().find(is_primary) {
            return names_in(&constraint.columns);
        }
        let columns = self.columns.iter().filter(|(_, column)| column.constraints.iter().any(|own| is_primary(&own)));
        columns.map(|(name, _)| name.clone()).collect()
    }

    /// This node as a test of all the rows of the relation `id`.
    fn test_of(&self, id: &str) -> Option<&Test> {
        let test = self.test_metadata.as_ref()?;
        let is_attached = match &self.attached_node {
            Some(attached) => attached == id,
            None => self.depends_on.nodes == [id],
        };
        (is_attached && self.is_enabled() && self.config.filter.is_none()).then_some(test)
    }
}

/// From a list, or from text with commas.
fn names_in(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => text.split(',').map(|name| name.trim().into()).collect(),
        Value::Array(items) => items.iter().map(|item| item.as_str().unwrap_or_default().trim().into()).collect(),
        _ => Vec::new(),
    }
}
