//! Open, profile, pair the columns, align the rows, detect, and judge.

use super::subject::has_no_rows;
use super::{Options, Subject, notes, recorded_version};
use crate::detect::{Context, find_changes, is_identical};
use crate::error::{Error, Result};
use crate::execution::rows::RowDiff;
use crate::execution::{Executor, LocalExecutor};
use crate::model::{Pairing, Profile, Side};
use crate::report::{Comparison, Report};
use crate::source::Source;
use crate::verdict::{Version, link_causes};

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
        Some(version) => version,
        None => recorded_version(old)?.unwrap_or_default(),
    };
    let mut old = Subject::open(old, options)?;
    let mut new = Subject::open(new, options)?;
    let backend = options.start_engine()?;
    if options.rows.are_wanted() {
        // A profile has no rows, and that is better said before the other side is read.
        old.dataset()?;
        new.dataset()?;
    }
    let executor = &mut LocalExecutor::new(options.engine, &*backend, &options.rows)?;

    let mut old_profile = old.profile_with(executor, Side::Old, options)?;
    let mut new_profile = new.profile_with(executor, Side::New, options)?;
    if old.adopt_date_order(&old_profile, &new_profile) {
        old_profile = old.profile_with(executor, Side::Old, options)?;
    } else if new.adopt_date_order(&new_profile, &old_profile) {
        new_profile = new.profile_with(executor, Side::New, options)?;
    }
    let pairing = pair(&old_profile, &new_profile, options)?;
    let mut rows = None;
    if options.rows.are_wanted() {
        rows = Some(executor.align([old.dataset()?, new.dataset()?], &pairing)?);
    }
    judge([&old_profile, &new_profile], &pairing, rows, version, options)
}

fn check_options(old: &Source, new: &Source, options: &Options) -> Result<()> {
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

/// Summarises one version, to be stored or given to [`compare`].
///
/// # Errors
/// If the source cannot be read.
pub fn profile(source: impl Into<Source>, options: &Options) -> Result<Profile> {
    Subject::open(&source.into(), options)?.profile(options)
}

/// Compares two profiles. The findings are those of [`analyze`] on their data, rows aside.
///
/// # Errors
/// If the options ask for rows, or exclude a column that neither has.
pub fn compare(old: &Profile, new: &Profile, options: &Options) -> Result<Report> {
    options.rows.check()?;
    if options.rows.are_wanted() {
        return Err(has_no_rows(old));
    }
    let schemas;
    let mut profiles = [old, new];
    if options.schema_only {
        schemas = profiles.map(|profile| profile.clone().into_schema());
        profiles = schemas.each_ref();
    }
    let pairing = pair(profiles[0], profiles[1], options)?;
    judge(profiles, &pairing, None, options.current_version.unwrap_or_default(), options)
}

fn pair<'a>(old: &'a Profile, new: &'a Profile, options: &Options) -> Result<Pairing<'a>> {
    let pairing = Pairing::new(old, new);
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
    rows: Option<RowDiff>,
    version: Version,
    options: &Options,
) -> Result<Report> {
    let row_evidence = rows.as_ref().map(RowDiff::evidence);
    let context = Context::new(profiles, pairing, row_evidence.as_ref(), &options.rows.exclude);
    let changes = link_causes(find_changes(&context));
    let identical = is_identical(&context, &changes);
    let notes = notes::gather(profiles, pairing, rows.as_ref(), identical, options);
    let notes = notes.iter().map(|note| crate::text::printable(&note.to_string()).into_owned()).collect();
    Report::new(
        Comparison { profiles, pairing, changes, identical, rows, notes, update: None, proven_unchanged: Vec::new() },
        version,
        options.rules.clone(),
    )
}
