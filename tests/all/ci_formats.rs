//! JUnit, and annotations on GitHub.

use quick_xml::events::Event;

use crate::support::Folder;

const OLD: &str = "id,amount\n1,5\n2,7\n";

/// How many test cases, failures and errors a parser finds.
fn counts(xml: &str) -> [usize; 3] {
    let (mut reader, mut counts) = (quick_xml::Reader::from_str(xml), [0; 3]);
    loop {
        match reader.read_event().unwrap() {
            Event::Eof => return counts,
            Event::Start(element) | Event::Empty(element) => {
                assert!(element.attributes().all(|attribute| attribute.is_ok()), "{xml}");
                for (count, name) in counts.iter_mut().zip(["testcase", "failure", "error"]) {
                    *count += usize::from(element.name() == quick_xml::events::BytesStart::new(name).name());
                }
            }
            _ => {}
        }
    }
}

#[test]
fn junit_fails_what_the_gate_refuses() {
    let folder = Folder::new();
    folder.write("old.csv", OLD);
    folder.write("new.csv", "id,\"<a>&\x01\u{ffff}]]>\"\n1,x\n2,y\n");
    let junit = |options: &str| folder.run(&format!("diff old.csv new.csv --format junit {options}"));
    let xml = junit("").ok();
    assert!(!xml.contains(['\x01', '\u{ffff}']) && xml.contains("column_removed in amount ["), "{xml}");
    assert_eq!(counts(&xml), [3, 2, 0]);
    assert_eq!(counts(&junit("--fail-on minor").out), [3, 3, 0]);
    folder.write("new.csv.version", "1.0.0");
    assert_eq!(counts(&junit("--fail-on major --allow-declared").ok()), [3, 0, 0]);
    folder.write("new.csv", "a,b\n1,\"open\n");
    assert_eq!((junit("").code, counts(&junit("").out)), (2, [1, 0, 1]));
}

#[test]
#[ignore = "needs git"]
fn a_run_tells_of_deleted_and_unreadable_datasets_on_their_files() {
    let folder = Folder::new();
    for name in ["gone/a.csv", "d/b,c.csv", "d/damaged.csv"] {
        folder.write(name, OLD);
    }
    folder.shell("git init -q; git add -A; git commit -qm first; rm -r gone");
    folder.write("d/b,c.csv", "id\n1\n2\n");
    folder.write("d/damaged.csv", "a,b\n1,\"open\n");
    assert_eq!(counts(&folder.run("git --base HEAD --format junit").out), [4, 3, 1]);
    assert_eq!(counts(&folder.run("git --base absent --format junit").out), [1, 0, 1]);

    let commands = folder.shell("cd d; datasemver git --base HEAD --format github || true");
    let starts: Vec<_> = commands.lines().map(|line| line.split_once(",title=").unwrap().0).collect();
    assert_eq!(starts, ["::error file=d/damaged.csv", "::warning file=d/b%2Cc.csv", "::warning file=gone/a.csv"]);
}

#[test]
fn annotations_keep_to_the_limit_and_data_starts_no_command() {
    let folder = Folder::new();
    let names: Vec<_> = (0..15).map(|number| format!("\"%0A\r\n::add-mask::,{number}\"")).collect();
    folder.write("old.csv", format!("id,{}\n1{}\n", names.join(","), ",1".repeat(15)));
    folder.write("new.csv", "id,added\n1,x\n");
    let run = folder.run("diff old.csv new.csv --format github --fail-on major");
    let lines: Vec<_> = run.out.split_terminator(['\n', '\r']).collect();
    assert_eq!((run.code, lines.len()), (1, 11), "{run:?}");
    assert!(lines[..9].iter().all(|line| line.starts_with("::error ") && line.contains("%250A")), "{run:?}");
    assert!(lines[0].split("::").nth(2).unwrap().starts_with("major: Column"), "{run:?}");
    assert!(lines[9].contains("6 more errors") && lines[10].starts_with("::notice "), "{run:?}");
}
