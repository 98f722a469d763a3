//! Finds each dataset in two targets: folders, buckets, databases or schemas.

use std::path::Path;

use super::batch::{Batch, Data, Job, JobSide, Skipped};
use super::config::{Config, Dataset, FILE_NAME};
use super::paths::split_sheet;
use super::schemas::add_every_table;
use super::target_database::TargetDatabase;
use super::variables::expand;
use crate::error::{Error, ErrorKind, Result};
use crate::progress::Progress;
use crate::source::{self, SchemaAddress, Source, is_query, is_remote};
use crate::text::{quoted, suggestion};

/// `pair` is `OLD:NEW`.
pub(crate) fn find(config: &Config, pair: &str, selectors: &[String], progress: &Progress) -> Result<Batch> {
    let (Some(file), Some((from, to))) = (&config.file, pair.split_once(':')) else {
        return Err(Error::usage("a second version is needed")
            .advise(format_args!("name two sources, or two targets of a {FILE_NAME} as prod:dev")));
    };
    let selected = config.select(selectors)?;
    let in_file = |error: Error| error.of(file.display());
    let mut batch =
        Batch { from: from.into(), to: to.into(), readership: config.readership().collect(), ..Batch::default() };
    let mut targets = [from, to].map(|name| Target { config, name, progress, database: None });
    if selected.is_empty() {
        let addresses = whole_databases(&targets).map_err(in_file)?;
        add_every_table(&mut batch, &addresses, &config.settings_of(None), progress)?;
        return Ok(batch);
    }
    for dataset in selected {
        let old = targets[0].locate(dataset).map_err(in_file)?;
        let new = targets[1].locate(dataset).map_err(in_file)?;
        match old.and_then(|old| job(config, dataset, [from, to], old, new?)) {
            Ok(job) => batch.jobs.push(job),
            Err(error) => batch.skipped.push(Skipped::failure(&dataset.name, &error)),
        }
    }
    for dataset in &config.datasets {
        if let Ok(Ok(place)) = targets[1].locate(dataset) {
            batch.tables.push((dataset.table_name().into(), place.source));
        }
    }
    Ok(batch)
}

/// Where no dataset is listed, every table is one.
fn whole_databases([from, to]: &[Target<'_>; 2]) -> Result<[SchemaAddress; 2]> {
    let no_dataset = || Error::usage("it names no dataset").advise("add [datasets.NAME] with a path or a table");
    if from.config.targets.is_empty() {
        return Err(no_dataset());
    }
    let urls = [from.address(None)?, to.address(None)?];
    if !urls.iter().all(|url| url.contains("://") && !is_remote(url)) {
        return Err(no_dataset());
    }
    let [old, new] = urls.map(|url| SchemaAddress::new(&url));
    if old.source().is_same_as(&new.source()) {
        return Err(same_place([from.name, to.name], &new.source()).advise("give each a database or schema of its own"));
    }
    Ok([old, new])
}

fn job(config: &Config, dataset: &Dataset, [from, to]: [&str; 2], old: Place, new: Place) -> Result<Job> {
    let mut notes = Vec::new();
    // A table that both targets share may be listed for its contract, or for others' references to it.
    let is_spelled_out = old.is_spelled_out && new.is_spelled_out && from != to;
    if is_spelled_out && old.source == new.source {
        notes.push("the settings give it one source for both targets, so it cannot differ".into());
    } else if old.source.is_same_as(&new.source) {
        return Err(same_place([from, to], &new.source)
            .advise("give the dataset a path within each target, and each target a place of its own"));
    }
    let primary_keys = match (old.primary_key.clone(), new.primary_key.clone()) {
        (None, None) => None,
        (old, new) => Some([old, new].map(Option::unwrap_or_default)),
    };
    // One that is in neither target is read all the same, so that the run fails and says why.
    let is_nowhere = !old.exists && !new.exists;
    let side = |place: Place| {
        let data = if place.exists || is_nowhere { Some(Data::At(place.source.clone())) } else { None };
        JobSide { data, home: place.source }
    };
    Ok(Job {
        path: dataset.name.clone(),
        renamed_from: None,
        settings: config.settings_of(Some(dataset)),
        base_settings: None,
        primary_keys,
        sidecar: new.source.sidecar_path(),
        old: side(old),
        new: side(new),
        notes,
    })
}

fn same_place([from, to]: [&str; 2], source: &Source) -> Error {
    Error::usage(format_args!("{} and {} both lead to {}", quoted(from), quoted(to), quoted(&source.to_string())))
}

struct Place {
    source: Source,
    /// Only what a target's folder or catalogue lacks is known to be absent. Elsewhere absence is an error.
    exists: bool,
    /// Whether the dataset says where it is, whatever the target's own folder or schema.
    is_spelled_out: bool,
    /// That of a table, which may be empty.
    primary_key: Option<Vec<String>>,
}

impl Place {
    fn spelled_out(source: Source) -> Self {
        Self { source, exists: true, is_spelled_out: true, primary_key: None }
    }
}

struct Target<'a> {
    config: &'a Config,
    name: &'a str,
    progress: &'a Progress,
    /// Opened for the first dataset that needs it.
    database: Option<Result<TargetDatabase>>,
}

