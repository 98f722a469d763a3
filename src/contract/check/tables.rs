//! Finds each table of a contract's file in a database, a workbook or a folder: by physical name, or else by name.

use std::path::Path;

use super::CheckOptions;
use crate::contract::ContractFile;
use crate::error::{Error, ErrorKind, Result};
use crate::source::{self, InputFormat, Sheets, Source, is_hidden, is_zip_name, split_name};
use crate::text::{quoted, some_quoted};

/// The source of each table, or `None` if it is missing. What `--table` gives comes first.
pub(super) fn locate(file: &ContractFile, source: &Source, options: &CheckOptions) -> Result<Vec<Option<Source>>> {
    let Some(mut holder) = Holder::open(source)? else {
        let way_out = "check it against a database, a workbook or a folder, or choose one, as in contract.yml#orders";
        return Err(file.several_tables().advise(way_out));
    };
    let mut sources = Vec::new();
    for contract in file.tables() {
        let names = contract.own_names();
        let mut found = options.given_table(&names).cloned();
        for name in names {
            if found.is_none() {
                found = holder.find(name, options)?;
            }
        }
        sources.push(found);
    }
    match holder {
        // Then it may be the database itself that is not there.
        Holder::Database { first_failure: Some(error), .. } if sources.iter().all(Option::is_none) => Err(error),
        _ => Ok(sources),
    }
}

/// A source that holds several tables.
enum Holder<'a> {
    Database { url: &'a Source, first_failure: Option<Error> },
    Workbook(Sheets),
    Folder { path: &'a Path, entries: Vec<String> },
}

impl<'a> Holder<'a> {
    fn open(source: &'a Source) -> Result<Option<Self>> {
        if source.leaves_table_open() {
            return Ok(Some(Self::Database { url: source, first_failure: None }));
        }
        if let Some(path) = source.as_folder() {
            let entries = datasets_in(path).map_err(|error| error.of(source))?;
            return Ok(Some(Self::Folder { path, entries }));
        }
        Ok(Sheets::open(source.of_every_sheet().as_ref().unwrap_or(source))?.map(Self::Workbook))
    }

    fn find(&mut self, name: &str, options: &CheckOptions) -> Result<Option<Source>> {
        match self {
            Self::Database { url, first_failure } => {
                let Some(table) = url.or_table(name) else { return Ok(None) };
                match source::open(&table, &options.reading.read) {
                    Ok(_) => Ok(Some(table)),
                    Err(error) if error.kind() == ErrorKind::NotFound => {
                        first_failure.get_or_insert(error);
                        Ok(None)
                    }
                    Err(error) => Err(error),
                }
            }
            Self::Workbook(sheets) => Ok(choose(&sheets.names, name, |sheet| sheet)?.map(|sheet| sheets.source(sheet))),
            Self::Folder { path, entries } => {
                let entry =
                    choose(entries, name, |entry| split_name(entry).0).map_err(|error| error.of(path.display()))?;
                Ok(entry.map(|entry| Source::new(path.join(entry))))
            }
        }
    }
}

/// The names of the folders and data files in `folder`. A profile counts only where its data is not beside it.
fn datasets_in(folder: &Path) -> Result<Vec<String>> {
    let (mut data, mut profiles) = (Vec::new(), Vec::new());
    for entry in folder.read_dir()? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        match split_name(&name).1 {
            _ if is_hidden(&name) => {}
            Some(InputFormat::Profile) => profiles.push(name),
            format if format.is_some() || is_zip_name(&name) || entry.path().is_dir() => data.push(name),
            _ => {}
        }
    }
    profiles.retain(|profile| data.iter().all(|name| split_name(name).0 != split_name(profile).0));
    data.extend(profiles);
    data.sort();
    Ok(data)
}

/// The one entry that is called `name`, whole or by its `stem`. Case counts only if some entry agrees in it.
fn choose<'e>(entries: &'e [String], name: &str, stem: fn(&str) -> &str) -> Result<Option<&'e str>> {
    let entries = entries.iter().map(String::as_str);
    let mut found: Vec<_> = entries.clone().filter(|entry| *entry == name || stem(entry) == name).collect();
    if found.is_empty() {
        found = entries.filter(|entry| stem(entry).eq_ignore_ascii_case(name)).collect();
    }
    if found.len() > 1 {
        return Err(Error::usage(format_args!("the table {} could be any of {}", quoted(name), some_quoted(&found)))
            .advise(format_args!("choose with --table {name}=SOURCE")));
    }
    Ok(found.pop())
}
