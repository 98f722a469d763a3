//! The one call behind every front end: from two sources to a report.

mod notes;
mod sidecar;
mod subject;
#[cfg(test)]
mod tests;

pub(crate) use sidecar::recorded_version;
pub(crate) use subject::Subject;

use crate::detect;
use crate::detect::Scope;
use crate::error::{Error, Result};
use crate::execution::engine::Engine;
use crate::execution::rows::{Matcher, RowDiff, RowOptions};
use crate::model::{ChangeKind, Pairing, Profile, Side};
use crate::report::{Comparison, Report};
use crate::source::{ReadOptions, Source};
use crate::verdict::{Rules, Version};

/// How two versions are read, compared and judged. Start from the default and set fields.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// How sources are read.
    pub read: ReadOptions,
    /// Where values are held meanwhile.
    pub engine: Engine,
    /// What DuckDB may use under either of its engines, such as `512MB`. If unset, 1GB.
    pub duckdb_memory_limit: Option<String>,
    /// Compare only names, types and what a Parquet footer states.
    pub schema_only: bool,
    /// What gives each finding its severity.
    pub rules: Rules,
    /// The old version's number. If unset, that of its sidecar `<old>.version`, else 0.0.0.
    pub current_version: Option<Version>,
    /// Whether and how rows are compared.
    pub rows: RowOptions,
}

/// Compares two versions of a dataset. Each is a path, a URL or another form of [`Source`].
///
/// # Errors
/// If a source cannot be read, or an option does not fit the data. Damage is never a verdict.
pub fn analyze(old: impl Into<Source>, new: impl Into<Source>, options: &Options) -> Result<Report> {
    analyze_sources(&old.into(), &new.into(), options)
}

fn analyze_sources(old: &Source, new: &Source, options: &Options) -> Result<Report> {
    options.rows.check()?;
    if old.is_stdin() && new.is_stdin() {
        return Err(Error::usage("only one side can come from standard input").advise("save the other to a file"));
    }
    if options.schema_only && options.rows.are_wanted() {
        return Err(Error::usage("--schema-only reads no rows, so none can be compared")
            .advise("leave out --schema-only, or the row options"));
    }
    let version = match options.current_version {
        Some(version) => version,
        None => recorded_version(old)?.unwrap_or_default(),
    };
    let (mut old, mut new) = (Subject::open(old, options)?, Subject::open(new, options)?);
    let backend = options.engine.start(options.duckdb_memory_limit.as_deref())?;
    let matcher = match options.rows.are_wanted() {
        true => old.table().and(new.table()).and_then(|_| Matcher::new(&options.rows, &*backend)).map(Some)?,
        false => None,
    };
    let read = |subject: &mut Subject, side| {
        let watcher = matcher.as_ref().and_then(|matcher| matcher.watcher(side));
        subject.profile_with(options, &*backend, watcher.as_deref())
    };
    let (mut old_profile, mut new_profile) = (read(&mut old, Side::Old)?, read(&mut new, Side::New)?);
    if old.adopt_date_order(&old_profile, &new_profile) {
        old_profile = read(&mut old, Side::Old)?;
    } else if new.adopt_date_order(&new_profile, &old_profile) {
        new_profile = read(&mut new, Side::New)?;
    }
    let pairing = pair(&old_profile, &new_profile, options)?;
    let rows = matcher.map(|matcher| matcher.compare([old.table()?, new.table()?], &pairing)).transpose()?;
    judge([&old_profile, &new_profile], &pairing, rows, version, options)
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
        return Err(subject::has_no_rows(old));
    }
    let schemas = options.schema_only.then(|| [old, new].map(|profile| profile.clone().into_schema()));
    let [old, new] = schemas.as_ref().map_or([old, new], <[Profile; 2]>::each_ref);
    judge([old, new], &pair(old, new, options)?, None, options.current_version.unwrap_or_default(), options)
}

fn pair<'a>(old: &'a Profile, new: &'a Profile, options: &Options) -> Result<Pairing<'a>> {
    let pairing = Pairing::new(old, new);
    for (option, name) in options
        .rows
        .exclude
        .iter()
        .map(|name| ("--exclude", name))
        .chain(options.rows.cursor.iter().map(|name| ("--cursor", name)))
    {
        pairing.check_exists(name).map_err(|error| error.of(option))?;
    }
    Ok(pairing)
}

fn judge(
    [old, new]: [&Profile; 2],
    pairing: &Pairing<'_>,
    rows: Option<RowDiff>,
    version: Version,
    options: &Options,
) -> Result<Report> {
    let scope = Scope {
        skipped: options
            .rows
            .exclude
            .iter()
            .map(String::as_str)
            .chain(rows.iter().flat_map(RowDiff::equal_within_tolerance))
            .collect(),
        key: rows.as_ref().and_then(|rows| if let [column] = rows.key() { Some(column.as_str()) } else { None }),
        rows_compared: rows.as_ref().is_some_and(RowDiff::covers_all_rows),
        matched: rows.iter().flat_map(RowDiff::matched).collect(),
    };
    let mut found = detect::compare(old, new, pairing, &scope);
    drop(scope);
    if let Some(rows) = &rows {
        found.changes.retain(|change| {
            change.kind != ChangeKind::ValuesChanged || !change.column().is_some_and(|column| rows.accounts_for(column))
        });
    }
    let row_changes = rows.as_ref().map(RowDiff::changes).unwrap_or_default();
    if !row_changes.is_empty() {
        found.identical = Some(false);
    }
    found.changes.extend(row_changes);
    let notes = notes::gather([old, new], pairing, rows.as_ref(), found.identical, options);
    let comparison =
        Comparison { profiles: [old, new], pairing, changes: found.changes, identical: found.identical, rows, notes };
    Report::new(comparison, version, options.rules.clone())
}
