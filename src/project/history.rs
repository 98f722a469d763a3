//! From the files that changed between two revisions to the datasets that they belong to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::config::{is_within, split_sheet};
use super::recognise::{is_data_file, is_json_table, parted_folder, profile_names};
use super::repository::Repository;
use super::{Batch, Config, Data, Dataset, Job, Skipped};
use crate::engine::Side;
use crate::error::{Error, ErrorKind, Result};
use crate::source::{InputFormat, PROFILE_SUFFIX, split_name};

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
    /// The dataset at `path`, with the `#Sheet` that may follow.
    fn data(&self, job: &mut Job<'_>, side: Side, path: (&str, &str)) -> Result<Data>;
}

struct Finder<'a, 'r> {
    repository: &'r Repository,
    /// Each dataset of the settings, with a path from the top and its `#Sheet`.
    listed: Vec<(&'a Dataset, String, String)>,
    wanted: Vec<String>,
    ignored: Vec<String>,
    /// Folders that are known to be one dataset each.
    folders: &'r [String],
}

pub(super) fn collect<'a>(
    config: &'a Config,
    (repository, store): (&Repository, &dyn Store),
    range: &Range<'_>,
    (changes, folders): (Vec<FileChange>, &[String]),
) -> Result<Batch<'a>> {
    let selected = config.select(range.selectors)?;
    let from_root = |path: &str| repository.path_from_top(&config.root, Path::new(path));
    let places = config.datasets.iter().flat_map(|dataset| config.paths_of(dataset).map(move |path| (dataset, path)));
    let listed = places
        .filter_map(|(dataset, path)| Some((dataset, from_root(split_sheet(&path).0)?, split_sheet(&path).1.into())));
    let mut listed: Vec<_> = listed.collect();
    listed.sort_by(|a, b| (&a.0.name, &a.1).cmp(&(&b.0.name, &b.1)));
    listed.dedup_by(|a, b| (&a.0.name, &a.1) == (&b.0.name, &b.1));
    let wanted = range.paths.iter().map(|path| wanted_path(repository, store, range, path)).collect::<Result<_>>()?;
    let finder = Finder {
        repository,
        listed,
        wanted,
        ignored: config.ignore.iter().filter_map(|path| from_root(path)).collect(),
        folders,
    };

    let [from, to] = repository.names.clone();
    let mut batch = Batch { from, to, ..Batch::default() };
    let settings = config.file.as_ref().and_then(|file| repository.path_from_top(Path::new("."), file));
    if settings.is_some() && changes.iter().any(|change| change[0] == settings) {
        batch.notes.push(format!("{} changed too, and its new settings were used", super::FILE_NAME));
    }
    for paths in finder.datasets(changes, store)? {
        let Some(path) = paths[1].as_ref().or(paths[0].as_ref()) else { continue };
        let is_here = |place: &String| paths.iter().flatten().any(|path| path == place);
        let mut views: Vec<_> = finder
            .listed
            .iter()
            .filter(|(_, place, _)| is_here(place))
            .map(|(dataset, _, sheet)| (Some(*dataset), sheet.as_str()))
            .collect();
        if views.is_empty() {
            views.push((None, ""));
        }
        views.retain(|(dataset, _)| {
            range.selectors.is_empty() || dataset.is_some_and(|own| selected.iter().any(|other| other.name == own.name))
        });
        for (dataset, sheet) in views {
            match finder.job(store, &paths, dataset, sheet) {
                Ok(job) if dataset.is_none() && !finder.wanted.contains(path) && job.is_other_json() => {
                    batch.skipped.push(Skipped {
                        path: path.clone(),
                        reason: format!(
                            "it does not look like a table; name it as a PATH or in {} if it is one",
                            super::FILE_NAME
                        ),
                        error: false,
                    })
                }
                Ok(job) => batch.jobs.push(job),
                Err(error) => batch.skipped.push(Skipped::failure(path, &error)),
            }
        }
    }
    let tables = finder.listed.iter().filter(|(_, path, _)| repository.top.join(path).exists());
    batch.tables = tables
        .map(|(dataset, path, sheet)| (dataset.name.clone(), repository.source(Side::New, &format!("{path}{sheet}"))))
        .collect();
    Ok(batch)
}

/// A misspelt path would match no change, and pass the gate.
fn wanted_path(repository: &Repository, store: &dyn Store, range: &Range<'_>, path: &Path) -> Result<String> {
    match repository.path_from_top(range.folder, path) {
        Some(known)
            if repository.top.join(&known).exists()
                || store.holds(Side::Old, &known)?
                || store.holds(Side::New, &known)? =>
        {
            Ok(known)
        }
        _ => Err(Error::new(ErrorKind::NotFound, "neither revision has this path")
            .of(path.display())
            .advise("name a file or a folder in the repository")),
    }
}

