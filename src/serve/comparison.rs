//! Compares two files as a request chose: one table of them, or each sheet or member.

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::choices;
use super::failure::Failure;
use super::rows::KeptRows;
use super::upload::Form;
use crate::project::{RunReport, find_in_parts, run};
use crate::report::Status;
use crate::source::{PartKind, Parts, split_name};
use crate::text::quoted;
use crate::{Options, Report, Source, Version, analyze};

/// The JSON report, or with `format=page` all that the dashboard shows and offers, so that nothing is uploaded twice.
pub(super) fn compare(
    sources: [Source; 2],
    version: Version,
    form: &Form,
    mut options: Options,
    kept: &KeptRows,
) -> Result<String, Failure> {
    choices::apply(form, version, &mut options)?;
    let is_for_page = match form.choice("format") {
        None | Some("json") => false,
        Some("page") => true,
        Some(other) => return Err(Failure::malformed(format_args!("unknown format {}", quoted(other)))),
    };
    options.offers_profiles = is_for_page;
    let chosen = form.text("part").filter(|name| !name.is_empty());
    let wants_all = choices::is_on(form, "all_parts")? && chosen.is_none();
    let mut parts = [None, None];
    if is_for_page || wants_all || chosen.is_some() {
        parts = [Parts::of(&sources[0])?, Parts::of(&sources[1])?];
    }
    let name = split_name(&sources[1].to_string()).0.to_owned();

    let mut page = if let Some(pair) = with_several(&parts).filter(|_| wants_all) {
        let report = run(&find_in_parts(pair, &options.rules), &options, false);
        if !is_for_page {
            return Ok(report.to_json());
        }
        page_of_all(&report)
    } else {
        let [old, new] = [0, 1].map(|side| narrow(&sources[side], parts[side].as_ref(), chosen, &parts));
        let report = analyze(old, new, &options)?;
        if !is_for_page {
            return Ok(report.to_json());
        }
        let has_rows = !options.schema_only && !sources.iter().any(Source::is_named_as_profile);
        page_of_one(&report, has_rows, kept)?
    };
    page["name"] = name.into();
    page["parts"] = list_of(&parts);
    Ok(page.to_string())
}

/// Two files with one table each are that table, whatever it is called in either.
fn with_several(parts: &[Option<Parts>; 2]) -> Option<[&Parts; 2]> {
    let [Some(old), Some(new)] = parts else { return None };
    (old.kind == new.kind && old.names.len().max(new.names.len()) > 1).then_some([old, new])
}

/// A listed name leaves a side without parts whole, so that a sheet can be held against a CSV or a profile.
/// Any other is what follows a `#`: a range, a table or a place in JSON.
fn narrow(source: &Source, own: Option<&Parts>, chosen: Option<&str>, both: &[Option<Parts>; 2]) -> Source {
    let Some(name) = chosen else { return source.clone() };
    if both.iter().flatten().any(|parts| parts.has(name)) {
        return own.map_or_else(|| source.clone(), |parts| parts.source(name));
    }
    if source.is_named_as_profile() { source.clone() } else { source.within(name) }
}

/// Null where there is nothing to choose.
fn list_of(parts: &[Option<Parts>; 2]) -> Value {
    let Some(several) = parts.iter().flatten().find(|parts| parts.names.len() > 1) else { return Value::Null };
    let names: IndexSet<_> = parts.iter().flatten().flat_map(|parts| &parts.names).collect();
    let in_both = |name: &&String| parts.iter().flatten().all(|parts| parts.has(name));
    json!({
        "noun": if several.kind == PartKind::Sheet { "sheet" } else { "file" },
        "names": names.into_iter().filter(in_both).collect::<Vec<_>>(),
        "has_all": with_several(parts).is_some(),
    })
}

fn page_of_all(report: &RunReport) -> Value {
    json!({
        "verdict": report.title(),
        "body": report.html_body(),
        "columns": [],
        "json": report.to_json(),
        "html": report.to_html(),
        "profile": null,
        "changelog": null,
        "rows": null,
        "suggested_key": null,
    })
}

fn page_of_one(report: &Report, has_rows: bool, kept: &KeptRows) -> Result<Value, Failure> {
    let (verdict, step) = report.verdict();
    let shared = report.columns.iter().filter(|column| !matches!(column.status, Status::Added | Status::Removed));
    let hides_rows = has_rows && report.rows().is_none();
    Ok(json!({
        "verdict": format!("{verdict} {step}"),
        "body": report.html_body(),
        "columns": report.profiles[1].columns.iter().map(|column| &column.name).collect::<Vec<_>>(),
        "key_columns": shared.filter(|_| has_rows).map(|column| &column.name).collect::<Vec<_>>(),
        "json": report.to_json(),
        "html": report.to_html(),
        "profile": report.profiles[1].to_json(),
        "changelog": report.changelog_entry(),
        "rows": kept.keep(report)?,
        "suggested_key": report.update().filter(|_| hides_rows).map(|update| update.key()),
    }))
}
