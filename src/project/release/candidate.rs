//! The next release of one dataset: the comparison with its last, and the version and profile that follow from it.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::baseline::{self, Baseline};
use super::dataset::Dataset;
use crate::analysis::recorded_version;
use crate::contract::CheckOptions;
use crate::error::{Error, Result};
use crate::model::Acceptance;
use crate::project::batch::{Data, Job, JobSide};
use crate::project::run_report::Entry;
use crate::report::{changelog, escape_markdown};
use crate::source::{Source, Watch};
use crate::text::{counted, today};
use crate::verdict::Gate;
use crate::{Options, Profile, Report, Severity, Version, acceptance_file, atomic_file, profile, settings};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Status {
    /// There was nothing to compare with.
    First,
    Released,
    /// The version stays, and the profile is stored again.
    Renewed,
    Unchanged,
}

pub(super) struct Candidate<'a> {
    pub dataset: &'a Dataset,
    pub status: Status,
    pub last: Option<Baseline>,
    pub version: Version,
    /// What the sidecar says.
    pub declared: Option<Version>,
    pub comparison: Entry,
    /// To be stored.
    pub profile: Profile,
    /// The acceptances that move from their files into the profile.
    pub spent: Vec<Acceptance>,
    /// That of the last version, if only a sidecar recorded it.
    pub missed_entry: Option<(Version, String)>,
    /// The files that it was judged by, as they were then.
    records: Vec<(PathBuf, Option<Vec<u8>>)>,
}

impl<'a> Candidate<'a> {
    /// `given` are the options of the command line.
    pub fn judge(dataset: &'a Dataset, given: &Options, checking: &CheckOptions) -> Result<Self> {
        let mut records = Vec::new();
        for file in [&dataset.sidecar, &dataset.profile, &dataset.acceptances] {
            records.push((file.clone(), atomic_file::content(file)?));
        }
        // The data is read several times, and the profile must be of what was judged.
        let watch = Watch::start(&dataset.path)?;
        let options = dataset.settings.options(given);
        let mut profile = profile(&dataset.source, &options)?;
        let declared = recorded_version(&dataset.source)?;
        let stored = stored_profile(&dataset.profile)?;
        dataset.refuse_namesake(stored.as_ref().map(Profile::source))?;
        if let Some(stored) = &stored {
            refuse_narrowing(stored, &profile, given).map_err(|error| error.of(&dataset.source))?;
        }
        let mut last = baseline::find(dataset, declared, stored.as_ref(), &profile, &options)?;
        let missed_entry = match &mut last {
            Some(last) => vet_recorded(dataset, last, given, checking)?,
            None if declared.is_none() => dataset.refuse_orphan(&profile).map(|()| None)?,
            None => None,
        };
        let is_profiled = stored.as_ref().is_some_and(|stored| stored.is_of_same_data(&profile));
        let mut comparison = compare(dataset, last.as_ref(), &dataset.source, given, checking)?;
        watch.check()?;

        let version = match &last {
            Some(_) => comparison.next().max(declared.unwrap_or_default()),
            None => declared.unwrap_or(Version::FIRST),
        };
        profile.source = dataset.file_name();
        profile.data_version = Some(version.to_string());
        profile.detail.released = true;
        let is_recorded =
            is_profiled && stored.as_ref().is_some_and(|stored| stored.data_version == profile.data_version);
        let status = match &last {
            None => Status::First,
            Some(last) if last.version != version => Status::Released,
            Some(_) if is_recorded && declared == Some(version) => Status::Unchanged,
            Some(_) => Status::Renewed,
        };

        if status == Status::Unchanged {
            // They would tell of a profile in place of the rows, whose fingerprints have proven them the same.
            comparison.notes.clear();
        }

        let spent = if status == Status::Unchanged { Vec::new() } else { spent_acceptances(dataset, &comparison)? };
        profile.detail.accepted.clone_from(&spent);
        // A gate has yet to see a release that is in no commit, and a renewal belongs to the release that it renews.
        let mut earlier = stored.map(|stored| stored.detail.accepted).unwrap_or_default();
        earlier.retain(|earlier| spent.iter().all(|own| own.id != earlier.id));
        if !earlier.is_empty() && (status == Status::Renewed || baseline::awaits_commit(dataset)) {
            profile.detail.accepted.extend(earlier);
        }
        Ok(Self { dataset, status, last, version, declared, comparison, profile, spent, missed_entry, records })
    }

