//! The versions in the watched folder, known by names such as `sales_v1.2.csv`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::source::{ACCEPTANCES_SUFFIX, InputFormat, Source, is_zip_name, split_name};
use crate::verdict::Version;

#[derive(Serialize)]
pub(super) struct History {
    directory: String,
    exists: bool,
    datasets: Vec<Dataset>,
    ignored: Vec<String>,
}

#[derive(Serialize)]
struct Dataset {
    name: String,
    versions: Vec<Edition>,
}

/// One version of a dataset: a file in the folder.
#[derive(Serialize)]
pub(super) struct Edition {
    version: String,
    filename: String,
    extension: String,
    size_bytes: u64,
    modified_at: Option<String>,
    /// When the acceptances beside it last changed, which changes its report too.
    accepted_at: Option<String>,
    #[serde(skip)]
    pub number: Version,
    #[serde(skip)]
    path: PathBuf,
}

impl History {
    pub fn read(folder: &Path) -> Self {
        let root = folder.canonicalize().unwrap_or_else(|_| folder.into());
        let files = root.read_dir().into_iter().flatten().flatten().filter(|entry| entry.path().is_file());
        let mut names: Vec<_> = files.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
        names.sort();
        let mut datasets = BTreeMap::<String, Vec<Edition>>::new();
        let mut ignored = Vec::new();
        for name in names.into_iter().filter(|name| !name.starts_with('.') && !name.ends_with(ACCEPTANCES_SUFFIX)) {
            let Some((dataset, edition)) = Edition::read(&root, &name) else {
                ignored.push(name);
                continue;
            };
            let known = datasets.entry(dataset).or_default();
            // Of two files with one version only one can be asked for, and data tells more than its profile.
            match known.iter_mut().find(|other| other.version == edition.version) {
                Some(other) if other.is_profile() && !edition.is_profile() => {
                    ignored.push(std::mem::replace(other, edition).filename);
                }
                Some(_) => ignored.push(name),
                None => known.push(edition),
            }
        }
        let datasets = datasets.into_iter().map(|(name, mut versions)| {
            versions.sort_by_key(|edition| edition.number);
            Dataset { name, versions }
        });
        Self {
            directory: crate::source::real_path(folder).unwrap_or(folder.into()).display().to_string(),
            exists: root.is_dir(),
            datasets: datasets.collect(),
            ignored,
        }
    }

    /// The request's text is only ever compared with what the folder holds.
    pub fn find(&self, dataset: &str, version: &str) -> Option<&Edition> {
        self.datasets.iter().find(|known| known.name == dataset)?.versions.iter().find(|known| known.version == version)
    }
}

impl Edition {
    /// `None` for another kind of name, and for a link that leads out of the folder.
    fn read(root: &Path, filename: &str) -> Option<(String, Self)> {
        let (stem, format) = split_name(filename);
        if format.is_none() && !is_zip_name(filename) {
            return None;
        }
        let (dataset, version) = stem.rsplit_once(['v', 'V'])?;
        let dataset = dataset.strip_suffix(['_', '-', '.']).filter(|name| !name.is_empty())?;
        let path = root.join(filename).canonicalize().ok().filter(|path| path.starts_with(root))?;
        let metadata = path.metadata().ok()?;
        let edition = Self {
            version: version.into(),
            filename: filename.into(),
            extension: filename[stem.len()..].to_lowercase(),
            size_bytes: metadata.len(),
            modified_at: modified_at(&path),
            accepted_at: modified_at(&root.join(format!("{filename}{ACCEPTANCES_SUFFIX}"))),
            number: Version::parse_short(version)?,
            path,
        };
        Some((dataset.into(), edition))
    }

    fn is_profile(&self) -> bool {
        split_name(&self.filename).1 == Some(InputFormat::Profile)
    }

    pub fn source(&self) -> Source {
        Source::new(&self.path).shown_as(&self.filename)
    }
}

fn modified_at(path: &Path) -> Option<String> {
    let time = jiff::Timestamp::try_from(path.metadata().ok()?.modified().ok()?).ok()?;
    Some(format!("{time:.6}"))
}
