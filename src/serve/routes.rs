//! Which path leads where, and the loop that answers requests.

use std::net::TcpListener;
use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::{StatusCode, header};
use axum::routing::{get, post};

use super::failure::Failure;
use super::server::{Server, Settings};
use super::{api, guard};
use crate::error::Result;

/// What a form holds beside its two files.
const FORM_BYTES: u64 = 2 << 20;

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
    Router::new()
        .route("/", asset("text/html; charset=utf-8", include_str!("web/index.html")))
        .route("/app.js", asset("text/javascript; charset=utf-8", include_str!("web/app.js")))
        .route("/app.css", asset("text/css; charset=utf-8", include_str!("web/app.css")))
        .route("/report.css", asset("text/css; charset=utf-8", crate::report::html::STYLE))
        .route("/icon.svg", asset("image/svg+xml", include_str!("web/icon.svg")))
        .route("/api/meta", get(api::meta))
        .route("/api/diff", post(api::diff))
        .route("/api/profile", post(api::profile))
        .route("/api/history", get(api::history))
        .route("/api/history/{dataset}/diff", get(api::history_diff))
        .fallback(async || Failure::new(StatusCode::NOT_FOUND, "there is no such page"))
        .method_not_allowed_fallback(async || {
            Failure::new(StatusCode::METHOD_NOT_ALLOWED, "this route takes another method")
        })
        .layer(DefaultBodyLimit::max(usize::try_from(most_body).unwrap_or(usize::MAX)))
        .layer(axum::middleware::from_fn_with_state(Arc::clone(&server), guard::guard))
        .with_state(server)
}
