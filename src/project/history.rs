//! The jobs for the datasets that changed between two revisions, in git or in DVC.

use std::path::{Path, PathBuf};

use super::config::split_sheet;
use super::grouping::Grouping;
use super::recognise::is_json_table;
use super::repository::Repository;
use super::{Batch, Config, Data, Dataset, FILE_NAME, Job, Skipped};
use crate::error::{Error, ErrorKind, Result};
use crate::model::Side;
use crate::source::{InputFormat, split_name};

/// What the user asked to have compared.
pub(crate) struct Range<'a> {
    /// A folder in the repository. `paths` start there.
    pub folder: &'a Path,
    pub from: &'a str,
    /// `None` for the working tree.
    pub to: Option<&'a str>,
    pub paths: &'a [PathBuf],
    pub selectors: &'a [String],
}

/// A file's path from the top on each side that has it.
pub(super) type FileChange = [Option<String>; 2];

/// What holds the data: git itself, or DVC.
pub(super) trait Store {
    fn holds(&self, side: Side, path: &str) -> Result<bool>;
    /// Whether a change to this path would be seen.
    fn watches(&self, path: &str) -> Result<bool>;
    /// The dataset at `path`, with the `#Sheet` that may follow.
    fn data(&self, job: &mut Job<'_>, side: Side, path: (&str, &str)) -> Result<Data>;
}

/// A dataset of the settings, at a path from the top.
struct Listed<'a> {
    dataset: &'a Dataset,
    path: String,
    sheet: String,
}

/// `folders` are known to be one dataset each.
pub(super) fn collect<'a>(
    config: &'a Config,
    (repository, store): (&Repository, &dyn Store),
    range: &Range<'_>,
    (changes, folders): (&[FileChange], &[String]),
) -> Result<Batch<'a>> {
    let (selected, listed) = (config.select(range.selectors)?, listed(config, repository));
    let wanted =
        range.paths.iter().map(|path| watched(store, repository.path_from_top(range.folder, path), path.display()));
    let wanted = wanted.collect::<Result<Vec<_>>>()?;
    for dataset in selected.iter().filter(|dataset| range.selectors.contains(&dataset.name)) {
        let mut places = listed.iter().filter(|listed| listed.dataset.name == dataset.name).map(|listed| &listed.path);
        watched(store, places.find(|path| store.watches(path).unwrap_or(true)).cloned(), &dataset.name)?;
    }

    let [from, to] = repository.names.clone();
    let mut batch = Batch { from, to, ..Batch::default() };
    // A change must not hide itself by editing the settings.
    let settings = config.file.as_ref().and_then(|file| repository.path_from_top(Path::new("."), file));
    let settings_changed = settings.is_some() && changes.iter().any(|change| change.contains(&settings));
    if settings_changed {
        batch.notes.push(format!("{FILE_NAME} changed too; its new settings were used, but for ignore"));
    }
    let ignored = config.ignore.iter().filter(|_| !settings_changed);
    let grouping = Grouping {
        repository,
        changes,
        known: listed.iter().map(|listed| &listed.path).chain(folders).map(String::as_str).collect(),
        wanted: &wanted,
        ignored: ignored.filter_map(|path| repository.path_from_top(&config.root, path.as_ref())).collect(),
    };
    for paths in grouping.datasets(store)? {
        let Some(path) = paths[1].as_ref().or(paths[0].as_ref()) else { continue };
        let is_here = |listed: &&Listed<'_>| paths.iter().flatten().any(|path| *path == listed.path);
        let is_selected = |listed: &&Listed<'_>| selected.iter().any(|dataset| dataset.name == listed.dataset.name);
        let mut views: Vec<_> = listed.iter().filter(is_here).filter(is_selected).map(Some).collect();
        let may_have_been_selected = settings_changed && paths[1].is_none();
        if views.is_empty() && (range.selectors.is_empty() || may_have_been_selected) {
            views.push(None);
        }
        for view in views {
            match job(repository, store, &paths, view) {
                Ok(_) if view.is_none() && !wanted.contains(path) && is_other_json(repository, &paths)? => {
                    let reason =
                        format!("it does not look like a table; name it as a PATH or in {FILE_NAME} if it is one");
                    batch.skipped.push(Skipped { path: path.clone(), reason, error: false });
                }
                Ok(job) => batch.jobs.push(job),
                Err(error) => batch.skipped.push(Skipped::failure(path, &error)),
            }
        }
    }
    let table = |Listed { dataset, path, sheet }: &Listed<'_>| {
        (dataset.name.clone(), repository.source(Side::New, &format!("{path}{sheet}")))
    };
    batch.tables = listed.iter().filter(|listed| repository.top.join(&listed.path).exists()).map(table).collect();
    Ok(batch)
}

fn listed<'a>(config: &'a Config, repository: &Repository) -> Vec<Listed<'a>> {
    let mut listed = Vec::new();
    for dataset in &config.datasets {
        let place = |address: String| {
            let (path, sheet) = split_sheet(&address);
            Some((repository.path_from_top(&config.root, path.as_ref())?, sheet.to_owned()))
        };
        let places: std::collections::BTreeSet<_> = config.paths_of(dataset).filter_map(place).collect();
        listed.extend(places.into_iter().map(|(path, sheet)| Listed { dataset, path, sheet }));
    }
    listed
}

/// What is asked for by name and cannot be seen would match no change, and pass the gate.
fn watched(store: &dyn Store, path: Option<String>, name: impl std::fmt::Display) -> Result<String> {
    match path {
        Some(path) if store.watches(&path)? => Ok(path),
        _ => Err(Error::new(ErrorKind::NotFound, "neither revision has this path")
            .of(name)
            .advise("check the spelling, and that it is not ignored by git; data in DVC needs `datasemver dvc`")),
    }
}

/// Whatever DVC tracks is data, so only what git has is looked into.
fn is_other_json(repository: &Repository, paths: &FileChange) -> Result<bool> {
    let is_json = |path: &String| split_name(path).1 == Some(InputFormat::Json);
    for (side, path) in
        [Side::Old, Side::New].into_iter().zip(paths).filter_map(|(side, path)| Some((side, path.as_ref()?)))
    {
        if !is_json(path) || !repository.holds(side, path)? || is_json_table(&repository.source(side, path)) {
            return Ok(false);
        }
    }
    Ok(true)
}

fn job<'a>(
    repository: &Repository,
    store: &dyn Store,
    paths: &FileChange,
    listed: Option<&Listed<'a>>,
) -> Result<Job<'a>> {
    let sheet = listed.map_or("", |listed| &listed.sheet);
    let [old, new] = [0, 1]
        .map(|side| format!("{}{sheet}", paths[side].as_ref().or(paths[1 - side].as_ref()).map_or("", String::as_str)));
    let versioned = [repository.source(Side::Old, &old), repository.source(Side::New, &new)];
    let mut job = Job {
        renamed_from: (old != new).then_some(old),
        path: new,
        dataset: listed.map(|listed| listed.dataset),
        sidecar: versioned[1].sidecar_path(),
        versioned: versioned.map(Some),
        ..Job::default()
    };
    for side in [Side::Old, Side::New] {
        job.data[side as usize] = match &paths[side as usize] {
            Some(_) if paths[1].is_none() => Some(Data::Unread),
            path => path.as_ref().map(|path| store.data(&mut job, side, (path, sheet))).transpose()?,
        };
    }
    Ok(job)
}