impl Job<'_> {
    fn is_other_json(&self) -> bool {
        split_name(&self.path).1 == Some(InputFormat::Json)
            && self.data.iter().flatten().all(|data| matches!(data, Data::At(source) if !is_json_table(source)))
    }
}

impl<'a> Finder<'a, '_> {
    /// The dataset that a file is, or is a part of.
    fn owner<'p>(&'p self, file: &'p str) -> Option<&'p str> {
        let is_asked_for = self.wanted.is_empty() || self.wanted.iter().any(|path| is_within(file, path));
        let known = self.listed.iter().map(|(_, path, _)| path).chain(self.folders).find(|path| is_within(file, path));
        let is_ignored = self.ignored.iter().any(|path| is_within(file, path));
        let has_own_files = |folder: &&str| {
            [".version", PROFILE_SUFFIX]
                .iter()
                .any(|suffix| self.repository.top.join(format!("{folder}{suffix}")).is_file())
        };
        let versioned_folder = || file.match_indices('/').map(|(slash, _)| &file[..slash]).find(has_own_files);
        match known {
            _ if !is_asked_for => None,
            Some(path) => Some(path),
            None if self.wanted.iter().any(|path| path == file) => Some(file),
            None if is_ignored => None,
            None if file.ends_with(PROFILE_SUFFIX) => Some(file),
            None => is_data_file(file).then(|| versioned_folder().or(parted_folder(file)).unwrap_or(file)),
        }
    }

    fn datasets(&self, changes: Vec<FileChange>, store: &dyn Store) -> Result<Vec<FileChange>> {
        let mut found: BTreeMap<String, FileChange> = BTreeMap::new();
        for change in &changes {
            let owners = change.each_ref().map(|file| self.owner(file.as_ref()?));
            let whole = [0, 1].map(|side| {
                change[side].clone().filter(|file| owners[side] == Some(file) && !self.folders.contains(file))
            });
            if let Some(path) = whole[1].as_ref().or(whole[0].as_ref()) {
                found.insert(path.clone(), whole.clone());
            }
            for folder in [0, 1].into_iter().filter(|side| whole[*side].is_none()).filter_map(|side| owners[side]) {
                if !found.contains_key(folder) {
                    let side = |side| Ok::<_, Error>(store.holds(side, folder)?.then(|| folder.to_owned()));
                    found.insert(folder.into(), [side(Side::Old)?, side(Side::New)?]);
                }
            }
        }
        // A file that was converted, or moved and rewritten, comes as one that went and one that came.
        let stem = |path: &str| split_name(path).0.to_owned();
        let gone: Vec<_> =
            found.values().filter(|paths| paths[1].is_none()).filter_map(|paths| paths[0].clone()).collect();
        for old in gone.into_iter().filter(|old| !old.ends_with(PROFILE_SUFFIX)) {
            let is_heir = |path: &String, paths: &FileChange| {
                paths[0].is_none() && stem(path) == stem(&old) && !path.ends_with(PROFILE_SUFFIX)
            };
            if let Some((_, heir)) = found.iter_mut().find(|(path, paths)| is_heir(path, paths)) {
                heir[0] = Some(old.clone());
                found.remove(&old);
            }
        }
        let mut datasets = Vec::new();
        for (path, paths) in &found {
            if !self.is_stand_in(path, found.values())? {
                datasets.push(paths.clone());
            }
        }
        Ok(datasets)
    }

    /// A profile is a dataset of its own only where its data is kept outside the repository.
    fn is_stand_in<'p>(&self, path: &str, changed: impl Iterator<Item = &'p FileChange>) -> Result<bool> {
        let Some(stem) = path.strip_suffix(PROFILE_SUFFIX) else { return Ok(false) };
        let describes =
            |data: &str| !data.ends_with(PROFILE_SUFFIX) && profile_names(data).iter().any(|name| name == path);
        let folder = stem.rsplit_once('/').map_or(".".into(), |(folder, _)| format!("{folder}/"));
        let siblings = self.repository.git.output(&[
            "ls-tree",
            "-z",
            "--name-only",
            self.repository.commit(Side::New).unwrap_or("HEAD"),
            "--",
            &folder,
        ])?;
        Ok(changed.flatten().flatten().any(|data| describes(data))
            || siblings.unwrap_or_default().split('\0').any(describes))
    }

    fn job(&self, store: &dyn Store, paths: &FileChange, dataset: Option<&'a Dataset>, sheet: &str) -> Result<Job<'a>> {
        let named = |side: usize| {
            format!("{}{sheet}", paths[side].as_ref().or(paths[1 - side].as_ref()).map_or("", String::as_str))
        };
        let (old, new) = (named(0), named(1));
        let versioned = [self.repository.source(Side::Old, &old), self.repository.source(Side::New, &new)];
        let mut job = Job {
            renamed_from: (old != new).then_some(old),
            path: new,
            dataset,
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
}
