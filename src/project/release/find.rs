//! Finds the datasets of a release: those that are named, else those of the settings, else those that have a sidecar.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::dataset::Dataset;
use crate::error::{Error, ErrorKind, Result};
use crate::project::config::{self, Config, FILE_NAME, SettingsFiles};
use crate::settings::read_text;
use crate::source::{PROFILE_SUFFIX, Sheets, Source, split_name};
use crate::text::{quoted, some_quoted};
use crate::{Profile, atomic_file};

#[derive(Default)]
pub(crate) struct Datasets {
    pub all: Vec<Dataset>,
    /// Each dataset of the settings, for the references of contracts.
    pub(super) tables: Vec<(String, Source)>,
    /// On those that were left out.
    pub(super) notes: Vec<String>,
}

impl Datasets {
    /// All that no file of a release may replace or become a part of.
    pub fn sources(&self) -> Vec<Source> {
        let listed = self.tables.iter().map(|(_, source)| source);
        self.all.iter().map(|dataset| &dataset.source).chain(listed).cloned().collect()
    }
}

/// `changelog` is that of the command line.
pub(crate) fn find(
    paths: &[PathBuf],
    selectors: &[String],
    files: SettingsFiles<'_>,
    changelog: Option<&Path>,
) -> Result<Datasets> {
    let config = Config::find(files)?;
    let mut finder = Finder { config: &config, files, changelog, found: Datasets::default() };
    for dataset in &config.datasets {
        if let Ok(Some(source)) = home_of(&config, dataset) {
            finder.found.tables.push((dataset.table_name().into(), source));
        }
    }
    for path in paths {
        finder.add_path(path)?;
    }
    if !selectors.is_empty() || (paths.is_empty() && !config.datasets.is_empty()) {
        finder.add_listed(selectors)?;
    } else if paths.is_empty() {
        for source in finder.with_sidecar(".".as_ref())? {
            finder.add(source)?;
        }
    }
    if finder.found.all.is_empty() {
        return Err(Error::new(ErrorKind::NotFound, "there is no dataset to release")
            .advise(format_args!("name a file or folder, or give a dataset of {FILE_NAME} a path")));
    }
    Ok(finder.found)
}

struct Finder<'a> {
    config: &'a Config,
    files: SettingsFiles<'a>,
    changelog: Option<&'a Path>,
    found: Datasets,
}

