//! A dataset that can be released, and the files that record its releases.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::project::dataset_settings::Settings;
use crate::settings::read_text;
use crate::source::{Companion, InputFormat, PROFILE_SUFFIX, Sheets, Source, split_name, with_slashes};
use crate::text::{quoted, some_quoted};
use crate::{Profile, atomic_file};

pub(crate) struct Dataset {
    pub source: Source,
    /// Of its file, folder or pattern.
    pub(super) path: PathBuf,
    /// `#Sheet`, or empty.
    pub(super) member: String,
    pub(super) settings: Settings,
    pub sidecar: PathBuf,
    pub profile: PathBuf,
    pub acceptances: PathBuf,
    pub changelog: PathBuf,
    /// What its entries call it, in a changelog that was named and so may be shared.
    pub(super) label: Option<String>,
}

impl Dataset {
    pub(super) fn new(source: Source, settings: Settings, changelog: Option<&Path>) -> Result<Self> {
        let companions = [Companion::Version, Companion::Profile, Companion::Acceptances];
        let (Some((path, member)), [Some(sidecar), Some(profile), Some(acceptances)], false) =
            (source.path_and_member(), companions.map(|kind| source.companion_path(kind)), source.is_pipe())
        else {
            return Err(Error::usage("only a file, a sheet or a folder of parts has a place for its version")
                .of(&source)
                .advise("name one by its path"));
        };
        if split_name(&path.to_string_lossy()).1 == Some(InputFormat::Profile) {
            return Err(Error::usage("this is a profile").of(&source).advise("name the data itself"));
        }
        let member = member.map(|member| format!("#{member}")).unwrap_or_default();
        let label = changelog.map(|changelog| path_from(changelog, &path)).transpose()?.map(|path| path + &member);
        let own_changelog = format!("{}.CHANGELOG.md", name_of(&profile).trim_end_matches(PROFILE_SUFFIX));
        let changelog = changelog.map_or_else(|| profile.with_file_name(own_changelog), Path::to_owned);
        let dataset = Self { source, path, member, settings, sidecar, profile, acceptances, changelog, label };
        dataset.refuse_parts()?;
        dataset.refuse_unseen_sheets()?;
        Ok(dataset)
    }

    /// Without its folder.
    pub(super) fn file_name(&self) -> String {
        name_of(&self.path) + &self.member
    }

    pub(super) fn folder(&self) -> &Path {
        self.sidecar.parent().unwrap_or(Path::new(""))
    }

    /// The files of a release lie beside the dataset, and must neither be hidden nor lie among the parts of another.
    fn refuse_parts(&self) -> Result<()> {
        if name_of(&self.path).starts_with(['*', '?']) {
            return Err(Error::usage("this pattern gives the dataset no name")
                .of(&self.source)
                .advise("name its folder"));
        }
        let folder = atomic_file::target(&Path::new(".").join(self.folder()))?;
        let is_released = |whole: &&Path| {
            let files = [Companion::Version, Companion::Profile].map(|kind| Source::new(whole).companion_path(kind));
            files.iter().all(|file| file.as_ref().is_some_and(|file| file.is_file()))
        };
        match folder.ancestors().find(is_released) {
            Some(whole) if !self.sidecar.exists() => {
                let cause = format!("this is a part of {}, which is released as one dataset", quoted(&name_of(whole)));
                Err(Error::usage(cause).of(&self.source).advise("release that folder"))
            }
            _ => Ok(()),
        }
    }

    /// A profile tells of one table, so a change to any other sheet would pass unseen.
    fn refuse_unseen_sheets(&self) -> Result<()> {
        let mut sheets = Vec::new();
        if self.member == "#*" {
            return Err(Error::usage("#* names no one sheet").of(&self.source).advise("name each sheet to release"));
        }
        let Some(workbook) = Sheets::open(&self.source)? else { return Ok(()) };
        for name in &workbook.names {
            if !workbook.is_empty(name)? {
                sheets.push(format!("{}#{name}", self.source));
            }
        }
        if sheets.len() < 2 {
            return Ok(());
        }
        Err(Error::usage("this workbook has several sheets, and a release records one table")
            .of(&self.source)
            .advise(format_args!("release each as a dataset of its own: {}", some_quoted(&sheets))))
    }

    /// Refuses to take over the profile and the changelog of a neighbour with the same stem.
    /// `profiled` is the source that the stored profile names.
    pub(super) fn refuse_namesake(&self, profiled: Option<&str>) -> Result<()> {
        let profiled = profiled.map(|source| name_of(source.as_ref()));
        for entry in Path::new(".").join(self.folder()).read_dir()?.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let other = Source::new(self.folder().join(&name));
            if other.companion_path(Companion::Profile).as_ref() != Some(&self.profile)
                || other.is_same_as(&self.source)
            {
                continue;
            }
            if profiled == Some(name) || other.sidecar_path().is_some_and(|sidecar| sidecar.exists()) {
                return Err(self.shares_profile_with(&other));
            }
        }
        Ok(())
    }

    /// Refuses to start afresh beside the release of data that is gone and had most of these columns. That is how a
    /// renamed dataset looks, and a first release would pass any gate.
    pub(super) fn refuse_orphan(&self, current: &Profile) -> Result<()> {
        for entry in Path::new(".").join(self.folder()).read_dir()?.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let read = || Profile::from_json(&read_text(&entry.path()).ok()?).ok();
            let Some(other) = name.ends_with(PROFILE_SUFFIX).then(read).flatten() else { continue };
            let data = self.folder().join(other.source());
            let has_sidecar = Source::new(&data).sidecar_path().is_some_and(|sidecar| sidecar.exists());
            let shared = other.column_names().filter(|name| current.column_names().any(|own| own == *name)).count();
            let is_gone = !data.exists() && !other.source().contains(['*', '#']);
            if other.detail.released && has_sidecar && is_gone && 2 * shared > other.columns.len() {
                return Err(Error::usage(format_args!(
                    "this looks like {}, which was released and is gone",
                    quoted(other.source())
                ))
                .of(&self.source)
                .advise(
                    "if it was renamed, rename its version, profile and changelog too; if not, remove its version",
                ));
            }
        }
        Ok(())
    }

    pub(super) fn shares_profile_with(&self, other: &Source) -> Error {
        let [other, profile] = [other.to_string(), name_of(&self.profile)].map(|name| quoted(&name));
        Error::usage(format_args!("it would share {profile} with {other}"))
            .of(&self.source)
            .advise("give one of them another name, or another folder")
    }
}

pub(super) fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The way from a changelog's folder to the data, which is the same wherever the command runs.
fn path_from(changelog: &Path, data: &Path) -> Result<String> {
    let changelog = atomic_file::target(changelog)?;
    // The data may be a link into a cache, whose target changes with every version.
    let data = atomic_file::target(&Path::new(".").join(data.parent().unwrap_or(data)))?.join(name_of(data));
    let way =
        changelog.ancestors().skip(1).enumerate().find_map(|(steps_up, folder)| {
            Some("../".repeat(steps_up) + &with_slashes(data.strip_prefix(folder).ok()?))
        });
    Ok(way.unwrap_or_else(|| with_slashes(&data)))
}
