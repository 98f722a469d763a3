//! An empty text is no null, wherever a source can tell the two apart.

use datasemver::{Options, analyze};
use serde_json::json;

use crate::support::{Folder, assert_same, keyed, kinds};
use crate::writers;

fn lines(rows: usize, value: impl Fn(usize) -> serde_json::Value) -> String {
    (0..rows).map(|row| format!("{}\n", json!({"id": row, "v": value(row)}))).collect()
}

fn every_other(gap: serde_json::Value) -> String {
    lines(40, |row| if row % 2 == 0 { json!("x") } else { gap.clone() })
}

fn unequal_rows(folder: &Folder, old: &str, new: &str) -> serde_json::Value {
    folder.run(&format!("diff {old} {new} -k id --json")).json()["rows"]["unequal"].clone()
}

#[test]
fn it_differs_from_a_null_in_parquet_but_not_against_a_csv() {
    let folder = Folder::new();
    let nulls = writers::sample();
    let mut empty = nulls.clone();
    empty.iter_mut().for_each(|order| order.note = Some(order.note.take().unwrap_or_default()));
    writers::parquet(&folder.path("nulls.parquet"), &nulls);
    writers::parquet(&folder.path("empty.parquet"), &empty);
    assert_eq!(unequal_rows(&folder, "empty.parquet", "nulls.parquet"), 8);
    let csv = folder.write("a.csv", writers::csv(&nulls));
    assert_same(&analyze(folder.path("empty.parquet"), csv, &keyed(&["id"])).unwrap());
    assert_eq!(folder.run("diff empty.parquet a.csv --schema-only --json").json()["bump"], json!(null));
}

#[test]
fn it_differs_from_a_null_in_json_and_sqlite() {
    let folder = Folder::new();
    folder.write("empty.jsonl", every_other(json!("")));
    folder.write("nulls.jsonl", every_other(json!(null)));
    let table = "CREATE TABLE t (id INTEGER, v TEXT NOT NULL);
        WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 39)
        INSERT INTO t SELECT i, iif(i % 2, '', 'x') FROM n";
    rusqlite::Connection::open(folder.path("a.db")).unwrap().execute_batch(table).unwrap();
    assert_eq!(unequal_rows(&folder, "empty.jsonl", "nulls.jsonl"), 20);
    assert_eq!(unequal_rows(&folder, "sqlite:///a.db#t", "nulls.jsonl"), 20);
    assert_eq!(unequal_rows(&folder, "sqlite:///a.db#t", "empty.jsonl"), 0);
}

#[test]
fn it_is_no_null_to_a_contract() {
    let folder = Folder::new();
    folder.write("empty.jsonl", every_other(json!("")));
    folder.write("nulls.jsonl", every_other(json!(null)));
    folder.write("c.yaml", "columns:\n  - {name: v, type: text, nullable: false}\n");
    assert_eq!(folder.run("contract check c.yaml empty.jsonl").code, 0);
    assert_eq!(folder.run("contract check c.yaml nulls.jsonl").code, 1);
}

#[test]
fn one_after_the_sample_is_seen() {
    let folder = Folder::new();
    let mut orders = writers::sample();
    orders[47].note = Some(String::new());
    writers::parquet(&folder.path("late.parquet"), &orders);
    writers::parquet(&folder.path("nulls.parquet"), &writers::sample());
    folder.write("a.csv", writers::csv(&orders));
    assert_eq!(unequal_rows(&folder, "late.parquet", "nulls.parquet"), 1);
    assert_eq!(unequal_rows(&folder, "late.parquet", "a.csv"), 0);
}

#[test]
fn values_that_become_empty_are_lost() {
    let folder = Folder::new();
    let old = folder.write("a.jsonl", lines(100, |row| json!(format!("name {row}"))));
    let name = |row: usize| json!(if row.is_multiple_of(2) { format!("name {row}") } else { String::new() });
    let report = analyze(old, folder.write("b.jsonl", lines(100, name)), &Options::default()).unwrap();
    assert!(kinds(&report).contains(&"nulls_introduced"), "{report}");
}

#[test]
fn among_numbers_it_is_a_gap_that_is_counted() {
    let folder = Folder::new();
    let with = |gap: serde_json::Value| lines(40, |row| if row == 7 { gap.clone() } else { json!(row * 3) });
    let (old, new) = (folder.write("a.jsonl", with(json!(""))), folder.write("b.jsonl", with(json!(null))));
    assert_eq!(kinds(&analyze(old, new, &Options::default()).unwrap()), ["values_changed"]);
}

#[test]
fn the_first_edition_reads_it_as_null() {
    let folder = Folder::new();
    let nulls = folder.write("nulls.jsonl", every_other(json!(null)));
    let profile = datasemver::profile(nulls, &Options::default()).unwrap().to_json();
    let stored = folder.write("a.profile.json", profile.replace("\"reading\": 2", "\"reading\": 1"));
    assert_same(&analyze(stored, folder.write("empty.jsonl", every_other(json!(""))), &Options::default()).unwrap());
}
