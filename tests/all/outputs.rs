//! No command destroys a user's file, lowers a version or shows a password.

use std::fs;

use crate::support::{Folder, Run};

const HISTORY: &str = "# Changelog\n\n## [1.0.0] - 2020-01-01\n- years of history\n";

fn table(rows: usize) -> String {
    (0..rows).fold("id,amount\n".to_owned(), |text, id| text + &format!("{id},{}.5\n", id % 97))
}

/// Two versions as folders, and files of every kind beside them.
fn project() -> Folder {
    let folder = Folder::new();
    folder.write("a/part-0.csv", table(200));
    folder.write("b/part-0.csv", table(210));
    for name in ["other.csv", "other.txt", "history.txt", "no-extension"] {
        folder.write(name, table(5));
    }
    folder.write("CHANGELOG.md", HISTORY);
    folder.write("README.md", "Read me.\n");
    folder.write("rules.yml", "# Ours\nextends: default\n");
    folder.write("a.version", "1.0.0\n");
    folder.write("datasemver.toml", "[targets]\nprod = \"a\"\ndev = \"b\"\n[datasets.o]\npath = \"part-0.csv\"\n");
    folder
}

fn names(folder: &Folder, within: &str) -> Vec<String> {
    let entries = fs::read_dir(folder.path(within)).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn no_output_goes_to_a_file_of_another_kind() {
    let folder = project();
    let files = ["a/part-0.csv", "other.csv", "other.txt", "history.txt", "no-extension", "rules.yml", "a.version"];
    for command in ["diff a b -o", "diff prod:dev -o", "profile a -o", "contract init a -o", "diff a b --rows-output"] {
        let prose: &[&str] = if command == "diff a b -o" { &[] } else { &["CHANGELOG.md", "README.md"] };
        for file in files.iter().chain(prose).chain(&["datasemver.toml"]) {
            let before = folder.read(file);
            folder.run(&format!("{command} {file}")).refused("hint:");
            folder.run(&format!("{command} absent/../{file}")).refused("hint:");
            assert_eq!(folder.read(file), before, "{command} {file}");
        }
    }
    folder.run("diff a b -o both.csv --rows-output both.csv").refused("two outputs");
    folder.write("b.version", "see the wiki\n");
    folder.run("diff a b --write-version").refused("not a version");
}

#[test]
fn force_writes_all_the_same() {
    let folder = project();
    for (command, file, start) in [
        ("profile a -o", "other.csv", "{"),
        ("diff a b --rows-output", "other.csv", "change,"),
        ("diff prod:dev -o", "other.csv", "## datasemver"),
        ("diff prod:dev -o", "CHANGELOG.md", "## datasemver"),
    ] {
        folder.run(&format!("{command} {file}")).refused("--force");
        folder.run(&format!("{command} {file} --force")).ok();
        assert!(folder.read(file).starts_with(start), "{command}");
    }
}

#[test]
fn an_earlier_output_or_an_empty_file_is_replaced() {
    let folder = project();
    for (command, file) in [
        ("diff a b --rows-output", "rows.csv"),
        ("diff a b --rows-output", "rows.jsonl"),
        ("diff a b -k id --rows-output", "rows.parquet"),
        ("diff prod:dev -o", "report.md"),
        ("profile a -o", "summary.json"),
        ("profile a -o", "a/a.profile.json"),
        ("diff a b -o", "b/CHANGELOG.md"),
        ("diff a b -o", "log.txt"),
    ] {
        let path = folder.write(file, "");
        for _ in 0..2 {
            folder.run(&format!("{command} {file}")).ok();
            assert!(fs::metadata(&path).unwrap().len() > 0);
        }
    }
    folder.run("diff rows.csv rows.csv --rows-output rows.csv").refused("being read");
}

#[test]
fn an_output_does_not_become_a_part() {
    let folder = project();
    for command in [
        "diff a b --rows-output b/rows.csv",
        "diff a b --rows-output a/day=2/rows.csv",
        "diff a/part-*.csv b/part-*.csv --rows-output b/part-9.csv",
        "diff a b --input-format csv -o b/log.md",
        "profile a -o a/summary.json",
    ] {
        folder.run(command).refused("would become a part");
    }
    assert_eq!([names(&folder, "a"), names(&folder, "b")], [["part-0.csv"]; 2]);
    folder.run("diff a/part-*.csv b/part-*.csv --rows-output b/rows.csv").ok();
}

#[cfg(unix)]
#[test]
fn links_are_followed() {
    let folder = project();
    folder.shell("mkdir more; ln -s ../more b/more; ln -s b alias; ln -s b/new.csv loose.csv; ln -s other.csv log.md");
    for file in ["more/rows.csv", "alias/rows.csv", "loose.csv"] {
        folder.run(&format!("diff a b --rows-output {file}")).refused("would become a part");
    }
    folder.run("diff a b -o log.md").refused("holds data");
    folder.shell("datasemver diff a b --rows-output rows.csv; ln -s ../rows.csv a/part-1.csv; ln -s loop.md loop.md");
    folder.run("diff a b --rows-output rows.csv").refused("would overwrite a part");
    folder.run("diff a b -o loop.md").refused("circle");
}

#[test]
fn a_read_only_file_is_never_written() {
    let folder = project();
    let path = folder.path("CHANGELOG.md");
    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    folder.run("diff a b -o CHANGELOG.md --force").refused("read-only");
    let report = datasemver::analyze(folder.path("a"), folder.path("b"), &Default::default()).unwrap();
    assert!(report.write_changelog(&path).is_err());
    assert_eq!(folder.read("CHANGELOG.md"), HISTORY);
}

#[test]
fn a_profile_carries_its_version_and_no_sidecar_is_lowered() {
    let folder = Folder::new();
    folder.write("p.csv", table(200));
    assert!(folder.run("profile p.csv -o -").json().get("data_version").is_none());
    folder.write("p.csv.version", "3.1.0\n");
    folder.run("profile p.csv").ok();
    folder.write("p.csv", table(210));
    for _ in 0..2 {
        folder.run("diff p.profile.json p.csv --write-version").ok();
        assert_eq!(folder.read("p.csv.version"), "3.2.0\n");
    }
    let lower = folder.run("diff p.profile.json p.csv -c 1.0.0 --write-version --force");
    assert!(lower.code == 0 && lower.err.contains("1.1.0 would lower it"), "{lower:?}");
    assert_eq!(folder.read("p.csv.version"), "3.2.0\n");

    folder.edit("p.profile.json", "\"3.1.0\"", "\"three\"");
    folder.run("diff p.profile.json p.csv").refused("data_version");
}

#[test]
fn runs_at_once_lose_no_entry_and_leave_no_lock() {
    let folder = project();
    std::thread::scope(|scope| {
        for major in 1..=16 {
            let folder = &folder;
            scope.spawn(move || folder.run(&format!("diff a b -c {major}.0.0 -o logs/log.md --write-version")).ok());
        }
    });
    assert_eq!(folder.read("logs/log.md").matches("\n## ").count(), 16);
    assert_eq!(folder.read("b.version"), "16.1.0\n");
    assert_eq!(names(&folder, "logs"), ["log.md"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_hangup_is_caught_unless_nohup_forbids_it() {
    let folder = project();
    // Opening the pipe returns once the run reads it, and so has set up its signals.
    let hang_up = |prefix: &str| {
        folder.shell(&format!(
            "rm -f pipe; mkfifo pipe; {prefix} datasemver profile pipe -o - >/dev/null & exec 3>pipe
            grep SigCgt /proc/$!/status; cat other.csv >&3; kill -HUP $!; sleep 0.5; exec 3>&-; wait $! || echo ended $?"
        ))
    };
    let is_caught = |told: &str| u64::from_str_radix(told.split_whitespace().nth(1).unwrap(), 16).unwrap() & 1 == 1;
    let plain = hang_up("env --default-signal=HUP");
    assert!(is_caught(&plain) && plain.contains("ended 129"), "{plain}");
    let detached = hang_up("nohup");
    assert!(!is_caught(&detached) && !detached.contains("ended"), "{detached}");
}

#[test]
fn a_password_is_not_shown_wherever_it_is_given() {
    let folder = project();
    let before = names(&folder, "");
    let long = format!("mysql://me:hunter2{}@localhost/db#t", "x".repeat(60));
    for url in ["postgresql://me:hunter2@localhost/db", "postgres://localhost/db?password=hunter2", &long] {
        for command in [
            "diff a b --rules ",
            "diff a b -c",
            "diff a b -k ",
            "diff a b -o ",
            "diff a b --abs-tolerance amount=",
            "diff a b --fail-on=",
            "diff a b --json=",
            "diff a b --header-row ",
            "diff a b ",
            "diff prod:dev --select ",
            "git --base ",
            "profile a -o ",
            "contract require rules.yml ",
            "explain ",
            "init ",
            "help ",
        ] {
            let error = folder.run(&format!("{command}{url}")).refused("error");
            assert!(!error.contains("hunter2"), "{error}");
        }
    }
    let from_environment = Run::of(folder.command("diff a b").env("DATASEMVER_ENGINE", &long));
    assert!(!from_environment.refused("--engine").contains("hunter2"));
    assert_eq!(names(&folder, ""), before);

    folder.write("odd.csv", "to:me@work,https://example.org/@id\n1,2\n");
    folder.run("diff odd.csv odd.csv -k to:me@work -k https://example.org/@id").ok();
}

#[test]
fn a_damaged_old_version_tells_how_to_release_its_repair() {
    let folder = project();
    for name in ["broken.csv", "broken.csv.csv"] {
        folder.write(name, "id,amount\n1,\"open\n");
    }
    folder.write("broken.csv.version", "1.4.2\n");
    folder.run("diff broken.csv other.csv").refused("write 2.0.0 to other.csv.version");
    for pair in ["other.csv broken.csv", "broken.csv broken.csv.csv"] {
        assert!(!folder.run(&format!("diff {pair}")).refused("hint:").contains("repair"));
    }
}
