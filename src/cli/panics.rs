//! Keeps panics off the screen, and says what happened when one reaches the top.
//!
//! A decoder's panic on damaged input is made an error where it happens, so it must print nothing.
//! Any panic that gets this far is a bug of ours.

use std::panic::{self, AssertUnwindSafe, PanicHookInfo};
use std::sync::Mutex;

use crate::progress::lock;
use crate::text::printable;

/// What `std::thread::scope` panics with after a worker did. It would hide the cause.
const SCOPE_ECHO: &str = "a scoped thread panicked";

static LAST_PANIC: Mutex<String> = Mutex::new(String::new());

/// Runs `work`. The error is the message and place of the panic that ended it, on whatever thread.
pub(super) fn catch<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    panic::set_hook(Box::new(record));
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|_| lock(&LAST_PANIC).clone())
}

fn record(panic: &PanicHookInfo<'_>) {
    let message = panic.payload_as_str().unwrap_or_default();
    if message == SCOPE_ECHO {
        return;
    }
    let place = panic.location().map(ToString::to_string).unwrap_or_default();
    *lock(&LAST_PANIC) = format!("{} ({place})", printable(message));
}
