//! Fields inside lists are schema, and a list of numbers is a vector.

use std::fs::File;

use datasemver::{Options, Report, analyze};
use polars_arrow::array::{Array, Float64Array, ListArray, StructArray};
use polars_arrow::datatypes::{ArrowDataType, ArrowSchema, Field};
use polars_arrow::io::ipc::write::{FileWriter, WriteOptions};
use polars_arrow::offset::Offsets;
use polars_arrow::record_batch::RecordBatchT;
use serde_json::{Value, json};

use crate::support::{Folder, assert_same, kinds};

const ROWS: usize = 60;

fn lines(value: impl Fn(usize) -> Value) -> String {
    (0..ROWS).map(|row| format!("{}\n", json!({"id": row, "v": value(row)}))).collect()
}

fn compare(old: &str, new: &str, schema_only: bool) -> Report {
    let folder = Folder::new();
    let mut options = Options::default();
    options.schema_only = schema_only;
    analyze(folder.write("a.jsonl", old), folder.write("b.jsonl", new), &options).unwrap()
}

fn bump(report: &Report) -> String {
    report.bump().map(|bump| bump.to_string().to_lowercase()).unwrap_or_default()
}

/// Numbers that look random, and are spread evenly from 0 to 1.
fn vectors(seed: usize, length: usize, change: impl Fn(f64) -> f64) -> String {
    let number = |place: usize| ((seed + place) as f64 * 12.9898).sin().abs() * 43_758.545_3 % 1.0;
    lines(|row| (0..length).map(|place| change(number(row * length + place))).collect())
}

/// One item in each list, whose fields all hold the row's number.
fn write_arrow(folder: &Folder, file: &str, names: &[&str]) {
    let values = Float64Array::from_vec((0..ROWS).map(|row| row as f64).collect()).boxed();
    let fields = names.iter().map(|name| Field::new((*name).into(), ArrowDataType::Float64, true)).collect();
    let items = StructArray::new(ArrowDataType::Struct(fields), ROWS, vec![values.clone(); names.len()], None);
    let offsets = Offsets::<i64>::try_from_lengths((0..ROWS).map(|_| 1)).unwrap();
    let dtype = ListArray::<i64>::default_datatype(items.dtype().clone());
    let lists = ListArray::new(dtype.clone(), offsets.into(), items.boxed(), None).boxed();
    let columns = [Field::new("id".into(), ArrowDataType::Float64, true), Field::new("v".into(), dtype, true)];
    let schema: ArrowSchema = columns.into_iter().collect();
    let (file, options) = (File::create(folder.path(file)).unwrap(), WriteOptions { compression: None });
    let mut writer = FileWriter::try_new(file, schema.clone().into(), None, options).unwrap();
    writer.write(&RecordBatchT::new(ROWS, schema.into(), vec![values, lists]), None).unwrap();
    writer.finish().unwrap();
}

#[test]
fn a_lost_or_retyped_field_is_a_break_and_a_new_one_is_not() {
    let old = lines(|row| json!([{"sku": "a", "size": {"cm": row}}]));
    for (new, kind, expected) in [
        (lines(|row| json!([{"sku": "a", "size": {"mm": row}}])), "column_removed", "major"),
        (lines(|_| json!([{"sku": "a"}])), "column_removed", "major"),
        (lines(|row| json!([{"sku": 1, "size": {"cm": row}}])), "type_changed_incompatible", "major"),
        (lines(|row| json!([{"sku": "a", "size": {"cm": row}, "at": "1-2"}])), "column_added", "minor"),
    ] {
        for schema_only in [false, true] {
            let report = compare(&old, &new, schema_only);
            assert!(kinds(&report).contains(&kind) && bump(&report) == expected, "{report}");
        }
    }
}

#[test]
fn declared_fields_compare_with_those_of_json() {
    let folder = Folder::new();
    write_arrow(&folder, "a.arrow", &["price", "tax"]);
    write_arrow(&folder, "b.arrow", &["price"]);
    folder.write("a.jsonl", lines(|row| json!([{"tax": row, "price": row}])));
    let diff = |old: &str, new: &str| analyze(folder.path(old), folder.path(new), &Options::default()).unwrap();
    assert_same(&diff("a.arrow", "a.jsonl"));
    for old in ["a.arrow", "a.jsonl"] {
        assert_eq!(diff(old, "b.arrow").findings()[0].change().column(), Some("v[].tax"));
    }
}

#[test]
fn vectors_are_judged_by_their_length_and_their_numbers() {
    let old = vectors(0, 16, |number| number);
    assert!(kinds(&compare(&old, &vectors(0, 32, |number| number), false)).contains(&"format_changed"));
    assert!(kinds(&compare(&old, &vectors(0, 16, |number| number * 100.0), false)).contains(&"values_rescaled"));
    let rounded = compare(&old, &vectors(5000, 16, |number| (number * 1e3).round() / 1e3), false);
    assert_eq!(bump(&rounded), "patch", "{rounded}");
}

#[test]
fn a_stored_profile_knows_its_vectors() {
    let folder = Folder::new();
    folder.write("a.jsonl", vectors(0, 16, |number| number));
    folder.write("b.jsonl", vectors(0, 16, |number| number + 0.7));
    folder.run("profile a.jsonl -o a.profile.json").ok();
    assert_eq!(folder.run("diff a.profile.json a.jsonl --json").json()["identical"], true);
    assert_eq!(folder.run("diff a.profile.json b.jsonl --json").json()["bump"], "major");
}

#[test]
fn a_tolerance_holds_for_each_element() {
    let folder = Folder::new();
    folder.write("a.jsonl", vectors(0, 4, |number| number));
    folder.write("b.jsonl", vectors(0, 4, |number| number + 1e-4));
    folder.write("c.jsonl", vectors(0, 5, |number| number));
    for (new, tolerance, unequal) in
        [("b", "1e-3", 0), ("b", "v=1e-3", 0), ("b", "type:float=1e-3", 0), ("b", "1e-5", ROWS), ("c", "9", ROWS)]
    {
        let report = folder.run(&format!("diff a.jsonl {new}.jsonl -k id --abs-tolerance {tolerance} --json")).json();
        assert_eq!(report["rows"]["unequal"], unequal, "{tolerance}");
    }
}
