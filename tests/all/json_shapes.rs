//! A table gives the same rows in each shape that JSON can hold it in, and the rest of the document is accounted for.

use datasemver::{Options, Report, analyze};

use crate::support::{Folder, assert_same};

const CSV: &str = "town,level\nOslo,1.5\nBern,2\nRiga,\n";
const RECORDS: &str = r#"[{"town":"Oslo","level":1.5},{"town":"Bern","level":2},{"town":"Riga","level":null}]"#;
const ARRAYS: &str = r#"[["Oslo",1.5],["Bern",2],["Riga",null]]"#;

fn filled(shape: &str) -> String {
    shape.replace("RECORDS", RECORDS).replace("ARRAYS", ARRAYS)
}

fn compare(old: &str, new: &str) -> Report {
    let folder = Folder::new();
    analyze(folder.write("a.json", filled(old)), folder.write("b.json", filled(new)), &Options::default()).unwrap()
}

fn shape(text: &str) -> (u64, String) {
    let profile = datasemver::profile(Folder::new().write("a.json", filled(text)), &Options::default()).unwrap();
    (profile.row_count(), profile.column_names().collect::<Vec<_>>().join(","))
}

#[test]
fn every_shape_gives_the_same_table() {
    let folder = Folder::new();
    for shape in [
        r#"{"ok":true,"result":{"fields":[{"id":"town"}],"records":RECORDS}}"#,
        r#"{"data":RECORDS,"paging":{"next":[{"page":2}]}}"#,
        r#"{"columns":[{"name":"town"},{"name":"level"}],"rows":ARRAYS}"#,
        r#"{"data":ARRAYS,"meta":{"view":{"columns":[{"id":7,"name":"town"},{"id":8,"name":"level"}]}}}"#,
        r#"{"columns":["town","level"],"index":[0,1,2],"data":ARRAYS}"#,
        r#"{"town":{"0":"Oslo","1":"Bern","2":"Riga"},"level":{"0":1.5,"1":2,"2":null}}"#,
        r#"{"0":{"town":"Oslo","level":1.5},"1":{"town":"Bern","level":2},"2":{"town":"Riga"}}"#,
        r#"{"unit":"m","daily":{"town":["Oslo","Bern","Riga"],"level":[1.5,2,null]}}"#,
        r#"[["town","level"],["Oslo",1.5],["Bern",2],["Riga",null]]"#,
        r#"{"schema":{"fields":[{"name":"index"}],"pandas_version":"1.4.0"},"data":[{"index":0,"town":"Oslo","level":1.5},
            {"index":1,"town":"Bern","level":2},{"index":2,"town":"Riga","level":null}]}"#,
    ] {
        let (csv, json) = (folder.write("a.csv", CSV), folder.write("a.json", filled(shape)));
        assert_same(&analyze(csv, json, &Options::default()).unwrap());
    }
}

