//! Which path leads where, and the loop that answers requests.

use std::net::TcpListener;
use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::{StatusCode, header};
use axum::routing::{get, post};

use super::failure::Failure;
use super::server::{Server, Settings};
use super::upload::MOST_TEXT_BYTES;
use super::{api, guard};
use crate::error::Result;

/// What a form holds beside its two files: rules, acceptances and a few words.
const FORM_BYTES: u64 = 2 * MOST_TEXT_BYTES + (2 << 20);

const SCRIPTS: [(&str, &str); 9] = [
    ("/app.js", include_str!("web/app.js")),
    ("/choices.js", include_str!("web/choices.js")),
    ("/dom.js", include_str!("web/dom.js")),
    ("/files.js", include_str!("web/files.js")),
    ("/folder.js", include_str!("web/folder.js")),
    ("/key.js", include_str!("web/key.js")),
    ("/request.js", include_str!("web/request.js")),
    ("/rows.js", include_str!("web/rows.js")),
    ("/wording.js", include_str!("web/wording.js")),
];

/// Runs until the process ends.
pub(crate) fn serve(listener: TcpListener, settings: Settings) -> Result<()> {
    let is_local = listener.local_addr()?.ip().is_loopback();
    let routes = router(Arc::new(Server::new(settings, is_local)));
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    Ok(runtime.block_on(async { axum::serve(tokio::net::TcpListener::from_std(listener)?, routes).await })?)
}

fn router(server: Arc<Server>) -> Router {
    let asset = |kind: &'static str, content: &'static str| {
        get(move || async move { ([(header::CONTENT_TYPE, kind)], content) })
    };
    let most_body = server.most_upload().saturating_mul(2).saturating_add(FORM_BYTES);
    let mut scripts = Router::new();
    for (path, content) in SCRIPTS {
        scripts = scripts.route(path, asset("text/javascript; charset=utf-8", content));
    }
    scripts
        .route("/", asset("text/html; charset=utf-8", include_str!("web/index.html")))
        .route("/app.css", asset("text/css; charset=utf-8", include_str!("web/app.css")))
        .route("/report.css", asset("text/css; charset=utf-8", crate::report::html::STYLE))
        .route("/icon.svg", asset("image/svg+xml", include_str!("web/icon.svg")))
        .route("/api/meta", get(api::meta))
        .route("/api/diff", post(api::diff))
        .route("/api/profile", post(api::profile))
        .route("/api/history", get(api::history))
        .route("/api/history/{dataset}/diff", get(api::history_diff).post(api::history_diff_by_form))
        .route("/api/rows/{id}", get(api::rows))
        .route("/api/rows/{id}/download", get(api::download_rows))
        .fallback(async || Failure::new(StatusCode::NOT_FOUND, "there is no such page"))
        .method_not_allowed_fallback(async || {
            Failure::new(StatusCode::METHOD_NOT_ALLOWED, "this route takes another method")
        })
        .layer(DefaultBodyLimit::max(usize::try_from(most_body).unwrap_or(usize::MAX)))
        .layer(axum::middleware::from_fn_with_state(Arc::clone(&server), guard::guard))
        .with_state(server)
}