impl Finder<'_> {
    /// A folder is one dataset of parts, unless it holds datasets that are listed or have a sidecar.
    fn add_path(&mut self, path: &Path) -> Result<()> {
        let source = Source::new(path);
        let is_known = !self.config.datasets_at(&source).is_empty() || has_sidecar(&source);
        if !path.is_dir() || is_known {
            return self.add(source);
        }
        let folder = atomic_file::target(path)?;
        let is_inside = |source: &&Source| {
            let sidecar = source.sidecar_path().and_then(|sidecar| atomic_file::target(&sidecar).ok());
            sidecar.is_some_and(|sidecar| sidecar.starts_with(&folder))
        };
        let mut inside: Vec<Source> =
            self.found.tables.iter().map(|(_, source)| source).filter(is_inside).cloned().collect();
        inside.extend(self.with_sidecar(path)?);
        if inside.is_empty() {
            return self.add(source);
        }
        inside.into_iter().try_for_each(|source| self.add(source))
    }

    fn add_listed(&mut self, selectors: &[String]) -> Result<()> {
        let config = self.config;
        for dataset in config.select(selectors)? {
            match home_of(config, dataset)? {
                Some(source) => self.add_under(source, config, Some(dataset))?,
                None => {
                    self.found.notes.push(format!("{} is no file or folder, and was left out", quoted(&dataset.name)))
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, source: Source) -> Result<()> {
        let mut config = self.config;
        let nearer;
        if self.files.config.is_none() && config.datasets_at(&source).is_empty() {
            nearer = Config::beside(&source, self.files.rules)?;
            if nearer.file.is_some() {
                config = &nearer;
            }
        }
        let listed = config.datasets_at(&source);
        if listed.is_empty() {
            return self.add_under(source, config, None);
        }
        listed.into_iter().try_for_each(|dataset| self.add_under(source.clone(), config, Some(dataset)))
    }

    fn add_under(&mut self, source: Source, config: &Config, listed: Option<&config::Dataset>) -> Result<()> {
        let own_changelog = listed.and_then(|dataset| dataset.changelog.as_deref());
        let changelog = self.changelog.or(own_changelog).or(config.changelog.as_deref());
        let dataset = Dataset::new(source, config.settings_of(listed), changelog)?;
        let profile = atomic_file::target(&dataset.profile)?;
        let has_same_profile = |other: &&Dataset| atomic_file::target(&other.profile).is_ok_and(|own| own == profile);
        match self.found.all.iter().find(has_same_profile) {
            None => self.found.all.push(dataset),
            Some(other) if other.file_name() != dataset.file_name() => {
                return Err(dataset.shares_profile_with(&other.source));
            }
            Some(other) if other.settings.name != dataset.settings.name => {
                return Err(Error::usage(
                    "two datasets of the settings have this path, and it can have only one version",
                )
                .of(&dataset.source)
                .advise("in place of the path, name one of them with --select"));
            }
            Some(_) => {}
        }
        Ok(())
    }

    /// The datasets below a folder that have a sidecar.
    fn with_sidecar(&mut self, folder: &Path) -> Result<Vec<Source>> {
        let config = self.config;
        let ignored: Vec<_> = config.ignore.iter().flat_map(|path| config.root.join(path).canonicalize()).collect();
        let is_passed_over = |path: &Path| {
            let is_hidden = path.file_name().is_some_and(|name| name.to_string_lossy().starts_with('.'));
            is_hidden || (!ignored.is_empty() && path.canonicalize().is_ok_and(|real| ignored.contains(&real)))
        };
        let mut sources = Vec::new();
        let walk = WalkDir::new(folder).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_passed_over(entry.path())) {
            let entry = entry.map_err(|error| Error::new(ErrorKind::Io, error))?;
            let sidecar = entry.path().strip_prefix(".").unwrap_or(entry.path());
            if sidecar.extension() != Some("version".as_ref()) || entry.file_type().is_dir() {
                continue;
            }
            match owner_of(sidecar)? {
                Some(source) => sources.push(source),
                None => {
                    self.found.notes.push(format!("no dataset was found for {}", quoted(&sidecar.to_string_lossy())))
                }
            }
        }
        Ok(sources)
    }
}

fn has_sidecar(source: &Source) -> bool {
    source.sidecar_path().is_some_and(|sidecar| sidecar.exists())
}

/// The file, folder or sheet whose version a sidecar records.
fn owner_of(sidecar: &Path) -> Result<Option<Source>> {
    let mut path = sidecar.with_extension("");
    if path.is_dir() || (path.is_file() && split_name(&path.to_string_lossy()).1.is_some()) {
        return Ok(Some(Source::new(path)));
    }
    if let Some(source) = named_by_a_profile(sidecar) {
        return Ok(Some(source));
    }
    while !path.is_file() && path.extension().is_some() {
        path.set_extension("");
    }
    if !path.is_file() {
        return Ok(None);
    }
    let names = Sheets::open(&Source::new(&path))?.map(|sheets| sheets.names).unwrap_or_default();
    let mut sheets = names.iter().map(|name| Source::new(format!("{}#{name}", path.display())));
    Ok(sheets.find(|sheet| sheet.sidecar_path().as_deref() == Some(sidecar)))
}

/// The sidecar of a pattern or a member does not spell out its address, but the profile of its release does.
fn named_by_a_profile(sidecar: &Path) -> Option<Source> {
    let folder = sidecar.parent()?;
    let files = Path::new(".").join(folder).read_dir().ok()?.flatten().map(|entry| entry.path());
    let profiles = files.filter(|file| file.to_string_lossy().ends_with(PROFILE_SUFFIX));
    profiles
        .filter_map(|file| Profile::from_json(&read_text(&file).ok()?).ok())
        .filter(|profile| profile.detail.released && profile.source().contains(['*', '#']))
        .map(|profile| Source::new(folder.join(profile.source())))
        .find(|source| source.sidecar_path().as_deref() == Some(sidecar))
}

/// Where a dataset of the settings is released: the place that has a sidecar, or else its own or its only one.
/// `None` if it has no place on this machine.
fn home_of(config: &Config, dataset: &config::Dataset) -> Result<Option<Source>> {
    let mut places = config.places_of(dataset);
    places.retain(|place| place.sidecar_path().is_some());
    let exists = |place: &Source| place.path_and_member().is_some_and(|(path, _)| path.exists());
    let Some(first) = places.first().cloned() else { return Ok(None) };
    if dataset.path.is_some() && (exists(&first) || has_sidecar(&first)) {
        return Ok(Some(first));
    }
    if places.iter().any(has_sidecar) {
        places.retain(has_sidecar);
    } else {
        places.retain(exists);
    }
    if places.len() < 2 {
        // One that is nowhere is read all the same, so that the run fails and says why.
        return Ok(places.pop().or(Some(first)));
    }
    let places: Vec<_> = places.iter().map(Source::to_string).collect();
    Err(Error::usage(format_args!("it is at {}", some_quoted(&places)))
        .of(&dataset.name)
        .advise("name the one to release"))
}
