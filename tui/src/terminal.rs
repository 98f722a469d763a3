//! The real terminal: taking it, the event loop, and giving it back however the run ends.

use std::io::{self, BufWriter, Write};
use std::time::Duration;

use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::style::Print;
use ratatui::crossterm::terminal::{EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode};
use ratatui::crossterm::{cursor, event, execute};

use crate::{App, Ending, Host, Look, clipboard};

const WHILE_BUSY: Duration = Duration::from_millis(30);

/// Gives the terminal back when it is dropped, which a panic does too.
struct TerminalGuard;

impl Drop for TerminalGuard {
    fn drop(&mut self) {
        restore(&mut io::stdout());
    }
}

/// Each step is tried whatever became of the others.
fn restore(out: &mut impl Write) {
    let _ = execute!(out, event::DisableMouseCapture);
    let _ = execute!(out, LeaveAlternateScreen, cursor::Show);
    let _ = disable_raw_mode();
}

#[cfg(unix)]
fn restore_on_signals(clean_up: fn()) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    std::thread::spawn(move || {
        if let Some(signal) = signals.forever().next() {
            // The lock is kept, so that no frame is drawn after this.
            let mut out = io::stdout().lock();
            restore(&mut out);
            clean_up();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
    Ok(())
}

/// Browses until the user leaves. `clean_up` is called before a signal ends the process.
#[cfg_attr(not(unix), expect(unused_variables))]
pub fn run(host: &mut dyn Host, look: Look, clean_up: fn()) -> io::Result<Ending> {
    #[cfg(unix)]
    restore_on_signals(clean_up)?;
    enable_raw_mode()?;
    let _guard = TerminalGuard;
    execute!(io::stdout(), EnterAlternateScreen, event::EnableMouseCapture)?;
    let mut terminal = Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(1 << 16, io::stdout())))?;
    let mut app = App::new(host, look);
    loop {
        terminal.draw(|frame| app.draw(frame))?;
        let mut has_event = match app.patience(WHILE_BUSY) {
            Some(timeout) => event::poll(timeout)?,
            // With nothing else to do, the read below may block.
            None => true,
        };
        // All that is waiting is handled before the next frame, so a held key never lags.
        while has_event {
            if let Some(ending) = app.handle(&event::read()?) {
                return Ok(ending);
            }
            has_event = event::poll(Duration::ZERO)?;
        }
        if let Some(text) = app.take_copied() {
            execute!(io::stdout(), Print(clipboard::sequence(&text)))?;
        }
        app.tick();
    }
}
