//! Delta tables, and the folders of table formats that must not be read as plain parts.

use std::fs::{self, File};
use std::time::{Duration, UNIX_EPOCH};

use serde_json::{Value, json};

use crate::support::{Folder, Run, fixture};

/// `prefix` leads to what `fixtures/delta/make.py` wrote.
pub fn assert_reads_as_deltalake_does(run: impl Fn(&str) -> Run, prefix: &str) {
    for version in 0..5 {
        let report = run(&format!("diff {prefix}v{version}.parquet {prefix}orders@v{version} -k id --json")).json();
        assert_eq!((&report["identical"], &report["classified"]), (&json!(true), &json!([])), "v{version}");
    }
}

#[test]
fn every_version_has_the_rows_that_its_writer_reads() {
    let folder = Folder::copy_of("delta");
    assert_reads_as_deltalake_does(|arguments| folder.run(arguments), "");
    assert_eq!(folder.run("diff orders@v3 orders --json").json()["identical"], true);
    folder.run("diff orders@v5 orders").refused("its versions are v0 to v4");
    folder.run("diff v0.parquet@v1 orders").refused("there is no Delta table at v0.parquet");
}

fn data_files(folder: &Folder) -> Vec<std::path::PathBuf> {
    let files = walkdir::WalkDir::new(folder.path("orders")).into_iter().flatten().map(|file| file.path().to_owned());
    files.filter(|path| path.file_name().unwrap().to_string_lossy().starts_with("part-")).collect()
}

#[test]
fn the_log_alone_gives_the_schema_and_rules_partitions_out() {
    let folder = Folder::copy_of("delta");
    data_files(&folder).iter().for_each(|file| fs::remove_file(file).unwrap());
    let report = folder.run("diff orders@v1 orders@v2 --schema-only --json").json();
    assert_eq!(report["bump"], "minor");
    assert_eq!(folder.run("profile orders --where shop='z' -o -").json()["dataset"]["row_count"], 0);
    folder.run("diff orders@v1 orders").refused("VACUUM");
}

#[test]
fn a_day_stands_for_its_last_version_and_the_log_tells_each() {
    let folder = Folder::copy_of("delta");
    for version in 0..5 {
        let commit = File::options().write(true).open(folder.path(&format!("orders/_delta_log/{version:020}.json")));
        // Noon on 1 January 2026, and each day after.
        commit.unwrap().set_modified(UNIX_EPOCH + Duration::from_secs(1_767_268_800 + version * 86_400)).unwrap();
    }
    for (time, version) in [("2026-01-02", 1), ("2026-01-02T11:00", 0), ("2027-01-01", 4)] {
        assert_eq!(
            folder.run(&format!("diff orders@{time} v{version}.parquet --json")).json()["identical"],
            true,
            "{time}"
        );
    }
    folder.run("diff orders@2025-12-31 orders").refused("its oldest is v0, of 2026-01-01T12:00:00Z");

    let told = |arguments: &str| -> Vec<String> {
        let line = |one: &Value| format!("{} {} {}", one["commit"], one["date"], one["bump"]).replace('"', "");
        folder.run(arguments).json()["versions"].as_array().unwrap().iter().map(line).collect()
    };
    let all = [
        "v4 2026-01-05 null",
        "v3 2026-01-04 major",
        "v2 2026-01-03 minor",
        "v1 2026-01-02 minor",
        "v0 2026-01-01 null",
    ];
    assert_eq!(told("log orders --json"), all);
    assert_eq!(told("log orders v1..v3 --json"), all[1..3]);
    folder.run("log orders@v3").refused("leave out the @");

    (0..2).for_each(|version| fs::remove_file(folder.path(&format!("orders/_delta_log/{version:020}.json"))).unwrap());
    assert_eq!(told("log orders --json").len(), 3);
    folder.run("diff orders@v1 orders").refused("its versions are v2 to v4");
}

