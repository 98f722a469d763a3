//! A dataset's settings for the comparison of one pair, so that it can agree with the project's gate.

use std::path::Path;

use super::config::{Config, Dataset, SettingsFiles};
use super::dataset_settings::Settings;
use crate::error::{Error, Result};
use crate::text::{quoted, some_quoted};
use crate::{Options, RowOptions, Source};

/// `given` are the options of the command line, which win.
pub(crate) fn options_of_pair(
    file: &Path,
    files: SettingsFiles<'_>,
    selectors: &[String],
    sources: &[Source; 2],
    given: &Options,
) -> Result<Options> {
    let config = Config::find(files)?;
    let found = if selectors.is_empty() { datasets_of(&config, sources) } else { config.select(selectors)? };
    let [dataset] = found[..] else { return Err(not_one_dataset(&config, &found, sources).of(file.display())) };
    let settings = config.settings_of(Some(dataset));
    let mut options = settings.options(given);
    let has_profile = sources.iter().any(Source::is_named_as_profile);
    if (has_profile || options.schema_only) && options.rows.are_wanted() && !given.rows.are_wanted() {
        options.scope = options.scope_with_key();
        options.rows = RowOptions { exclude: options.rows.exclude, ..given.rows.clone() };
        if has_profile {
            options.notes.push("a profile holds no rows, so the dataset's key and tolerances were not used".into());
        }
    }
    if let Some(contract) = &settings.contract {
        let contract = quoted(&contract.to_string());
        options.notes.push(format!("the contract {contract} was not checked; `datasemver contract check` does that"));
    }
    Ok(options)
}

/// `None` unless settings nearby would have this pair compared in another way. Nobody named them, so a fault in them stops nothing.
pub(crate) fn note_on_unused_settings(sources: &[Source; 2]) -> Option<String> {
    let of_working_folder = Config::find(SettingsFiles { config: None, start: ".".as_ref(), rules: None });
    let beside_data = sources.iter().rev().map(|source| Config::beside(source, None));
    std::iter::once(of_working_folder).chain(beside_data).flatten().find_map(|config| {
        let found = datasets_of(&config, sources);
        let dataset = found.into_iter().find(|dataset| affect_a_comparison(&config.settings_of(Some(dataset))))?;
        let file = config.file.as_ref()?.display();
        Some(format!("the settings of {} in {file} were not used; --config applies them", quoted(&dataset.name)))
    })
}

/// Those of the new version, or else of the old.
fn datasets_of<'a>(config: &'a Config, [old, new]: &[Source; 2]) -> Vec<&'a Dataset> {
    let of_new = config.datasets_at(new);
    if of_new.is_empty() { config.datasets_at(old) } else { of_new }
}

fn not_one_dataset(config: &Config, found: &[&Dataset], sources: &[Source; 2]) -> Error {
    if !found.is_empty() {
        let names: Vec<_> = found.iter().map(|dataset| &dataset.name).collect();
        return Error::usage(format_args!("{} all fit this pair", some_quoted(&names)))
            .advise("choose one with --select NAME");
    }
    let [old, new] = sources.each_ref().map(|source| quoted(&source.to_string()));
    let error = Error::usage(format_args!("it names no dataset at {old} or {new}"));
    let names: Vec<_> = config.datasets.iter().map(|dataset| &dataset.name).collect();
    if names.is_empty() {
        return error.advise("add [datasets.NAME] with its path, or leave out --config");
    }
    error.advise(format_args!("say which it is with --select NAME; it has {}", some_quoted(&names)))
}

fn affect_a_comparison(Settings { read, scope, rows, update, rules, consumers, .. }: &Settings) -> bool {
    let reads_otherwise = read.delimiter.is_some()
        || read.encoding.is_some()
        || read.header_row.is_some()
        || read.date_order.is_some()
        || read.decimal_mark.is_some()
        || read.null_values.is_some();
    let narrows = scope.filter.is_some() || !scope.columns.is_empty() || !rows.exclude.is_empty();
    let pairs_otherwise = !scope.renames.is_empty() || scope.ignore_name_case || rows.are_wanted();
    let judges_otherwise = update.is_some() || *rules != crate::Rules::default() || !consumers.is_empty();
    reads_otherwise || narrows || pairs_otherwise || judges_otherwise
}
