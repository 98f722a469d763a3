//! Finds each sheet of two workbooks, as `diff a.xlsx#* b.xlsx#*` asks. Sheets are paired by name.

use super::batch::{Batch, Data, Job, JobSide, Skipped};
use super::dataset_settings::Settings;
use crate::error::{Error, Result};
use crate::source::Sheets;
use crate::{Rules, Source};

pub(crate) fn find(sources: &[Source; 2], rules: &Rules) -> Result<Batch> {
    let [from, to] = sources.each_ref().map(|source| source.of_every_sheet().unwrap_or_else(|| source.clone()));
    let (old, new) = (open(&from)?, open(&to)?);
    let settings = Settings::under(rules);
    let mut batch = Batch { from: from.to_string(), to: to.to_string(), ..Batch::default() };
    let added = new.names.iter().filter(|name| !old.names.contains(name));
    for name in old.names.iter().chain(added) {
        match (side(&old, name), side(&new, name)) {
            (Err(error), _) | (_, Err(error)) => batch.skipped.push(Skipped::failure(name, &error)),
            (Ok(old), Ok(new)) if old.data.is_none() && new.data.is_none() => {}
            (Ok(old), Ok(new)) => batch.jobs.push(Job {
                path: name.clone(),
                renamed_from: None,
                settings: settings.clone(),
                base_settings: None,
                primary_keys: None,
                sidecar: new.home.sidecar_path(),
                old,
                new,
                notes: Vec::new(),
            }),
        }
    }
    if batch.jobs.is_empty() && batch.skipped.is_empty() {
        return Err(Error::damaged("every sheet is empty").of(&to).advise("check the step that wrote it"));
    }
    Ok(batch)
}

fn open(source: &Source) -> Result<Sheets> {
    Sheets::open(source)?.ok_or_else(|| {
        Error::usage("#* compares the sheets of two whole workbooks, and this is none")
            .of(source)
            .advise("write old.xlsx#* new.xlsx#*, or choose one sheet with #NAME")
    })
}

/// An empty sheet is as good as none.
fn side(sheets: &Sheets, name: &str) -> Result<JobSide> {
    let home = sheets.source(name);
    let exists = sheets.names.iter().any(|known| known == name) && !sheets.is_empty(name)?;
    Ok(JobSide { data: if exists { Some(Data::At(home.clone())) } else { None }, home })
}
