//! Open, profile, pair the columns, align the rows, detect, and judge.

use super::data_alignment::align_data;
use super::placement::{are_together, executor_for};
use super::profiled::{Profiled, read_alike};
use super::stored_alignment::align_stored;
use super::subject::has_no_rows;
use super::{Options, Subject, acceptances, consumers, notes, recorded_version, scope, window};
use crate::detect::{
    Context, RowFacts, accounts_for, describe_update, find_changes, is_identical, proven_unchanged, rows_are_the_same,
};
use crate::error::{Error, Result};
use crate::execution::{Aligned, Executor};
use crate::model::{Extent, Pairing, Profile, RowEvidence, Side, UpdateKind, unlike_asides};
use crate::report::{Comparison, Report};
use crate::source::Source;
use crate::verdict::{Version, give_ids, link_causes};

/// Compares two versions of a dataset. Each is a path, a URL or another form of [`Source`].
///
/// # Errors
/// If a source cannot be read, or an option does not fit the data. Damage is never a verdict.
pub fn analyze(old: impl Into<Source>, new: impl Into<Source>, options: &Options) -> Result<Report> {
    analyze_sources(&old.into(), &new.into(), options)
}

fn analyze_sources(old: &Source, new: &Source, options: &Options) -> Result<Report> {
    check_options(old, new, options)?;
    let version = match options.current_version {
        Some(version) => Some(version),
        None => recorded_version(old)?,
    };
    let windowed = window::narrow([old, new], options)?;
    let options = windowed.as_ref().unwrap_or(options);
    let accepted = acceptances::in_force(new, options)?;
    let [mut old, mut new] = Subject::open_both([old, new], options)?;
    let options = &match (&old, &new) {
        (Subject::Stored(old), Subject::Stored(new)) => scope::of_profiles([old, new], options)?,
        _ => options.clone(),
    };
    let backend = options.start_engine()?;
    if options.rows.are_wanted() {
        // A profile has no rows, and that is better said before the other side is read.
        old.require_rows()?;
        new.require_rows()?;
    }
    let executor = &mut executor_for([old.data_mut(), new.data_mut()], &*backend, options)?;

    let mut old = Profiled::new(old, executor, Side::Old, options)?;
    let mut new = Profiled::new(new, executor, Side::New, options)?;
    Ok(compare_profiled(executor, &mut old, &mut new, version, options)?.accepting(accepted))
}

/// All that follows the first profile of each side. `version` is the old one's, if that is stated.
pub(super) fn compare_profiled(
    executor: &mut dyn Executor,
    old: &mut Profiled,
    new: &mut Profiled,
    version: Option<Version>,
    options: &Options,
) -> Result<Report> {
    read_alike(executor, old, new, options)?;
    let version = starting_version(version, &old.profile)?;
    let profiles = [&old.profile, &new.profile];
    let left_out = [old.subject.left_out(&old.profile), new.subject.left_out(&new.profile)].concat();
    let options = &scope::confirm(&profiles, &left_out, options)?;
    let mut pairing = pair(profiles, options)?;
    let mut aligned = Aligned::default();
    if needs_aligning(profiles, &pairing, options) {
        match (old.subject.data(), new.subject.data()) {
            (Some(old), Some(new)) if are_together(old, new) => {
                (pairing, aligned) = align_data(executor, [old, new], profiles, pairing, options)?
            }
            (_, Some(new)) => aligned = align_stored(profiles, &pairing, Some((executor, new)), options)?,
            (_, None) => aligned = align_stored(profiles, &pairing, None, options)?,
        }
    }
    judge(profiles, &pairing, aligned, &left_out, version, options)
}

/// A version that is `stated`, by an option or a sidecar, wins over the one in the old profile.
fn starting_version(stated: Option<Version>, old: &Profile) -> Result<Version> {
    match (stated, &old.data_version) {
        (Some(version), _) => Ok(version),
        (None, Some(text)) => text.parse().map_err(|error: Error| error.of(old.source()).at("data_version")),
        (None, None) => Ok(Version::default()),
    }
}

fn needs_aligning(profiles: [&Profile; 2], pairing: &Pairing<'_>, options: &Options) -> bool {
    let has_content = profiles.iter().all(|profile| !profile.detail.schema_only) && !pairing.pairs.is_empty();
    let may_align = options.update != Some(UpdateKind::Sample) && rows_are_the_same(profiles, pairing) != Some(true);
    options.rows.are_wanted() || (has_content && may_align)
}

pub(super) fn check_options(old: &Source, new: &Source, options: &Options) -> Result<()> {
    options.rows.check()?;
    if old.is_stdin() && new.is_stdin() {
        return Err(Error::usage("only one side can come from standard input").advise("save the other to a file"));
    }
    if options.schema_only && options.rows.are_wanted() {
        return Err(Error::usage("--schema-only reads no rows, so none can be compared")
            .advise("leave out --schema-only, or the row options"));
    }
    Ok(())
}

