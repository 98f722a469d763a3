//! What all requests share, and the queue that comparisons wait in.

use std::path::PathBuf;
use std::sync::Arc;

use axum::http::StatusCode;
use tokio::sync::Semaphore;

use super::failure::Failure;
use super::rows::KeptRows;
use crate::{Options, Progress};

/// Each comparison uses every core already.
const AT_WORK: usize = 2;
/// Those that upload or wait included. Each may hold two files on disk.
const ADMITTED: usize = 32;

pub(crate) struct Settings {
    pub folder: PathBuf,
    pub max_upload_mb: f64,
    /// Names that this server may be reached by, beside its addresses and `localhost`.
    pub hosts: Vec<String>,
    pub options: Options,
}

pub(super) struct Server {
    pub settings: Settings,
    /// Whether it listens on a loopback address.
    pub is_local: bool,
    /// A permit for each request that may be open.
    pub admitted: Semaphore,
    pub rows: Arc<KeptRows>,
    /// A permit for each comparison that may run.
    at_work: Arc<Semaphore>,
}

/// A request's future is dropped when its client leaves, and this passes that on to the work.
struct CancelOnDrop(Progress);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

impl Server {
    pub fn new(settings: Settings, is_local: bool) -> Self {
        Self {
            settings,
            is_local,
            rows: Arc::default(),
            admitted: Semaphore::new(ADMITTED),
            at_work: Arc::new(Semaphore::new(AT_WORK)),
        }
    }

    /// The most bytes that one uploaded file may have.
    pub fn most_upload(&self) -> u64 {
        (self.settings.max_upload_mb * f64::from(1 << 20)) as u64
    }

    /// Waits its turn, then works off the server's thread. It stops if the client leaves.
    /// A panic in the job is answered as a fault of ours, and the server goes on.
    pub async fn work<T: Send + 'static>(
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

#[cfg(test)]
mod tests {
    use axum::response::IntoResponse;

    use super::*;

    #[test]
    fn a_panic_is_told_as_our_fault_and_frees_its_turn() {
        let settings =
            Settings { folder: PathBuf::new(), max_upload_mb: 1.0, hosts: Vec::new(), options: Options::default() };
        let server = Server::new(settings, true);
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();

        let response = runtime.block_on(server.work::<()>(|_| panic!("a bug"))).into_response();

        assert_eq!(response.status(), StatusCode::INTERNAL_SERVER_ERROR);
        let body = runtime.block_on(axum::body::to_bytes(response.into_body(), 1000)).unwrap();
        assert!(String::from_utf8_lossy(&body).contains("a fault in datasemver"));
        assert_eq!(server.at_work.available_permits(), AT_WORK);
    }
}
