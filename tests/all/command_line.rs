use std::process::Stdio;

use insta::assert_snapshot;

use crate::support::{Folder, Run};

#[test]
fn each_form_of_the_report() {
    let folder = Folder::with_orders();
    assert_snapshot!("text", folder.run("diff v1.csv v2.csv -c v1.4.2 -k order_id").ok());
    assert_snapshot!("markdown", folder.run("diff v1.csv v2.csv -k order_id --format markdown").ok());
    folder.write("a.csv", "id,x\n1,2.5\n2,\n3,1.5\n");
    folder.write("b.csv", "id,x\n1,2.75\n2,4\n4,1.5\n");
    assert_snapshot!("json", folder.run("diff a.csv b.csv -k id --json").ok());
}

#[test]
fn explain_says_how_to_tune() {
    assert_snapshot!(Folder::new().run("explain psi_greater_than").ok());
}

#[test]
fn the_report_fits_a_narrow_terminal() {
    let report = Run::of(Folder::with_orders().command("diff v1.csv v2.csv -k order_id").env("COLUMNS", "40")).ok();
    assert!(report.lines().all(|line| line.chars().count() <= 40), "{report}");
}

#[test]
fn a_wide_table_folds_and_the_changelog_keeps_all() {
    let folder = Folder::new();
    let table = |cell: &str| {
        format!("{}\n{}\n", (0..500).map(|n| format!("c{n}")).collect::<Vec<_>>().join(","), [cell; 500].join(","))
    };
    folder.write("a.csv", table("1"));
    folder.write("b.csv", table("x"));
    assert!(folder.run("diff a.csv b.csv -o log.md").ok().lines().count() < 70);
    let entry = folder.read("log.md");
    assert_eq!((entry.matches("\n- ").count(), entry.matches("'c").count()), (1, 500), "{entry}");
}

#[test]
fn a_gate_prints_the_report_and_keeps_the_version_unwritten() {
    let folder = Folder::with_orders();
    let run = folder.run("diff v1.csv v2.csv --fail-on major --write-version");
    assert_eq!((run.code, run.out.starts_with("MAJOR"), folder.path("v2.csv.version").exists()), (1, true, false));
    assert_eq!(folder.run("diff v1.csv v2.csv --fail-on major -r lenient").code, 0);
    assert_eq!(folder.run("diff v1.csv v1.csv --fail-on any").code, 0);
}

#[test]
fn a_closed_pipe_does_not_open_the_gate() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let status = Folder::with_orders()
        .command("diff v1.csv v2.csv --fail-on minor")
        .stdout(writer)
        .stderr(Stdio::null())
        .status();
    assert_eq!(status.unwrap().code(), Some(1));
}

#[test]
fn a_rerun_bumps_and_logs_once() {
    let folder = Folder::with_orders();
    folder.write("v1.csv.version", "v1.4.2\r\n");
    for _ in 0..2 {
        folder.run("diff v1.csv v2.csv --write-version -o CHANGELOG.md").ok();
    }
    assert_eq!(folder.read("v2.csv.version"), "2.0.0\n");
    assert_eq!(folder.read("CHANGELOG.md").matches("## [2.0.0] - 2026-01-01").count(), 1);
}

#[test]
fn data_never_reaches_the_terminal_as_codes() {
    let folder = Folder::new();
    folder.write("a.csv", "id,\x1b[2Jv\n1,a\n2,a\n");
    folder.write("b.csv", "id,\x1b[2Jv\n1,\x1b]0;title\x07\n2,a\n");
    let report = folder.run("diff a.csv b.csv -k id --color always").ok();
    assert!(report.contains("\x1b[1m") && !report.contains("\x1b[2J") && !report.contains("\x1b]"), "{report:?}");
}

#[test]
fn mistakes_are_told_with_a_way_out() {
    let folder = Folder::with_orders();
    folder.run("profile v1.csv").ok();
    folder.write("bad.yaml", "major:\n  - colum_removed\n");
    let mistakes = [
        "diff v1.csv v2.csv -c 1.4",
        "diff v1.csv v2.csv -r bad.yaml",
        "diff v1.csv v2.csv -k orderid",
        "diff v1.csv v2.csv -k channel",
        "diff v1.csv v2.csv -k order_id --exclude order_id",
        "diff v1.csv v2.csv -k order_id --abs-tolerance country=1",
        "diff v1.csv v2.csv -k order_id --rel-tolerance -1",
        "diff v1.csv v2.csv --abs-tolerance 1",
        "diff v1.csv v2.csv --cursor placed_on --bounded 14",
        "diff v1.csv v2.csv --rows-output rows.xml",
        "diff v1.csv v2.csv --rows-output v2.csv",
        "diff v1.csv v2.csv --full --schema-only",
        "diff v1.csv v2.csv --delimiter ab",
        "diff v1.profile.json v2.csv -k order_id",
        "diff v1.csv - --write-version",
        "diff - -",
        "diff v1.csv v3.csv",
        "profile v1.csv -o v1.csv",
    ];
    assert_snapshot!(mistakes.map(|mistake| format!("$ {mistake}\n{}", folder.run(mistake).refused("hint:"))).concat());
}

#[test]
fn a_password_is_not_echoed_by_a_usage_error() {
    let folder = Folder::with_orders();
    for arguments in [
        "diff v1.csv v2.csv postgresql://me:hunter2@localhost/db#t",
        "postgresql://me:hunter2@localhost/db#t",
        "diff v1.csv postgres:/me:hunter2@x",
    ] {
        assert!(!folder.run(arguments).refused("error").contains("hunter2"), "{arguments}");
    }
}

#[test]
fn completions_know_the_options() {
    assert!(Folder::new().run("completions bash").ok().contains("--fail-on"));
}
