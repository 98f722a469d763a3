//! Declaring an update, and how each form of the report tells it.

use std::fmt::Write;
use std::ops::Range;

use datasemver::{Options, Severity};
use serde_json::{Value, json};

use crate::support::{Folder, assert_same, kinds};

/// Ten orders a day in March. It gets warmer as the month goes on.
fn orders(days: Range<usize>) -> String {
    let mut text = String::from("order_id,day,amount,temperature\n");
    for row in days.start * 10..days.end * 10 {
        let day = row / 10;
        let _ =
            writeln!(text, "{},2025-03-{day:02},{}.5,{}.{}", 7000 + row, 20 + row * 37 % 61, 10 + day, row * 7 % 10);
    }
    text
}

fn folder_with(old: Range<usize>, new: Range<usize>) -> Folder {
    let folder = Folder::new();
    folder.write("prod/orders.csv", orders(old));
    folder.write("dev/orders.csv", orders(new));
    folder.write("datasemver.toml", "[targets]\nprod = 'prod'\ndev = 'dev'\n[datasets.orders]\npath = 'orders.csv'\n");
    folder
}

const DIFF: &str = "diff prod/orders.csv dev/orders.csv";

fn statuses(report: &Value) -> Vec<String> {
    let columns = report["diff"]["columns"].as_array().unwrap();
    columns.iter().map(|column| format!("{} {}", column["name"], column["status"]).replace('"', "")).collect()
}

#[test]
fn every_form_says_what_happened_and_on_which_key() {
    let folder = folder_with(1..21, 1..22);
    folder.edit("dev/orders.csv", "7010,2025-03-01,24.5", "7010,2025-03-01,25.5");
    let headline = "Added 2025-03-21 (10 rows); revised 'amount' in 1 row";
    for command in [DIFF, "diff prod:dev"] {
        for format in ["text", "markdown", "html"] {
            let report = folder.run(&format!("{command} --format {format}")).ok().replace("&#39;", "'");
            let alignment = report.find("aligned on 'order_id' (inferred)");
            assert!(report.find(headline).is_some_and(|place| Some(place) < alignment), "{report}");
        }
    }
    let update = json!({
        "kind": "append", "key": ["order_id"], "key_inferred": true, "kept": 200, "revised": 1, "added": 10,
        "removed": 0, "period_column": "day", "summary": headline,
    });
    assert_eq!(folder.run(&format!("{DIFF} --json -o log.md")).json()["update"], update);
    assert_eq!(folder.run("diff prod:dev --json").json()["datasets"][0]["update"], update);
    assert_eq!(folder.read("log.md"), format!("# Changelog\n\n## [0.1.0] - 2026-01-01\n\n{headline}.\n"));
    assert_eq!(folder.run("diff dev/orders.csv dev/orders.csv --json").json()["update"], Value::Null);
}

#[test]
fn what_the_update_explains_is_listed_only_when_asked_for_or_counted() {
    let folder = folder_with(1..21, 1..31);
    let shift = "Column 'temperature' shifted";
    for (options, is_listed) in [
        ("", false),
        ("--format markdown", false),
        ("-v", true),
        ("-v --format markdown", true),
        ("--json", true),
        ("-r strict", true),
    ] {
        assert_eq!(folder.run(&format!("{DIFF} {options}")).ok().contains(shift), is_listed, "{options}");
    }
    assert_eq!(folder.run(&format!("{DIFF} --fail-on major")).code, 0);
    assert_eq!(folder.run(&format!("{DIFF} --fail-on major -r strict")).code, 1);
}

#[test]
fn the_flag_wins_over_the_dataset_and_the_dataset_over_the_file() {
    let folder = folder_with(1..21, 3..23);
    let kind =
        |flag: &str| folder.run(&format!("diff prod:dev --json {flag}")).json()["datasets"][0]["update"]["kind"].take();
    assert_eq!(kind(""), "window");
    folder.edit("datasemver.toml", "[targets]", "update = 'revision'\n[targets]");
    assert_eq!(kind(""), "revision");
    folder.edit("datasemver.toml", "path =", "update = 'append'\npath =");
    assert_eq!(kind(""), "append");
    assert_eq!(kind("--update snapshot"), "snapshot");
    folder.run("diff prod:dev --update windw").refused("window");
}

#[test]
fn a_column_is_unchanged_only_on_proof() {
    let folder = folder_with(1..21, 1..21);
    folder.edit("dev/orders.csv", "7010,2025-03-01,24.5", "7010,2025-03-01,25.5");
    let report = folder.run(&format!("{DIFF} --json")).json();
    assert_eq!(statuses(&report), ["amount modified", "day unchanged", "order_id unchanged", "temperature unchanged"]);

    let report = folder.run(&format!("{DIFF} --json --schema-only")).json();
    assert!(statuses(&report).iter().all(|status| status.ends_with(" unverified")), "{report}");

    folder.write("a.csv", "name\nAnn\nBob\nCid\n");
    folder.write("b.csv", "name,n\nXyz,1\nQqq,2\nWww,3\nDan,4\n");
    assert_eq!(statuses(&folder.run("diff a.csv b.csv --json").json()), ["n added", "name modified"]);
    assert!(!folder.run("diff a.csv b.csv").ok().contains("unchanged"));
}

/// More rows than types are guessed from. `separator` gives that of each row.
fn timestamps(separator: impl Fn(usize) -> char) -> String {
    let rows = (0..5000).map(|row| format!("{row},2020-05-12{}{:02}:{:02}\n", separator(row), row / 60 % 24, row % 60));
    format!("id,seen\n{}", rows.collect::<String>())
}

#[test]
fn a_t_for_a_space_is_another_format() {
    let (folder, options) = (Folder::new(), Options::default());
    let [spaced, with_t] = [' ', 'T'].map(|separator| timestamps(|_| separator));
    let late_t = timestamps(|row| if row < 4990 { ' ' } else { 'T' });
    for new in [&with_t, &late_t] {
        let report = folder.compare(&spaced, new, &options);
        assert_eq!((report.bump(), kinds(&report)), (Some(Severity::Major), vec!["format_changed"]), "{report}");
    }
    assert_same(&folder.compare(&late_t, &with_t, &options));

    folder.write("old.csv", &spaced);
    let stored = folder.run("profile old.csv -o -").ok();
    folder.write("old.profile.json", &stored);
    assert_eq!(folder.run("diff old.profile.json new.csv --json").json()["bump"], "major");
    // As a profile was before it had the key.
    folder.edit("old.profile.json", "\"clock_separator\"", "\"unknown_key\"");
    assert_eq!(folder.run("diff old.profile.json new.csv --json").json()["bump"], Value::Null);
}