#[test]
fn a_damaged_log_is_no_verdict() {
    let commit = "orders/_delta_log/00000000000000000003.json";
    for (content, cause) in [(Some(""), "is empty"), (Some("{\"add\": {\"pa"), "malformed"), (None, "version 3")] {
        let folder = Folder::copy_of("delta");
        match content {
            Some(content) => drop(folder.write(commit, content)),
            None => fs::remove_file(folder.path(commit)).unwrap(),
        }
        folder.run("profile orders -o -").refused(cause);
    }
}

/// A table `t` whose one file has the ids 0 to 4,999 in ten row groups, and a column `noise`.
struct Table(Folder);

impl Table {
    fn new(features: &[&str], columns: &[(&str, &str)]) -> Self {
        let table = Self(Folder::new());
        table.0.write("t/a.parquet", fs::read(fixture("typed/groups.parquet")).unwrap());
        let protocol = json!({"minReaderVersion": 3, "minWriterVersion": 7, "readerFeatures": features, "writerFeatures": features});
        table.commit(0, &[json!({ "protocol": protocol }), Self::metadata(columns), table.add(Value::Null)]);
        table
    }

    /// Each column is its name and its physical name.
    fn metadata(columns: &[(&str, &str)]) -> Value {
        let field = |&(name, physical): &(&str, &str)| {
            let mapping =
                json!({"delta.columnMapping.id": physical.len(), "delta.columnMapping.physicalName": physical});
            json!({"name": name, "type": if physical == "id" { "long" } else { "binary" }, "nullable": true, "metadata": mapping})
        };
        let schema = json!({"type": "struct", "fields": columns.iter().map(field).collect::<Vec<_>>()});
        json!({"metaData": {
            "id": "t", "format": {"provider": "parquet", "options": {}}, "schemaString": schema.to_string(),
            "partitionColumns": [], "configuration": {"delta.columnMapping.mode": "name"},
        }})
    }

    fn add(&self, deletion_vector: Value) -> Value {
        json!({"add": {
            "path": "a.parquet", "size": self.0.path("t/a.parquet").metadata().unwrap().len(), "partitionValues": {},
            "modificationTime": 0, "dataChange": true, "deletionVector": deletion_vector,
        }})
    }

    fn commit(&self, version: u64, actions: &[Value]) {
        let lines: String = actions.iter().map(|action| format!("{action}\n")).collect();
        self.0.write(&format!("t/_delta_log/{version:020}.json"), lines);
    }

    /// Writes a deletion vector, and commits it.
    fn delete(&self, version: u64, rows: &[u16]) {
        // The magic number, and one roaring bitmap with one array of rows.
        let words = [1_681_511_377, 1, 0, 0, 12_346, 1, (rows.len() as u32 - 1) << 16, 16];
        let mut bitmap: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
        bitmap.extend(rows.iter().flat_map(|row| row.to_le_bytes()));
        let (length, checksum) = ((bitmap.len() as u32).to_be_bytes(), crc32fast::hash(&bitmap).to_be_bytes());
        self.0.write(
            "t/deletion_vector_00000000-0000-0000-0000-000000000000.bin",
            [&[1], &length[..], &bitmap, &checksum].concat(),
        );
        let vector = json!({
            "storageType": "u", "pathOrInlineDv": "0".repeat(20), "offset": 1, "sizeInBytes": bitmap.len(), "cardinality": rows.len(),
        });
        self.commit(version, &[json!({"remove": {"path": "a.parquet", "dataChange": true}}), self.add(vector)]);
    }
}

fn findings(run: Run) -> Vec<String> {
    let change =
        |finding: &Value| format!("{} {}", finding["change"]["type"], finding["change"]["column"]).replace('"', "");
    run.json()["classified"].as_array().unwrap().iter().map(change).collect()
}

#[test]
fn deleted_rows_are_left_out_in_every_row_group() {
    let table = Table::new(&["columnMapping", "deletionVectors"], &[("id", "id")]);
    let deleted = [0, 499, 500, 2345, 4999];
    table.delete(1, &deleted);
    let kept: String = (0..5000).filter(|id| !deleted.contains(id)).map(|id| format!("{id}\n")).collect();
    table.0.write("kept.csv", format!("id\n{kept}"));
    for filter in ["", "--where id>=2000"] {
        let rows = &table.0.run(&format!("diff kept.csv t -k id --json {filter}")).json()["rows"];
        assert_eq!((&rows["left_only"], &rows["right_only"]), (&json!(0), &json!(0)));
    }
    table.delete(1, &[5000]);
    table.0.run("profile t -o -").refused("a row that the file does not have");
}

