//! Finds each table of two databases or schemas, as `diff URL#prod.* URL#dev.*` asks. Tables are paired by name.

use indexmap::IndexMap;

use super::batch::{Batch, Data, Job, JobSide, Skipped};
use super::dataset_settings::Settings;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::source::{Catalogue, CataloguedTable, SchemaAddress};
use crate::{Rules, Source};

pub(crate) fn find([old, new]: &[Source; 2], rules: &Rules, progress: &Progress) -> Result<Batch> {
    let address = |source: &Source| {
        SchemaAddress::of(source).ok_or_else(|| {
            Error::usage("the other side is every table of a database, and this is not")
                .of(source)
                .advise("end both URLs with #* or #SCHEMA.*, or both with a table")
        })
    };
    let addresses = [address(old)?, address(new)?];
    let [from, to] = addresses.each_ref().map(|address| address.source().to_string());
    let mut batch = Batch { from, to, ..Batch::default() };
    add_every_table(&mut batch, &addresses, &Settings::under(rules), progress)?;
    Ok(batch)
}

pub(super) fn add_every_table(
    batch: &mut Batch,
    [from, to]: &[SchemaAddress; 2],
    settings: &Settings,
    progress: &Progress,
) -> Result<()> {
    let (old, new) = (Catalogue::read(from, progress)?, Catalogue::read(to, progress)?);
    let old_tables = old.tables(from.schema.as_deref())?;
    let mut new_tables = new.tables(to.schema.as_deref())?;
    let ignores_case = old.ignores_case() || new.ignores_case();

    let mut pairs = Vec::new();
    for (name, table) in &old_tables {
        let mut counterpart = new_tables.shift_remove(name);
        if counterpart.is_none() && ignores_case {
            counterpart = take_in_other_case(&mut new_tables, name, |other| old_tables.contains_key(other));
        }
        pairs.push((name.clone(), Some(table.clone()), counterpart));
    }
    pairs.extend(new_tables.into_iter().map(|(name, table)| (name, None, Some(table))));

    for (name, before, after) in pairs {
        match (before.transpose(), after.transpose()) {
            (Err(error), _) | (_, Err(error)) => batch.skipped.push(Skipped::failure(&name, &error)),
            (Ok(before), Ok(after)) => batch.jobs.push(Job {
                renamed_from: None,
                settings: Settings { name: Some(name.clone()), ..settings.clone() },
                base_settings: None,
                primary_keys: Some([&before, &after].map(primary_key)),
                old: side(before, old.source(from.schema.as_deref(), &name)),
                new: side(after, new.source(to.schema.as_deref(), &name)),
                sidecar: None,
                notes: Vec::new(),
                path: name,
            }),
        }
    }
    Ok(())
}

fn take_in_other_case<T>(tables: &mut IndexMap<String, T>, name: &str, is_paired: impl Fn(&str) -> bool) -> Option<T> {
    let index = tables.keys().position(|other| other.eq_ignore_ascii_case(name) && !is_paired(other))?;
    tables.shift_remove_index(index).map(|(_, table)| table)
}

fn primary_key(table: &Option<CataloguedTable>) -> Vec<String> {
    table.as_ref().map(|table| table.primary_key.clone()).unwrap_or_default()
}

fn side(table: Option<CataloguedTable>, if_absent: Source) -> JobSide {
    match table {
        Some(table) => JobSide { data: Some(Data::At(table.source.clone())), home: table.source },
        None => JobSide { data: None, home: if_absent },
    }
}
