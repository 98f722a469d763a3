//! A draft from the catalogues of one or two databases.

use indexmap::IndexMap;

use super::sections::Draft;
use super::url::WrittenUrl;
use crate::error::Result;
use crate::progress::Progress;
use crate::project::variables::expand;
use crate::source::{Catalogue, SchemaAddress};

pub(super) fn draft(urls: &[&str], progress: &Progress) -> Result<Draft> {
    let mut targets = ["${PROD_URL}".to_owned(), "${DEV_URL}".to_owned()];
    let mut keys: IndexMap<String, Vec<String>> = IndexMap::new();
    for ((url, prefix), target) in urls.iter().zip(["PROD", "DEV"]).zip(&mut targets) {
        let written = WrittenUrl::new(url, prefix)?;
        *target = written.with_schema(written.schema.as_deref());
        let address = SchemaAddress::new(&expand(url)?);
        for (name, table) in Catalogue::read(&address, progress)?.tables(address.schema.as_deref())? {
            let key = table.map_err(|error| error.of(&name))?.primary_key;
            // A key that the two do not agree on is left for each run to choose.
            let known = keys.entry(name).or_insert_with(|| key.clone());
            if *known != key {
                known.clear();
            }
        }
    }
    if urls.len() == 1 && targets[0].contains('#') {
        targets[1].push_str("#${DEV_SCHEMA}");
    }
    let mut draft = Draft::with_targets(&targets[0], &targets[1]);
    for (table, key) in keys {
        draft.add_table(&[&table], &table);
        draft.set_key(&key);
    }
    Ok(draft)
}