#[test]
fn keys_that_say_something_are_a_column() {
    assert_eq!(shape(r#"{"n":2,"users":{"u17":{"a":10},"u18":{"a":20}}}"#), (2, "_key,a".into()));
    assert_eq!(shape(r#"{"ann":{"a":1,"b":"x"},"bo":{"a":2,"b":"y"}}"#), (2, "_key,a,b".into()));
    assert_eq!(shape(r#"{"columns":["a"],"index":[1990,1991],"data":[[1],[2]]}"#), (2, "_key,a".into()));
}

#[test]
fn metadata_and_details_are_not_the_rows() {
    assert_eq!(shape(r#"{"columns":[{"name":"a"}],"rows":[]}"#).0, 0);
    assert_eq!(shape(r#"{"name":"a long enough name","more":{"tags":[{"a":1},{"a":2}]}}"#).0, 1);
    assert_eq!(shape("ARRAYS"), (3, "column_1,column_2".into()));
}

#[test]
fn the_rest_of_the_document_counts_but_not_its_layout() {
    let old = r#"{"page":1,"of":[2, 3],"result":{"records":RECORDS}}"#;
    let respaced = "{ \"of\" : [2,\n3],\n \"result\": {\"records\": RECORDS}, \"page\": 1 }";
    assert_eq!(compare(old, respaced).identical(), Some(true));
    let report = compare(old, &old.replace("[2, 3]", "[23]"));
    assert!(report.identical().is_none() && report.to_string().contains("members beside the rows differ"), "{report}");
}

#[test]
fn what_is_open_or_damaged_is_refused() {
    let folder = Folder::new();
    for (text, saying) in [
        (r#"{"train":{"rows":RECORDS},"test":{"rows":RECORDS}}"#, "'train.rows', 'test.rows'"),
        (r#"{"a":{"x":1,"y":2},"b":{"x":3,"y":4}}"#, "its rows or its columns"),
        (r#"[["a","b"],["c","d"]]"#, "--header-row"),
        (r#"{"columns":["a"],"rows":ARRAYS}"#, "row 1 has 2 values for 1 column"),
        (r#"{"a":{"0":1,"1":2},"b":{"1":3,"0":4}}"#, "keys of the first column"),
        (r#"{"columns":["a"],"rows":[[1 2]]}"#, "invalid JSON"),
        (r#"{"result":{"records":RECORDS}"#, "cut short"),
        ("ARRAYS ARRAYS", "nothing after"),
    ] {
        folder.write("a.json", filled(text));
        folder.run("profile a.json").refused(saying);
    }
}

#[test]
fn a_path_chooses_the_rows() {
    let folder = Folder::new();
    folder.write("a.csv", CSV);
    folder.write("a.json", filled(r#"{"train":{"rows":[{"a":1}]},"test":{"rows":RECORDS}}"#));
    assert_eq!(folder.run("diff a.csv a.json#test.rows --json").json()["identical"], true);
    folder.run("diff a.csv a.json#test.row").refused("test.rows");
}

#[test]
fn a_profile_of_the_first_edition_gives_no_bump_and_no_claim() {
    let report = Folder::copy_of("first-edition-json").run("diff answer.profile.json answer.json --json").json();
    assert!(report["bump"].is_null() && report["identical"].is_null(), "{report}");
}

/// Rare keys are read by a way of their own, which keys that are written as null do not take.
#[test]
fn a_key_that_most_rows_lack_is_null_in_them() {
    let lines = |writes_nulls: bool, amount: usize| -> String {
        let line = |id: usize| {
            let rare = [
                ("amount", format!("{}", id * amount)),
                ("year", format!("{}", 2000 + id % 7)),
                ("day", format!("\"2025-01-{:02}\"", 1 + id % 28)),
                ("code", format!("\"{id}\"")),
                ("label", format!("\"tier {}\"", id % 3)),
                ("list", format!("[{id},0.5]")),
            ];
            let mut members = format!("\"id\":{id}");
            for (place, (key, value)) in rare.iter().enumerate() {
                if id % 20 == place {
                    members += &format!(",\"{key}\":{value}");
                } else if writes_nulls {
                    members += &format!(",\"{key}\":null");
                }
            }
            format!("{{{members}}}\n")
        };
        (0..600).map(line).collect()
    };
    let folder = Folder::new();
    let profile = |writes_nulls| {
        folder.write("a.jsonl", lines(writes_nulls, 1));
        folder.run("profile a.jsonl").ok();
        serde_json::from_str::<serde_json::Value>(&folder.read("a.profile.json")).unwrap()["dataset"].take()
    };
    let sparse = profile(false);
    assert_eq!(sparse["columns"]["amount"]["cardinality"], 30);
    assert_eq!(sparse, profile(true));

    for (amount, unequal) in [(1, 0), (2, 29)] {
        folder.write("b.jsonl", lines(false, amount));
        for key in ["id", "id -k code"] {
            let rows = &folder.run(&format!("diff a.jsonl b.jsonl -k {key} --json")).json()["rows"];
            assert_eq!([&rows["unequal"], &rows["left_only"], &rows["right_only"]], [unequal, 0, 0], "{key}");
        }
    }
}
