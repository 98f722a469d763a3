//! A draft from the manifest of a dbt project, or from those of its two targets.
//!
//! A manifest holds no connection, so what no URL gives is left to a variable.

use std::path::Path;

use indexmap::IndexMap;

use super::manifest::{Manifest, Relation, Schema};
use super::sections::Draft;
use super::url::WrittenUrl;
use crate::error::{Error, Result};
use crate::project::target_database::TARGET_SCHEMA;
use crate::text::quoted;

const TARGETS: [&str; 2] = ["prod", "dev"];

pub(super) fn draft(paths: &[&Path], urls: &[&str]) -> Result<Draft> {
    let manifests = paths.iter().map(|path| Manifest::read(path)).collect::<Result<Vec<_>>>()?;
    let (Some(prod), Some(dev)) = (manifests.first(), manifests.last()) else {
        return Err(Error::usage("no manifest is named").advise("name dbt's target/manifest.json"));
    };
    if let [path] = paths {
        check_holds_for_both(dev).map_err(|error| error.of(path.display()))?;
    }
    let [prod_url, dev_url] =
        targets(urls, [prod, dev].map(|manifest| manifest.target_schema.as_deref()), paths.len())?;
    let mut draft = Draft::with_targets(&prod_url, &dev_url);

    // Under another alias a model is another table, and its readers lose the old one.
    let mut pairs: IndexMap<_, [Option<&Relation>; 2]> = IndexMap::new();
    for (side, manifest) in [prod, dev].into_iter().enumerate() {
        for relation in &manifest.relations {
            pairs.entry((&relation.id, &relation.table)).or_default()[side] = Some(relation);
        }
    }
    for sides in pairs.into_values() {
        add_dataset(&mut draft, sides);
    }
    Ok(draft)
}

/// One manifest tells of the other target only where the schemas are named in dbt's default way.
fn check_holds_for_both(manifest: &Manifest) -> Result<()> {
    let Some(relation) = manifest.relations.iter().find(|relation| matches!(relation.schema, Schema::Computed(_)))
    else {
        return Ok(());
    };
    Err(Error::usage(format_args!(
        "the project's own macro names the schema of {}, so its schema in the other target is unknown",
        quoted(&relation.name)
    ))
    .advise("name two manifests, prod's and then dev's; `dbt parse --target prod --target-path prod` writes one"))
}

fn targets(urls: &[&str], [prod_schema, dev_schema]: [Option<&str>; 2], manifests: usize) -> Result<[String; 2]> {
    let (prod, dev) = match urls {
        [] => (WrittenUrl::variable("PROD_URL"), WrittenUrl::variable("DEV_URL")),
        [both] => (WrittenUrl::new(both, "PROD")?, WrittenUrl { schema: None, ..WrittenUrl::new(both, "PROD")? }),
        [prod, dev, ..] => (WrittenUrl::new(prod, "PROD")?, WrittenUrl::new(dev, "DEV")?),
    };
    // A lone manifest is dev's, unless prod's URL names its schema.
    let defaults = if manifests > 1 {
        [prod_schema, dev_schema]
    } else if prod.schema.as_deref() != dev_schema {
        [Some("${PROD_SCHEMA}"), dev_schema]
    } else if prod.database == dev.database {
        [prod_schema, Some("${DEV_SCHEMA}")]
    } else {
        [prod_schema, dev_schema]
    };
    Ok([(prod, defaults[0]), (dev, defaults[1])]
        .map(|(url, default)| url.with_schema(url.schema.as_deref().or(default))))
}

fn add_dataset(draft: &mut Draft, [old, new]: [Option<&Relation>; 2]) {
    let Some(relation) = new.or(old) else { return };
    draft.add_table(&[&relation.name, &relation.table, &relation.id], &relation.table);

    let schemas = [old, new].map(|side| match side {
        Some(own) => schema_setting(&own.schema),
        // What a macro named for one target says nothing of the other, where the table is absent anyway.
        None if matches!(relation.schema, Schema::Computed(_) | Schema::Shared(_)) => None,
        None => schema_setting(&relation.schema),
    });
    match &schemas {
        [None, None] => {}
        [Some(old), Some(new)] if old == new => draft.set("schema", new),
        _ => {
            let named = TARGETS.iter().zip(&schemas).filter_map(|(target, schema)| Some((*target, schema.as_deref()?)));
            draft.set_by_target("schema", &named.collect::<Vec<_>>());
        }
    }
    // The old key is the one that both versions are likely to have.
    draft.set_key(&old.filter(|old| !old.key.is_empty()).unwrap_or(relation).key);
    draft.set_list("tags", &relation.tags);
    draft.set("defined_in", &relation.file);
}

fn schema_setting(schema: &Schema) -> Option<String> {
    match schema {
        Schema::OfTarget => None,
        Schema::Suffixed(custom) => Some(format!("{TARGET_SCHEMA}_{custom}")),
        Schema::Shared(name) | Schema::Computed(name) => Some(name.clone()),
    }
}
