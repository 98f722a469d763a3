//! The real executable in a pseudo-terminal.

use std::io::{Read, Write};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::support::Folder;

struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    master: Box<dyn MasterPty + Send>,
    keys: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    screen: vt100::Parser,
    modes_before: String,
}

impl Terminal {
    fn start(folder: &Folder, arguments: &str) -> Self {
        let pty = native_pty_system().openpty(PtySize::default()).unwrap();
        let modes_before = format!("{:?}", pty.master.get_termios());
        let mut command = CommandBuilder::new(env!("CARGO_BIN_EXE_datasemver"));
        command.args(arguments.split(' '));
        command.cwd(folder.path(""));
        command.env("TERM", "xterm");
        command.env("LC_ALL", "C.UTF-8");
        let (mut reader, (sender, output)) = (pty.master.try_clone_reader().unwrap(), channel());
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(length @ 1..) = reader.read(&mut bytes) {
                let _ = sender.send(bytes[..length].to_vec());
            }
        });
        let (child, keys) = (pty.slave.spawn_command(command).unwrap(), pty.master.take_writer().unwrap());
        Self { child, master: pty.master, keys, output, screen: vt100::Parser::default(), modes_before }
    }

    #[track_caller]
    fn expect(&mut self, typed: &str, text: &str) {
        self.keys.write_all(typed.as_bytes()).unwrap();
        while !self.screen.screen().contents().contains(text) {
            let bytes = self.output.recv_timeout(Duration::from_secs(60));
            self.screen
                .process(&bytes.unwrap_or_else(|_| panic!("no {text:?} in\n{}", self.screen.screen().contents())));
        }
    }

    /// Also proves that the terminal is as it was.
    fn exit_code(mut self) -> u32 {
        let status = self.child.wait().unwrap();
        self.output.iter().for_each(|bytes| self.screen.process(&bytes));
        let screen = self.screen.screen();
        assert!(
            !screen.alternate_screen()
                && !screen.hide_cursor()
                && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
        );
        assert_eq!(format!("{:?}", self.master.get_termios()), self.modes_before);
        status.exit_code()
    }
}

#[test]
fn from_the_verdict_to_the_rows_and_the_files() {
    let folder = Folder::with_orders();
    let mut terminal = Terminal::start(&folder, "tui v1.csv v2.csv -c 1.4.2 --fail-on major");
    terminal.expect("", "1.4.2 → 2.0.0");
    terminal.expect("\r\r", "Which column identifies a row?");
    terminal.expect("\r", "37.39 → 3739");
    terminal.expect("e\r", "Wrote 360 rows");
    terminal.expect("5w\r", "Added 2.0.0");
    terminal.expect("q", "refused:");
    assert_eq!(terminal.exit_code(), 1);
    assert_eq!(folder.read("differing-rows.csv").lines().count(), 361);
    assert!(folder.read("CHANGELOG.md").contains("multiplied by 100"));
}

#[test]
fn an_error_shows_inside_and_again_after() {
    let folder = Folder::with_orders();
    let mut terminal = Terminal::start(&folder, "tui v1.csv v3.csv");
    terminal.expect("", "v3.csv: no such file");
    terminal.expect("q", "");
    assert_eq!(terminal.exit_code(), 2);
}

#[test]
fn a_signal_gives_the_terminal_back() {
    let folder = Folder::with_orders();
    let mut terminal = Terminal::start(&folder, "tui v1.csv v2.csv");
    terminal.expect("", "MAJOR");
    std::process::Command::new("sh")
        .args(["-c", &format!("kill {}", terminal.child.process_id().unwrap())])
        .status()
        .unwrap();
    assert_ne!(terminal.exit_code(), 0);
}

#[test]
fn without_a_terminal_it_points_to_diff() {
    Folder::with_orders().run("tui v1.csv v2.csv").refused("datasemver diff");
}