#[test]
fn a_mapped_column_is_known_whatever_its_name() {
    let table = Table::new(&["columnMapping"], &[("a", "id"), ("b", "noise"), ("empty", "unwritten")]);
    table.commit(1, &[Table::metadata(&[("b", "id"), ("a", "noise"), ("blank", "unwritten")])]);
    for options in ["", "--schema-only"] {
        let mut found = findings(table.0.run(&format!("diff t@v0 t@v1 --json {options}")));
        found.sort();
        assert_eq!(found, ["column_renamed a", "column_renamed b", "column_renamed blank"]);
    }
    // The file still has the values of the column that was dropped.
    table.commit(2, &[Table::metadata(&[("b", "id"), ("noise", "added-later")])]);
    assert_eq!(table.0.run("profile t -o -").json()["dataset"]["columns"]["noise"]["null_ratio"], 1.0);
}

#[test]
fn an_unknown_feature_and_a_foreign_file_are_refused() {
    let table = Table::new(&["columnMapping", "timeMachine"], &[("id", "id")]);
    table.0.run("profile t -o -").refused("timeMachine");

    let table = Table::new(&["columnMapping"], &[("id", "id")]);
    for path in ["http://127.0.0.1:9/a.parquet", "..%2Fa.parquet"] {
        let mut add = table.add(Value::Null);
        add["add"]["path"] = path.into();
        table.commit(1, &[add]);
        table.0.run("profile t -o -").refused("outside the table's own store");
    }
}

#[test]
fn the_files_of_a_table_are_never_read_as_plain_parts() {
    let folder = Folder::copy_of("delta");
    for path in ["orders/shop=__HIVE_DEFAULT_PARTITION__", "orders/**/*.parquet"] {
        folder.run(&format!("profile {path} -o -")).refused("files of a Delta table");
    }
    for path in [".", "*/*/*/*.parquet", "o*/**"] {
        folder.run(&format!("profile {path} -o -")).refused("files of a Delta table");
    }
    folder.write("plain/a.csv", "id\n1\n");
    folder.run("profile */a.csv -o -").ok();
    folder.write("plain/.hoodie/hoodie.properties", "");
    folder.write("plain/p=1/a.csv", "id\n1\n");
    for path in ["plain", "plain/p=1", "plain/*.csv", "*/a.csv"] {
        folder.run(&format!("profile {path} -o -")).refused("files of a Hudi table");
    }

    let folder = Folder::new();
    folder.write("t/data/y=1/a.parquet", fs::read(fixture("delta/v0.parquet")).unwrap());
    folder.write("t/data/ab/cd/b.parquet", fs::read(fixture("delta/v0.parquet")).unwrap());
    folder.write("t/metadata/notes.metadata.json", "{}");
    folder.run("profile t/data/y=1 -o -").ok();
    folder.write("t/metadata/00001-a.metadata.json", "{}");
    for path in
        [".", "t", "t/data", "t/data/y=1", "t/data/ab/cd", "t/data/*/*.parquet", "*/data/*/*.parquet", "**/*.parquet"]
    {
        folder.run(&format!("profile {path} -o -")).refused("through Trino");
    }
}

#[test]
fn a_table_is_one_dataset_of_a_project_in_any_version() {
    let folder = Folder::copy_of("delta");
    folder.run("init").ok();
    let draft = folder.read("datasemver.toml");
    assert!(draft.contains("path = \"orders\"") && !draft.contains("_delta_log"), "{draft}");

    let dataset = "[datasets.orders]\npath = \"orders@v1\"\nsource = { first = \"v0.parquet\" }";
    folder.write("datasemver.toml", format!("[targets]\nhere = \".\"\nfirst = \".\"\n{dataset}\n"));
    assert_eq!(folder.run("diff first:here --json").json()["bump"], "minor");
}
