//! The handlers under `/api`. A request can name no path on this machine, neither for data nor for rules.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::multipart::{Multipart, MultipartRejection};
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::Response;
use serde_json::json;

use super::choices::CHOICES;
use super::comparison::compare;
use super::failure::{Failure, json};
use super::history::History;
use super::server::Server;
use super::upload::Form;
use crate::Version;
use crate::source::{PROFILE_SUFFIX, extensions};
use crate::text::quoted;

type Shared = State<Arc<Server>>;
type Answer = Result<Response, Failure>;
type Name = Result<Path<String>, PathRejection>;
type Fields = Query<HashMap<String, String>>;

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
    let kept = Arc::clone(&server.rows);
    let work =
        move |options| compare([form.source("old")?, form.source("new")?], Version::default(), &form, options, &kept);
    server.work(work).await.map(json)
}

pub(super) async fn profile(State(server): Shared, parts: Result<Multipart, MultipartRejection>) -> Answer {
    let form = Form::read(parts.map_err(no_form)?, &["dataset"], &[], server.most_upload()).await?;
    server.work(move |options| Ok(json(crate::profile(form.source("dataset")?, &options)?.to_json()))).await
}

pub(super) async fn history(State(server): Shared) -> Response {
    json(crate::pretty_json::to_json(&History::read(&server.settings.folder)))
}

pub(super) async fn history_diff(State(server): Shared, dataset: Name, Query(query): Fields) -> Answer {
    compare_in_folder(&server, dataset, Form::of_query(query)).await
}

/// For choices that no URL holds, such as a rules file.
pub(super) async fn history_diff_by_form(
    State(server): Shared,
    dataset: Name,
    parts: Result<Multipart, MultipartRejection>,
) -> Answer {
    let fields = [&CHOICES[..], &["old", "new"]].concat();
    let form = Form::read(parts.map_err(no_form)?, &[], &fields, server.most_upload()).await?;
    compare_in_folder(&server, dataset, form).await
}

async fn compare_in_folder(server: &Server, dataset: Name, form: Form) -> Answer {
    let Path(dataset) = dataset.map_err(Failure::malformed)?;
    let history = History::read(&server.settings.folder);
    let edition = |side: &str| {
        let version =
            form.text(side).ok_or_else(|| Failure::malformed(format_args!("the query needs '{side}', a version")))?;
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
    let kept = Arc::clone(&server.rows);
    server.work(move |options| compare(sources, version, &form, options, &kept)).await.map(json)
}

pub(super) async fn rows(State(server): Shared, id: Name, Query(query): Fields) -> Answer {
    let rows = server.rows.find(&id.map_err(Failure::malformed)?)?;
    let filter = rows.filter(query.get("filter").map_or("all", String::as_str))?;
    let skip = query.get("skip").map_or(Ok(0), |text| text.parse());
    let skip = skip.map_err(|_| Failure::malformed("'skip' is a number of rows"))?;
    // A page is read at once, so it does not wait behind comparisons.
    Ok(json(rows.page(filter, skip)?.to_string()))
}

pub(super) async fn download_rows(State(server): Shared, id: Name, Query(query): Fields) -> Answer {
    let rows = server.rows.find(&id.map_err(Failure::malformed)?)?;
    let filter = rows.filter(query.get("filter").map_or("all", String::as_str))?;
    let format = query.get("format").map_or("csv", String::as_str).to_owned();
    server.work(move |options| rows.download(filter, &format, &options.read.progress)).await
}

fn no_form(_: MultipartRejection) -> Failure {
    Failure::malformed("send the files as multipart/form-data")
}
