//! The dashboard: a local page over [`analyze`](crate::analyze).

mod api;
mod failure;
mod guard;
mod history;
mod upload;

use std::net::TcpListener;
use std::path::PathBuf;
use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::{StatusCode, header};
use axum::routing::{get, post};
use failure::Failure;
use tokio::sync::Semaphore;

use crate::error::Result;
use crate::{Options, Progress};

/// Each comparison uses every core already.
const AT_WORK: usize = 2;
/// Those that upload or wait included. Each may hold two files on disk.
const ADMITTED: usize = 32;
/// What a form holds beside its two files.
const FORM_BYTES: u64 = 2 << 20;

pub(crate) struct Settings {
    pub folder: PathBuf,
    pub max_upload_mb: f64,
    /// Names that this server may be reached by, beside its addresses and `localhost`.
    pub hosts: Vec<String>,
    pub options: Options,
}

struct Server {
    settings: Settings,
    is_local: bool,
    at_work: Arc<Semaphore>,
    admitted: Semaphore,
}

/// Runs until the process ends.
pub(crate) fn serve(listener: TcpListener, settings: Settings) -> Result<()> {
    let is_local = listener.local_addr()?.ip().is_loopback();
    let server = Arc::new(Server {
        settings,
        is_local,
        at_work: Semaphore::new(AT_WORK).into(),
        admitted: Semaphore::new(ADMITTED),
    });
    let asset = |kind: &'static str, content: &'static str| {
        get(move || async move { ([(header::CONTENT_TYPE, kind)], content) })
    };
    let most_body = server.most_upload().saturating_mul(2).saturating_add(FORM_BYTES);
    let routes = Router::new()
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
        .with_state(server);
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    Ok(runtime.block_on(async { axum::serve(tokio::net::TcpListener::from_std(listener)?, routes).await })?)
}

struct CancelOnDrop(Progress);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

impl Server {
    fn most_upload(&self) -> u64 {
        (self.settings.max_upload_mb * f64::from(1 << 20)) as u64
    }

    /// Waits its turn, then works off the server's thread. It stops if the client leaves.
    async fn work<T: Send + 'static>(
        &self,
        job: impl FnOnce(Options) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let fault =
            || Failure::new(StatusCode::INTERNAL_SERVER_ERROR, "this is a fault in datasemver; please report it");
        let turn = Arc::clone(&self.at_work).acquire_owned().await.map_err(|_| fault())?;
        let mut options = self.settings.options.clone();
        options.read.progress = Progress::default();
        let _cancel = CancelOnDrop(options.read.progress.clone());
        let work = move || {
            let _turn = turn;
            job(options)
        };
        tokio::task::spawn_blocking(work).await.map_err(|_| fault())?
    }
}
