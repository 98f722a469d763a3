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
    terminal.expect("4", "37.39 → 3739");
    terminal.expect("e\r", "Wrote 480 rows");
    terminal.expect("5w\r", "Added 2.0.0");
    terminal.expect("q", "datasemver accept v1.csv v2.csv");
    assert_eq!(terminal.exit_code(), 1);
    assert_eq!(folder.read("differing-rows.csv").lines().count(), 481);
    assert!(folder.read("CHANGELOG.md").contains("multiplied by 100"));
}

const ESC: &str = "\x1b";

/// Three carriers fly every day. The new version has lost one, and revised two delays.
fn flights() -> Folder {
    let folder = Folder::new();
    let line = |id: usize, revised: bool| {
        let more = match id {
            30 if revised => 500,
            90 if revised => 900,
            _ => 0,
        };
        format!("{},2026-01-{:02},{},{}\n", 7000 + id, 1 + id / 12, ["AA", "HA", "UA"][id % 3], id * 7 % 101 + more)
    };
    let header = "flight_id,day,carrier,delay\n";
    folder.write("old.csv", header.to_owned() + &String::from_iter((0..300).map(|id| line(id, false))));
    folder.write(
        "new.csv",
        header.to_owned() + &String::from_iter((0..300).filter(|id| id % 3 != 1).map(|id| line(id, true))),
    );
    folder
}

#[test]
fn a_finding_leads_to_its_own_rows() {
    let folder = flights();
    let mut terminal = Terminal::start(&folder, "tui old.csv new.csv");
    terminal.expect("", "Rows per day");
    terminal.expect("/'HA'\r\r", "row 1 of 100");
    terminal.expect("", "carrier was 'HA'");
    terminal.expect("e\r", "Wrote 100 rows");
    assert!(folder.read("differing-rows.csv").lines().skip(1).all(|line| line.contains(",HA,")));
    terminal.expect("q", "");
    assert_eq!(terminal.exit_code(), 0);
}

#[test]
fn a_change_of_type_leads_to_the_values_that_do_not_fit() {
    let folder = flights();
    folder.write("new.csv", folder.read("old.csv").replace("AA,21\n", "AA,22\n") + "7300,2026-01-26,AA,late\n");
    let mut terminal = Terminal::start(&folder, "tui old.csv new.csv --key flight_id");
    terminal.expect("", "changed type");
    terminal.expect("\r", "row 1 of 1 ");
    terminal.expect("", "7300");
    terminal.expect("q", "");
    assert_eq!(terminal.exit_code(), 0);
}

#[test]
fn rows_are_filtered_sorted_and_counted() {
    let folder = flights();
    let mut terminal = Terminal::start(&folder, "tui old.csv new.csv --key flight_id");
    terminal.expect("", "What happened");
    terminal.expect("4&new.dlay > old.delay\r", "no column 'dlay'");
    terminal.expect("\x15new.delay > old.delay\r", "row 1 of 2 ");
    terminal.expect("d", "by the difference in delay");
    terminal.expect("\r", "flight_id  7090");
    terminal.expect(ESC, "Key: flight_id");
    terminal.expect("t", "over 2 rows");
    terminal.expect("", "8 → 508");
    terminal.expect("\r", "row 1 of 1 ");
    terminal.expect("q", "");
    assert_eq!(terminal.exit_code(), 0);
}

#[test]
fn what_is_accepted_inside_passes_the_gate_outside() {
    let folder = Folder::new();
    folder.write("old.csv", "id,gone\n1,a\n2,b\n3,c\n");
    folder.write("new.csv", "id\n1\n2\n3\n");
    let mut terminal = Terminal::start(&folder, "tui old.csv new.csv --fail-on major");
    terminal.expect("", "MAJOR");
    terminal.expect("anobody read it\r", "PATCH");
    terminal.expect("q", "");
    assert_eq!(terminal.exit_code(), 0);
    assert!(folder.run("diff old.csv new.csv --fail-on major").ok().contains("nobody read it"));
}

fn committed_flights() -> Folder {
    let folder = flights();
    folder.shell("git init -q -b main && mv old.csv flights.csv && printf 'id\\n1\\n' >ids.csv && git add flights.csv ids.csv && git commit -qm one");
    folder.shell("mv new.csv flights.csv && printf 'id\\n1\\n2\\n' >ids.csv");
    folder
}

#[test]
fn the_changed_datasets_are_listed_opened_and_gated() {
    let folder = committed_flights();
    let mut terminal = Terminal::start(&folder, "tui --base HEAD --fail-on major");
    terminal.expect("", "2 datasets compared, and the greatest bump is major");
    terminal.expect("\r", "Rows per day");
    terminal.expect(ESC, "ids.csv");
    terminal.expect("q", "refused:");
    assert_eq!(terminal.exit_code(), 1);
}

#[test]
fn each_version_of_a_log_opens() {
    let folder = committed_flights();
    folder.shell("git commit -qam two");
    for command in ["tui log flights.csv", "log flights.csv --tui"] {
        let mut terminal = Terminal::start(&folder, command);
        terminal.expect("", "would have refused 1 of 1 change");
        terminal.expect("j\r", "no two versions");
        terminal.expect("k\r", "1.0.0 → 2.0.0");
        terminal.expect("a", "The log is of the past");
        terminal.expect("q", "");
        assert_eq!(terminal.exit_code(), 0);
    }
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
