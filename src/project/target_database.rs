//! Looks a dataset up in a target that is a database or a schema.
//!
//! A table that is absent from the old side counts as added, which passes most gates. So absence is believed only where
//! the schema is known to be the right one.

use super::config::Config;
use super::variables::expand;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::source::{Catalogue, SchemaAddress, Source};

/// In a dataset's `schema`, it stands for the target's own.
pub(super) const TARGET_SCHEMA: &str = "{schema}";

pub(super) struct TargetDatabase {
    catalogue: Catalogue,
    schema: Option<String>,
    /// Whether the target's schema, or one that is named after it, has a table.
    is_schema_in_use: bool,
}

pub(super) struct Lookup {
    /// Where the table is or would be.
    pub source: Source,
    /// `None` if the table is absent, and empty if it has no key.
    pub primary_key: Option<Vec<String>>,
    /// Whether the target's own schema had no say in it.
    pub has_fixed_schema: bool,
}

impl TargetDatabase {
    pub fn open(config: &Config, target: &str, address: &SchemaAddress, progress: &Progress) -> Result<Self> {
        let catalogue = Catalogue::read(address, progress)?;
        let schema = address.schema.clone();
        let mut is_schema_in_use = catalogue.has_tables(schema.as_deref());
        if let Some(schema) = &schema {
            let written = config.datasets.iter().filter_map(|dataset| dataset.schema_in(target));
            let mut derived = written.filter(|written| written.contains(TARGET_SCHEMA));
            is_schema_in_use |= derived.any(|name| catalogue.has_tables(Some(&name.replace(TARGET_SCHEMA, schema))));
        }
        Ok(Self { catalogue, schema, is_schema_in_use })
    }

    /// `written` is the dataset's `schema` for this target.
    pub fn find(&self, written: Option<&str>, name: &str) -> Result<Lookup> {
        let written = written.map(expand).transpose()?;
        let has_fixed_schema = written.as_ref().is_some_and(|written| !written.contains(TARGET_SCHEMA));
        let schema = match (written, &self.schema) {
            (None, own) => own.clone(),
            (Some(written), Some(own)) => Some(written.replace(TARGET_SCHEMA, own)),
            (Some(written), None) if has_fixed_schema => Some(written),
            (Some(_), None) => {
                return Err(Error::usage(format_args!("its schema has {TARGET_SCHEMA}, and the target names none"))
                    .advise("end the target's URL with #SCHEMA"));
            }
        };
        let schema = schema.as_deref();
        if let Some(table) = self.catalogue.find(schema, name)? {
            return Ok(Lookup { source: table.source, primary_key: Some(table.primary_key), has_fixed_schema });
        }
        let stated = match name.split_once('.') {
            Some((qualifier, _)) if schema.is_none() => Some(qualifier),
            _ => schema.filter(|_| has_fixed_schema),
        };
        match stated {
            Some(_) if !self.catalogue.has_tables(stated) => Err(self.catalogue.no_tables(stated)),
            None if !self.is_schema_in_use => Err(self.catalogue.no_tables(self.schema.as_deref())),
            _ => Ok(Lookup { source: self.catalogue.source(schema, name), primary_key: None, has_fixed_schema }),
        }
    }
}