impl Target<'_> {
    /// The outer error is a mistake in the settings, which ends the run. The inner one fails this dataset alone.
    fn locate(&mut self, dataset: &Dataset) -> Result<Result<Place>> {
        if let Some(address) = dataset.sources.get(self.name) {
            return Ok(Ok(Place::spelled_out(Source::new(from_root(self.config, &expand(address)?)))));
        }
        let address = self.address(Some(dataset))?;
        if is_remote(&address) {
            return Ok(self.in_remote_folder(&address, self.path_of(dataset)?));
        }
        if address.contains("://") {
            return Ok(self.in_database(&SchemaAddress::new(&address), dataset));
        }
        self.in_folder(Path::new(&address), dataset).map(Ok)
    }

    fn address(&self, dataset: Option<&Dataset>) -> Result<String> {
        let Self { config, name, .. } = self;
        if let Some(address) = config.targets.get(*name) {
            return Ok(from_root(config, &expand(address)?));
        }
        let own = dataset.into_iter().flat_map(|dataset| dataset.sources.keys());
        let known: Vec<_> = config.targets.keys().chain(own).map(String::as_str).collect();
        let hint = if known.is_empty() {
            format!("add [targets] with {name} = \"a folder or a URL\"")
        } else {
            suggestion(name, &known)
        };
        Err(Error::usage(format_args!("there is no target {}", quoted(name))).advise(hint))
    }

    fn in_database(&mut self, address: &SchemaAddress, dataset: &Dataset) -> Result<Place> {
        let table = dataset.table_name();
        if is_query(table) {
            if address.schema.is_some() || dataset.schema_in(self.name).is_some() {
                return Err(Error::usage("a query names its own schemas, and would not read the target's")
                    .advise("give the dataset a source for each target"));
            }
            let source = Source::new(format!("{}#{table}", address.database));
            return Ok(Place { is_spelled_out: false, ..Place::spelled_out(source) });
        }
        let database =
            self.database.get_or_insert_with(|| TargetDatabase::open(self.config, self.name, address, self.progress));
        let found = database.as_ref().map_err(Clone::clone)?.find(dataset.schema_in(self.name), table)?;
        Ok(Place {
            source: found.source,
            exists: found.primary_key.is_some(),
            is_spelled_out: found.has_fixed_schema,
            primary_key: found.primary_key,
        })
    }

    fn path_of<'d>(&self, dataset: &'d Dataset) -> Result<&'d str> {
        dataset.path.as_deref().ok_or_else(|| {
            let (name, target) = (quoted(&dataset.name), quoted(self.name));
            Error::usage(format_args!("the dataset {name} has no path in the folder of {target}"))
                .advise("add path = \"file.csv\"")
        })
    }

    fn in_remote_folder(&self, folder: &str, path: &str) -> Result<Place> {
        let (place, query) = folder.split_at(folder.find('?').unwrap_or(folder.len()));
        let (file, sheet) = split_sheet(path);
        let source = Source::new(format!("{}/{file}{query}{sheet}", place.trim_end_matches('/')));
        // A web server cannot be listed, so a wrong folder there would pass for one that lacks every dataset.
        let exists = folder.starts_with("http") || source::exists(&source, self.progress)?;
        if !exists && !source::exists(&Source::new(folder), self.progress)? {
            return Err(Error::new(ErrorKind::NotFound, format_args!("the target {} is no folder", quoted(self.name)))
                .of(Source::new(folder))
                .advise("check the bucket and the path"));
        }
        Ok(Place { source, exists, is_spelled_out: false, primary_key: None })
    }

    fn in_folder(&self, folder: &Path, dataset: &Dataset) -> Result<Place> {
        let target = quoted(self.name);
        if !folder.is_dir() {
            return Err(Error::new(ErrorKind::NotFound, format_args!("the target {target} is no folder"))
                .advise("give it a folder that exists, or a database URL"));
        }
        let path = self.path_of(dataset)?;
        let folder = folder.strip_prefix(".").unwrap_or(folder);
        let source = Source::new(folder.join(path));
        // The source knows where a table's name ends and its version begins.
        let is_table = source.path_and_member().is_some_and(|(table, _)| table.is_dir());
        let exists = path.contains('*') || is_table || folder.join(split_sheet(path).0).symlink_metadata().is_ok();
        Ok(Place { source, exists, is_spelled_out: false, primary_key: None })
    }
}

/// Relative paths start at the settings file, wherever the command runs.
fn from_root(config: &Config, address: &str) -> String {
    let joined = |path: &str| config.root.join(path).to_string_lossy().into_owned();
    match address.split_once(":///") {
        Some((scheme @ ("sqlite" | "duckdb"), path)) => format!("{scheme}:///{}", joined(path)),
        _ if address.contains("://") || address.starts_with("git:") => address.into(),
        _ => joined(address),
    }
}