    /// Whether another run has released it, or accepted a finding of it, since it was judged.
    pub fn is_outdated(&self) -> Result<bool> {
        for (file, content) in &self.records {
            if atomic_file::content(file)? != *content {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn report(&self) -> Option<&Report> {
        self.comparison.report.as_ref()
    }

    pub fn bump(&self) -> Option<Severity> {
        self.last.as_ref().and(self.comparison.bump)
    }

    /// A first release changes nothing that anyone relies on.
    pub fn is_refused_by(&self, gate: Gate, allow_declared: bool) -> bool {
        let is_declared = allow_declared && self.bump().is_some() && self.declared == Some(self.version);
        self.last.is_some() && self.comparison.reaches(gate) && !is_declared
    }

    /// Whether its version is greater than its findings ask for.
    pub fn was_raised_by_hand(&self) -> bool {
        self.last.is_some() && self.version > self.comparison.next()
    }

    /// `None` if the version stays.
    pub fn changelog_entry(&self) -> Option<String> {
        let mut entry = changelog::heading(self.version, &today(), self.dataset.label.as_deref());
        match self.status {
            Status::Renewed | Status::Unchanged => return None,
            Status::First => {
                let opening = if self.declared.is_some() { "The first recorded release" } else { "The first release" };
                entry.push_str(&format!("\n{opening}, with {}.\n", self.size()));
            }
            Status::Released => {
                if self.was_raised_by_hand() {
                    entry.push_str("\nThe version was raised by hand.\n");
                }
                let of_findings = self.report().and_then(Report::changelog_entry).unwrap_or_default();
                entry.push_str(of_findings.split_once('\n').unwrap_or_default().1);
                if self.report().and_then(Report::bump) < self.bump() {
                    // A sheet went, or the last release was damaged, and only the notes tell of that.
                    entry.push('\n');
                    entry.extend(self.comparison.notes.iter().map(|note| format!("- {}\n", escape_markdown(note))));
                }
            }
        }
        Some(entry)
    }

    pub fn size(&self) -> String {
        format!("{} and {}", counted(self.profile.rows, "row"), counted(self.profile.columns.len() as u64, "column"))
    }
}

fn stored_profile(path: &Path) -> Result<Option<Profile>> {
    let Some(bytes) = atomic_file::content(path)? else { return Ok(None) };
    let parsed = settings::decode_text(&bytes).and_then(|text| Profile::from_json(&text));
    let advise =
        |error: Error| error.of(path.display()).advise("it records the last release: restore it, or remove it");
    parsed.map(Some).map_err(advise)
}

/// The new profile stands for the whole release, so a change in what it leaves out would never be counted.
/// The settings may narrow a dataset, since that is reviewed and holds for later releases too.
fn refuse_narrowing(stored: &Profile, current: &Profile, given: &Options) -> Result<()> {
    let is_narrowed_for_once = given.scope.filter.is_some() || !given.scope.columns.is_empty();
    if is_narrowed_for_once && stored.detail.released && !current.detail.extent.covers(&stored.detail.extent) {
        return Err(Error::usage("this release would leave out rows or columns that the last one covered")
            .advise("leave out --where and --columns, or set them for good in datasemver.toml"));
    }
    Ok(())
}

/// A version that only a sidecar recorded has passed no gate, and has no entry in the changelog. If it was too low
/// for its change, `last` becomes the release before it, so that the change still counts. Otherwise this gives its entry.
fn vet_recorded(
    dataset: &Dataset,
    last: &mut Baseline,
    given: &Options,
    checking: &CheckOptions,
) -> Result<Option<(Version, String)>> {
    let (Some(earlier), Some(commit)) = (last.earlier.take(), &last.commit) else { return Ok(None) };
    let step = compare(dataset, Some(&earlier), &commit.data, given, checking)?;
    if step.next() > last.version {
        *last = *earlier;
        return Ok(None);
    }
    let Some(of_findings) = step.report.as_ref().and_then(Report::changelog_entry) else { return Ok(None) };
    let date = commit.date(dataset).unwrap_or_else(today);
    let heading = changelog::heading(last.version, &date, dataset.label.as_deref());
    Ok(Some((last.version, heading + of_findings.split_once('\n').unwrap_or_default().1)))
}

/// As the project's gate would, with the contract's check too.
fn compare(
    dataset: &Dataset,
    last: Option<&Baseline>,
    new: &Source,
    given: &Options,
    checking: &CheckOptions,
) -> Result<Entry> {
    let stored = Source::new(&dataset.profile);
    let old_data = last.map(|last| match &last.commit {
        Some(commit) => Data::At(commit.data.clone()),
        None => Data::StandIn(stored.clone()),
    });
    let job = Job {
        path: dataset.source.to_string(),
        renamed_from: None,
        settings: dataset.settings.clone(),
        base_settings: None,
        primary_keys: None,
        // A profile has no sidecar, so the version is the one that is given below.
        old: JobSide { data: old_data, home: stored },
        new: JobSide { data: Some(Data::At(new.clone())), home: new.clone() },
        sidecar: Some(dataset.sidecar.clone()),
        notes: Vec::new(),
    };
    job.run(&Options { current_version: last.map(|last| last.version), ..given.clone() }, checking)
}

/// Those that excuse a finding, and all others beside the data: none can name a later change, and a gate may need
/// them for a comparison with an earlier base. The sheets of a workbook share that file, so each takes only its own.
fn spent_acceptances(dataset: &Dataset, comparison: &Entry) -> Result<Vec<Acceptance>> {
    let mut spent: Vec<Acceptance> = comparison.report.iter().flat_map(Report::acceptances_used).cloned().collect();
    if dataset.member.is_empty() {
        for acceptance in acceptance_file::load(&dataset.acceptances)? {
            if spent.iter().all(|known| known.id != acceptance.id) {
                spent.push(acceptance);
            }
        }
    }
    Ok(spent)
}