/// Summarises one version, to be stored or given to [`compare`]. It records the version in the source's sidecar.
///
/// # Errors
/// If the source cannot be read.
pub fn profile(source: impl Into<Source>, options: &Options) -> Result<Profile> {
    let source = source.into();
    let mut subject = Subject::open(&source, &options.for_side(Side::New))?;
    let mut profile = subject.profile(options)?;
    scope::confirm(&[&profile], &subject.left_out(&profile), options)?;
    // A sidecar that holds no version says nothing against the data.
    if let Ok(Some(version)) = recorded_version(&source) {
        profile.data_version = Some(version.to_string());
    }
    Ok(profile)
}

/// Compares two profiles. The findings are those of [`analyze`] on their data, but for those that need the rows.
///
/// # Errors
/// If the options ask for rows, or exclude a column that neither has.
pub fn compare(old: &Profile, new: &Profile, options: &Options) -> Result<Report> {
    options.rows.check()?;
    if options.rows.are_wanted() {
        return Err(has_no_rows(old));
    }
    let options = &scope::of_profiles([old, new], options)?;
    let fitted = [scope::fit(old, Side::Old, options)?, scope::fit(new, Side::New, options)?];
    let left_out = [scope::left_out(old, &fitted[0]), scope::left_out(new, &fitted[1])].concat();
    let schemas;
    let mut profiles = [&*fitted[0], &*fitted[1]];
    if options.schema_only {
        schemas = profiles.map(|profile| profile.clone().into_schema());
        profiles = schemas.each_ref();
    }
    let options = &scope::confirm(&profiles, &left_out, options)?;
    let pairing = pair(profiles, options)?;
    let mut aligned = Aligned::default();
    if needs_aligning(profiles, &pairing, options) {
        aligned = align_stored(profiles, &pairing, None, options)?;
    }
    let report =
        judge(profiles, &pairing, aligned, &left_out, starting_version(options.current_version, old)?, options)?;
    Ok(report.accepting(acceptances::in_named_file(options)?))
}

pub(super) fn pair<'a>(profiles: [&'a Profile; 2], options: &Options) -> Result<Pairing<'a>> {
    let pairing = Pairing::new(profiles[0], profiles[1], &options.scope);
    for name in &options.rows.exclude {
        pairing.check_exists(name).map_err(|error| error.of("--exclude"))?;
    }
    if let Some(name) = &options.rows.cursor {
        pairing.check_exists(name).map_err(|error| error.of("--cursor"))?;
    }
    Ok(pairing)
}

fn judge(
    profiles: [&Profile; 2],
    pairing: &Pairing<'_>,
    Aligned { alignment, rows, inferred_rows, key_repeats, note }: Aligned,
    left_out: &[String],
    version: Version,
    options: &Options,
) -> Result<Report> {
    let row_evidence = rows.as_ref().map(|rows| RowEvidence { repeats: key_repeats, ..rows.evidence() });
    let facts = RowFacts { rows: row_evidence.as_ref(), alignment: alignment.as_ref(), declared: options.update };
    let context = Context::new(profiles, pairing, facts, &options.rows.exclude);
    let mut changes = link_causes(find_changes(&context), |change| accounts_for(&context, change));
    give_ids(&mut changes, profiles, pairing);
    let extent = Extent::of(&options.scope_with_key());
    // Where only a part is compared, the report says so, and claims nothing of the rest.
    let unlike_asides =
        unlike_asides(&profiles[0].detail.set_aside, &profiles[1].detail.set_aside).filter(|_| extent.is_whole());
    let all_was_compared = extent.is_whole() && unlike_asides.is_none();
    let identical = is_identical(&context, &changes).filter(|is_identical| !is_identical || all_was_compared);
    let update = if identical == Some(false) { Some(describe_update(&context)) } else { None };
    let proven_unchanged = proven_unchanged(&context);
    let mut notes = notes::gather(profiles, pairing, rows.as_ref(), update.as_ref(), options);
    notes.extend(note);
    let notes = notes.iter().map(ToString::to_string).chain(options.notes.iter().cloned());
    let notes = notes.chain(consumers::check(&profiles, left_out, options)?);
    let notes = notes.map(|note| crate::text::printable(&note).into_owned()).collect();
    let comparison = Comparison {
        profiles,
        pairing,
        changes,
        identical,
        unlike_asides,
        extent,
        rows,
        inferred_rows,
        history: alignment.as_ref().and_then(|alignment| alignment.history.clone()),
        notes,
        update,
        proven_unchanged,
        consumers: &options.consumers,
    };
    let report = Report::new(comparison, version, options.rules.clone())?;
    Ok(report.accepting(profiles[1].detail.accepted.clone()))
}
