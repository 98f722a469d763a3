//! Watching and cancelling long work from another thread.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytesize::ByteSize;

use crate::error::{Error, ErrorKind, Result};
use crate::text::printable;

/// A handle on running work. Clones share one state, so keep one and pass another in the options.
#[derive(Debug, Clone, Default)]
pub struct Progress {
    shared: Arc<Shared>,
}

#[derive(Debug, Default)]
struct Shared {
    stage: Mutex<Stage>,
    cancelled: AtomicBool,
    bytes_received: AtomicU64,
}

#[derive(Debug, Default)]
struct Stage {
    description: String,
    share_done: f64,
}

impl Progress {
    /// What is being done, in words, and the share of that stage that is finished, from 0 to 1.
    pub fn stage(&self) -> (String, f64) {
        let stage = lock(&self.shared.stage);
        let description = match self.bytes_received() {
            0 => stage.description.clone(),
            bytes => format!("({} received) {}", ByteSize(bytes).display().si(), stage.description),
        };
        (description, stage.share_done)
    }

    /// How much data has come from URLs and object storage so far.
    pub fn bytes_received(&self) -> u64 {
        self.shared.bytes_received.load(Ordering::Relaxed)
    }

    pub(crate) fn receive(&self, bytes: usize) {
        self.shared.bytes_received.fetch_add(bytes as u64, Ordering::Relaxed);
    }

    /// Makes the work end soon with [`ErrorKind::Cancelled`].
    pub fn cancel(&self) {
        self.shared.cancelled.store(true, Ordering::Relaxed);
    }

    pub(crate) fn begin(&self, verb: &str, subject: &str) {
        *lock(&self.shared.stage) = Stage { description: format!("{verb} {}", printable(subject)), share_done: 0.0 };
    }

    /// Records the share of the stage that is done. Fails if the work was cancelled.
    pub(crate) fn advance(&self, share: f64) -> Result<()> {
        lock(&self.shared.stage).share_done = share.clamp(0.0, 1.0);
        self.check()
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.shared.cancelled.load(Ordering::Relaxed) {
            return Err(Error::new(ErrorKind::Cancelled, "cancelled"));
        }
        Ok(())
    }
}

/// Locks past poison: a panic in another worker is reported by that worker, and ends the run.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
