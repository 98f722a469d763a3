//! Holds a comparison to the rows and columns that were chosen, and refuses a choice that cannot be what was meant.

use std::borrow::Cow;

use super::Options;
use crate::error::{Error, Result};
use crate::model::{Extent, Filter, Profile, Scope, Side};
use crate::text::{quoted, some_quoted, suggestion};

/// Two profiles of the same part need not be told which that is.
pub(super) fn of_profiles(profiles: [&Profile; 2], options: &Options) -> Result<Options> {
    let [old, new] = profiles.map(|profile| &profile.detail.extent);
    let mut options = options.clone();
    if options.scope.filter.is_none() && new.filter.is_some() {
        options.scope.filter = recorded_filter(profiles[0])?;
    }
    if options.scope.columns.is_empty() && old.columns == new.columns {
        options.scope.columns.clone_from(&old.columns);
    }
    Ok(options)
}

fn recorded_filter(profile: &Profile) -> Result<Option<Filter>> {
    let parsed = profile.detail.extent.filter.as_deref().map(str::parse::<Filter>).transpose();
    parsed.map_err(|error| error.of(profile.source()))
}

/// A profile that was made earlier, for a comparison under `options`. It can lose columns, but not rows.
pub(super) fn fit<'a>(profile: &'a Profile, side: Side, options: &Options) -> Result<Cow<'a, Profile>> {
    let recorded = &profile.detail.extent;
    if recorded_filter(profile)? != options.scope.filter {
        let (cause, hint) = match &recorded.filter {
            Some(filter) => (
                format!("the profile covers only the rows where {}", Extent::one_line(filter)),
                "give the same --where",
            ),
            None => {
                ("the profile covers all rows, and holds none to filter".into(), "profile its data with this --where")
            }
        };
        return Err(Error::usage(cause).of(profile.source()).advise(format_args!("{hint}, or name the data itself")));
    }
    let covered = Scope { columns: recorded.columns.clone(), ..options.scope.clone() }.for_side(side);
    let wanted = &options.scope.columns;
    if !recorded.columns.is_empty() && (wanted.is_empty() || !wanted.iter().all(|name| covered.keeps_column(name))) {
        return Err(Error::usage(format_args!("the profile covers only {}", some_quoted(&recorded.columns)))
            .of(profile.source())
            .advise("give the same --columns, or profile its data again"));
    }

    let scope = options.for_side(side).read.scope;
    if profile.column_names().all(|name| scope.keeps_column(name)) {
        return Ok(Cow::Borrowed(profile));
    }
    let mut narrower = profile.clone();
    narrower.columns.retain(|column| scope.keeps_column(&column.name));
    let detail = &mut narrower.detail;
    detail.partial_columns.retain(|column| scope.keeps_column(&column.name));
    // These were taken of whole rows.
    (detail.row_fingerprint, detail.untyped_row_fingerprint) = (None, None);
    detail.digests = Some(Vec::new());
    Ok(Cow::Owned(narrower))
}

pub(super) fn left_out(whole: &Profile, fitted: &Profile) -> Vec<String> {
    let kept: hashbrown::HashSet<&str> = fitted.column_names().collect();
    whole.column_names().filter(|name| !kept.contains(name)).map(String::from).collect()
}

/// Checks the scope against what was read, and gives the options without those for the columns that were `left_out`.
pub(super) fn confirm(profiles: &[&Profile], left_out: &[String], options: &Options) -> Result<Options> {
    let is_absent = |name: &String| {
        let has = |profile: &&Profile| profile.column_names().any(|own| options.scope.is_same_name(own, name));
        options.optional_columns.contains(name) && !profiles.iter().any(has)
    };
    let mut options = options.clone();
    options.scope.renames.retain(|(old, new)| !is_absent(old) && !is_absent(new));
    if let [old, new] = profiles {
        let has =
            |profile: &Profile, name: &String| profile.column_names().any(|own| options.scope.is_same_name(own, name));
        let renames = &options.scope.renames;
        let is_due = |(from, to): &(String, String)| {
            let trades_places = renames.iter().any(|(other, _)| other == to);
            has(old, from) && has(new, to) && (trades_places || !has(old, to) || !has(new, from))
        };
        let due = renames.iter().filter(|rename| !options.standing_renames.contains(rename) || is_due(rename));
        options.scope.renames = due.cloned().collect();
    }
    check(profiles, left_out, &options.scope)?;
    if options.scope.ignore_name_case {
        let rows = &mut options.rows;
        for name in rows.key.iter_mut().chain(&mut rows.exclude).chain(&mut rows.cursor) {
            let names = || profiles.iter().flat_map(|profile| profile.column_names());
            if !names().any(|own| own == name)
                && let Some(own) = names().find(|own| options.scope.is_same_name(own, name))
            {
                *name = own.to_owned();
            }
        }
    }
    options.rows.exclude.retain(|name| !is_absent(name));
    options.rows.exclude.retain(|name| !left_out.contains(name));
    options.rows.tolerances.retain(|tolerance| !tolerance.column().is_some_and(|name| left_out.contains(name)));
    Ok(options)
}

fn check(profiles: &[&Profile], left_out: &[String], scope: &Scope) -> Result<()> {
    let mut names: Vec<&str> = profiles.iter().flat_map(|profile| profile.column_names()).collect();
    names.extend(left_out.iter().map(String::as_str));
    let mut seen = hashbrown::HashSet::new();
    names.retain(|name| seen.insert(*name));
    let unknown = |name: &str, flag: &str| {
        Error::usage(format_args!("there is no column {}", quoted(name))).of(flag).advise(suggestion(name, &names))
    };
    for chosen in &scope.columns {
        let spellings = Scope { columns: vec![chosen.clone()], ..scope.clone() }.for_side(Side::New);
        if !names.iter().any(|name| spellings.keeps_column(name)) {
            return Err(unknown(chosen, "--columns"));
        }
    }
    let [old, new] = profiles else { return Ok(()) };

    let has = |profile: &Profile, name: &str| profile.column_names().any(|own| scope.is_same_name(own, name));
    for (old_name, new_name) in &scope.renames {
        // A script keeps its rename after it has been made, and may have it before.
        let is_idle = [old_name, new_name].into_iter().any(|name| has(old, name) && has(new, name))
            || [old_name, new_name].into_iter().any(|name| left_out.contains(name));
        let missing = [old_name, new_name].into_iter().find(|name| !has(old, name) && !has(new, name));
        if let Some(name) = missing.filter(|_| !is_idle) {
            return Err(unknown(name, "--map"));
        }
        if !is_idle && !has(old, old_name) {
            return Err(Error::usage(format_args!("the column {} is only in the new version", quoted(old_name)))
                .of("--map")
                .advise("write the old name first, as OLD=NEW"));
        }
    }
    if let Some(filter) = scope.filter.as_ref().filter(|_| old.rows == 0 && new.rows == 0) {
        return Err(Error::usage(format_args!(
            "no row of either version meets {}",
            Extent::one_line(&filter.to_string())
        ))
        .of("--where")
        .advise("check its values; text must match in case and spaces too"));
    }
    Ok(())
}
