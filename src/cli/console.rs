//! Standard output and error, and the progress bar.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::report::Terminal;
use crate::report::style::{BOLD, ERROR, paint};

/// Work that is over sooner shows no bar.
const PATIENCE: Duration = Duration::from_millis(300);
const REDRAW: Duration = Duration::from_millis(80);
const STEPS: u64 = 1000;

pub(super) fn set_colour(choice: clap::ColorChoice) {
    match choice {
        clap::ColorChoice::Auto => anstream::ColorChoice::Auto,
        clap::ColorChoice::Always => anstream::ColorChoice::Always,
        clap::ColorChoice::Never => anstream::ColorChoice::Never,
    }
    .write_global();
}

pub(super) fn width() -> usize {
    if let Some(stated) = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok()) {
        return stated;
    }
    match terminal_size::terminal_size_of(io::stdout()) {
        Some((terminal_size::Width(columns), _)) => columns.into(),
        None => 80,
    }
}

pub(super) fn terminal(verbose: bool) -> Terminal {
    Terminal { width: width(), verbose }
}

/// Prints text that may hold colours.
pub(super) fn print(text: &str) -> Result<()> {
    write(anstream::stdout().lock(), text)
}

/// Prints a document byte for byte.
pub(super) fn print_document(text: &str) -> Result<()> {
    write(io::stdout().lock(), text)
}

/// A reader that has seen enough, such as `head`, is no failure and must not change what a gate says.
fn write(mut out: impl Write, text: &str) -> Result<()> {
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::from(error).of("standard output")),
        _ => Ok(()),
    }
}

pub(super) fn tell(message: &str) {
    // GitHub Actions takes this for the start of a command, anywhere in a line.
    let message = message.replace("##[", r"##\[");
    // There is nowhere left to report a failure of standard error.
    let _ = writeln!(anstream::stderr(), "{message}");
}

pub(super) fn complain(label: &str, message: &str, hint: Option<&str>) {
    tell(&format!("{} {message}", paint(ERROR, format_args!("{label}:"))));
    if let Some(hint) = hint {
        tell(&format!("  {} {hint}", paint(BOLD, "hint:")));
    }
}

pub(super) fn with_progress<T>(progress: &Progress, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let (working, finished) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || show_progress(progress, &finished));
        // Dropping it ends the bar, even if the work panics.
        let _working = working;
        work()
    })
}

/// Until the sender of `finished` is dropped.
fn show_progress(progress: &Progress, finished: &mpsc::Receiver<()>) {
    let goes_on = |wait| finished.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
    if !goes_on(PATIENCE) {
        return;
    }
    let style = ProgressStyle::with_template("{bar:24} {percent:>3}% {wide_msg}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(STEPS).with_style(style);
    while goes_on(REDRAW) {
        let (stage, share) = progress.stage();
        bar.set_position((share * STEPS as f64) as u64);
        bar.set_message(stage);
    }
    bar.finish_and_clear();
}
