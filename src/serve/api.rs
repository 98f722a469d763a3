//! The handlers under `/api`. A request can name no path on this machine, neither for data nor for rules.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::multipart::{Multipart, MultipartRejection};
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::Response;
use serde_json::json;

use super::failure::{Failure, json};
use super::history::History;
use super::server::Server;
use super::upload::Form;
use crate::source::{PROFILE_SUFFIX, extensions, split_name};
use crate::text::quoted;
use crate::{Options, Report, Rules, Source, Version, analyze};

type Shared = State<Arc<Server>>;
type Answer = Result<Response, Failure>;

/// The options of a comparison, as fields of a form or of a query.
const CHOICES: [&str; 5] = ["current_version", "rules", "key", "update", "format"];

pub(super) async fn meta(State(server): Shared) -> Response {
    let meta = json!({
        "version": env!("CARGO_PKG_VERSION"),
        "supported_extensions": extensions(),
        "profile_suffix": PROFILE_SUFFIX,
        "datasets_dir": server.settings.folder.display().to_string(),
        "max_upload_mb": server.settings.max_upload_mb,
        "default_version": Version::default(),
        "default_update": server.settings.options.update,
    });
    json(meta.to_string())
}

pub(super) async fn diff(State(server): Shared, parts: Result<Multipart, MultipartRejection>) -> Answer {
    let form = Form::read(parts.map_err(no_form)?, &["old", "new"], &CHOICES, server.most_upload()).await?;
    server
        .work(move |options| {
            compare([form.source("old")?, form.source("new")?], Version::default(), |name| form.text(name), options)
        })
        .await
}

pub(super) async fn profile(State(server): Shared, parts: Result<Multipart, MultipartRejection>) -> Answer {
    let form = Form::read(parts.map_err(no_form)?, &["dataset"], &[], server.most_upload()).await?;
    server.work(move |options| Ok(json(crate::profile(form.source("dataset")?, &options)?.to_json()))).await
}

pub(super) async fn history(State(server): Shared) -> Response {
    json(crate::pretty_json::to_json(&History::read(&server.settings.folder)))
}

pub(super) async fn history_diff(
    State(server): Shared,
    dataset: Result<Path<String>, PathRejection>,
    Query(query): Query<HashMap<String, String>>,
) -> Answer {
    let Path(dataset) = dataset.map_err(Failure::malformed)?;
    let history = History::read(&server.settings.folder);
    let edition = |side: &str| {
        let version =
            query.get(side).ok_or_else(|| Failure::malformed(format_args!("the query needs '{side}', a version")))?;
        history.find(&dataset, version).ok_or_else(|| {
            Failure::new(
                StatusCode::NOT_FOUND,
                format_args!("the folder has no version {} of {}", quoted(version), quoted(&dataset)),
            )
        })
    };
    let old = edition("old")?;
    let new = edition("new")?;
    let sources = [old.source(), new.source()];
    let version = old.number;
    server.work(move |options| compare(sources, version, |name| query.get(name).map(String::as_str), options)).await
}

fn no_form(_: MultipartRejection) -> Failure {
    Failure::malformed("send the files as multipart/form-data")
}

/// `choice` gives each of [`CHOICES`]. Rules are a bundled name or YAML, and never a path.
fn compare<'a>(
    [old, new]: [Source; 2],
    version: Version,
    choice: impl Fn(&str) -> Option<&'a str>,
    mut options: Options,
) -> Answer {
    let choice = |name| choice(name).filter(|text| !text.trim().is_empty());
    options.current_version = match choice("current_version") {
        Some(text) => Some(text.parse()?),
        None => Some(version),
    };
    let key_names = choice("key").unwrap_or_default().split(',').map(str::trim);
    options.rows.key = key_names.filter(|name| !name.is_empty()).map(String::from).collect();
    if let Some(kind) = choice("update") {
        options.update = Some(kind.parse()?);
    }
    if let Some(rules) = choice("rules") {
        options.rules = if rules.contains(':') { Rules::from_yaml(rules) } else { Rules::bundled(rules.trim()) }
            .map_err(|error| error.of("rules"))?;
    }
    let render = match choice("format") {
        None | Some("json") => Report::to_json,
        Some("page") => for_the_page,
        Some(other) => return Err(Failure::malformed(format_args!("unknown format {}", quoted(other)))),
    };
    options.offers_profiles = choice("format") == Some("page");
    Ok(json(render(&analyze(old, new, &options)?)))
}

/// All that the dashboard shows and offers for download, so that nothing is uploaded twice.
fn for_the_page(report: &Report) -> String {
    let (verdict, step) = report.verdict();
    let page = json!({
        "verdict": format!("{verdict} {step}"),
        "body": report.html_body(),
        "columns": report.profiles[1].columns.iter().map(|column| &column.name).collect::<Vec<_>>(),
        "name": split_name(report.profiles[1].source()).0,
        "json": report.to_json(),
        "html": report.to_html(),
        "profile": report.profiles[1].to_json(),
        "changelog": report.changelog_entry(),
    });
    page.to_string()
}
