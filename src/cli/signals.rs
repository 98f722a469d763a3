//! Ctrl-C leaves no temporary file behind.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};

/// It polls, since that is all that Windows offers. Where it cannot be set up, signals act as usual.
pub(super) fn clean_up_on_interruption() {
    let received = Arc::new(AtomicUsize::new(0));
    let watched = Arc::clone(&received);
    let watcher = std::thread::Builder::new().spawn(move || {
        while watched.load(Ordering::Relaxed) == 0 {
            std::thread::sleep(Duration::from_millis(50));
        }
        crate::leftovers::remove_all();
        let _ = signal_hook::low_level::emulate_default_handler(watched.load(Ordering::Relaxed) as i32);
    });
    if watcher.is_err() {
        return;
    }
    for signal in [SIGINT, SIGTERM] {
        let _ = signal_hook::flag::register_usize(signal, Arc::clone(&received), signal as usize);
    }
}
