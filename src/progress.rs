//! Watching and cancelling long work from another thread.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::error::{Error, ErrorKind, Result};
use crate::text::printable;

/// A handle on running work. Clones share one state, so keep one and pass another in the options.
#[derive(Debug, Clone, Default)]
pub struct Progress(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    stage: Mutex<(String, f64)>,
    cancelled: AtomicBool,
}

impl Progress {
    /// What is being done, in words, and the share of that stage that is finished, from 0 to 1.
    pub fn stage(&self) -> (String, f64) {
        lock(&self.0.stage).clone()
    }

    /// Makes the work end soon with [`ErrorKind::Cancelled`].
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Ordering::Relaxed);
    }

    pub(crate) fn begin(&self, verb: &str, subject: &str) {
        *lock(&self.0.stage) = (format!("{verb} {}", printable(subject)), 0.0);
    }

    pub(crate) fn advance(&self, share: f64) -> Result<()> {
        lock(&self.0.stage).1 = share.clamp(0.0, 1.0);
        self.check()
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.0.cancelled.load(Ordering::Relaxed) {
            return Err(Error::new(ErrorKind::Cancelled, "cancelled"));
        }
        Ok(())
    }
}

/// Locks past poison: a panic in another worker is reported by that worker, and ends the run.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
