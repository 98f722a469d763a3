//! Ctrl-C, a request to end and a closed terminal leave no temporary file behind.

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
    let watch = |signal: i32| {
        let _ = signal_hook::flag::register_usize(signal, Arc::clone(&received), signal as usize);
    };
    watch(SIGINT);
    watch(SIGTERM);
    #[cfg(unix)]
    if !ignores_hangup() {
        watch(signal_hook::consts::SIGHUP);
    }
}

/// Under `nohup` the run must go on, and a handler would undo that.
#[cfg(unix)]
fn ignores_hangup() -> bool {
    use std::io::{IsTerminal, stderr};

    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    match mask {
        Some(ignored) => ignored & (1 << (signal_hook::consts::SIGHUP - 1)) != 0,
        // Only Linux tells without unsafe code. Elsewhere: `nohup` never leaves standard error on a terminal.
        None => !stderr().is_terminal(),
    }
}
