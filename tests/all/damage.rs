//! Damage is an error and never data, and nothing passes for whole that is not.

use std::fs;
use std::io::Cursor;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::support::{Folder, fixture};
use crate::writers::{sample, xlsx};

fn rows(ids: std::ops::Range<usize>) -> String {
    ids.map(|id| format!("{id},{id}.5\n")).collect()
}

fn flip(bytes: &[u8], within: &[u8]) -> Vec<u8> {
    let mut flipped = bytes.to_vec();
    flipped[memchr::memmem::find(bytes, within).unwrap() + within.len() - 1] ^= 1;
    flipped
}

#[test]
fn a_parquet_page_must_match_its_checksum() {
    let folder = Folder::new();
    for version in ["v1", "v2"] {
        let whole = fs::read(fixture(&format!("checksums/pages-{version}.parquet"))).unwrap();
        folder.write("a.parquet", &whole);
        folder.run("diff a.parquet a.parquet").ok();
        for (column, value) in [("n", &1050_i64.to_le_bytes()[..]), ("label", b"green")] {
            folder.write("b.parquet", flip(&whole, value));
            folder.run("diff a.parquet b.parquet").refused(&format!("'{column}': a page does not match its checksum"));
        }
    }
}

#[test]
fn every_member_of_a_workbook_must_match_its_checksum() {
    let folder = Folder::new();
    xlsx(&folder.path("packed.xlsx"), &sample());
    // Stored as they are, the members can be altered without upsetting the decompressor.
    let mut packed = ZipArchive::new(fs::File::open(folder.path("packed.xlsx")).unwrap()).unwrap();
    let mut stored = ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..packed.len() {
        let name = packed.name_for_index(index).unwrap().unwrap().into_owned();
        stored.start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored)).unwrap();
        std::io::copy(&mut packed.by_index(index).unwrap(), &mut stored).unwrap();
    }
    let whole = stored.finish().unwrap().into_inner();
    folder.write("a.xlsx", &whole);
    folder.run("diff packed.xlsx a.xlsx").ok();
    folder.write("cell.xlsx", flip(&whole, b"<v>2"));
    folder.run("diff a.xlsx cell.xlsx").refused("sheet2.xml: the workbook cannot be read (Invalid checksum)");
    folder.write("shared_string.xlsx", flip(&whole, b"<t>id"));
    folder.run("diff a.xlsx shared_string.xlsx").refused("checksum");
}

#[test]
fn a_merge_conflict_in_delimited_text_is_refused_at_its_line() {
    let folder = Folder::new();
    let start = format!("id,x\n{}", rows(0..3));
    let long = rows(3..60_000);
    for (text, line) in [
        (format!("{start}<<<<<<< HEAD\n3,1\n=======\n3,2\n>>>>>>> work\n"), 5),
        (format!("{start}<<<<<<< ours\n3,1\n||||||| base\n3,0\n=======\n>>>>>>> 1a2b (a, b, c)\n4,1\n"), 5),
        (format!("{start}<<<<<<<<<<\n==========\n3,2\n>>>>>>>>>>").replace('\n', "\r\n"), 5),
        (format!("{start}<<<<<<< HEAD\n{long}=======\n{long}>>>>>>> work\n"), 5),
        (format!("{start}{long}<<<<<<< HEAD\n=======\n3,2\n>>>>>>> work\n"), 60_002),
        (format!("<<<<<<< HEAD\nid,x\n=======\nid,y\n>>>>>>> work\n{}", rows(0..9)), 1),
        ("id\n1\n<<<<<<< HEAD\n2\n=======\n3\n>>>>>>> work\n".into(), 3),
    ] {
        folder.write("a.csv", text);
        folder.run("profile a.csv -o -").refused(&format!("line {line}: a merge conflict"));
    }
}

#[test]
fn values_that_look_like_markers_are_data() {
    let folder = Folder::new();
    for (text, rows) in [
        ("id,patch\n1,\"a\n<<<<<<< HEAD\nb\n=======\nc\n>>>>>>> work\n\"\n2,d\n", 2),
        ("rule\n\"<<<<<<<\"\n\"=======\"\n\">>>>>>>\"\n", 3),
        ("rule\na\n=======\nb\n", 3),
        ("rule\n>>>>>>>\n=======\n<<<<<<<\n", 3),
        ("rule,n\n<<<<<<<,1\n=======,2\n>>>>>>>,3\n", 3),
    ] {
        let profile = datasemver::profile(folder.write("a.csv", text), &Default::default()).unwrap();
        assert_eq!(profile.row_count(), rows, "{text}");
    }
}

#[test]
fn a_merge_conflict_in_json_is_named() {
    let folder = Folder::new();
    let conflict = |side: &str| format!("<<<<<<< HEAD\n{side}\n=======\n{side}\n>>>>>>> work\n");
    for (name, text, line) in [
        ("a.jsonl", format!("{{\"a\": 1}}\n{}", conflict("{\"a\": 2}")), 2),
        ("a.json", format!("[\n{{\"a\": 1}},\n{}]", conflict("{\"a\": 2}")), 3),
        ("a.json", conflict("[{\"a\": 2}]"), 1),
        ("a.json", format!("{{\n{}\"rows\": [{{\"a\": 1}}]}}", conflict("\"release\": 2,")), 2),
        ("a.json", format!("{{\"about\": {{\n{}}}, \"rows\": [{{\"a\": 1}}]}}", conflict("\"release\": 2")), 2),
        ("a.json", format!("{{\"rows\": [{{\"a\": 1}},\n{}]}}", conflict("{\"a\": 2}")), 2),
        ("a.json", format!("[[\"a\", \"b\"], [1, 2],\n{}]", conflict("[3, 4]")), 2),
        ("a.profile.json", format!("{{\"profile_version\": 1,\n{}}}", conflict("\"a\": 2")), 2),
    ] {
        folder.write(name, text);
        folder.run(&format!("diff {name} {name}")).refused(&format!("line {line}: a merge conflict"));
    }
}

/// The new side is a pipe, so the run waits with the old one open until that has been rewritten.
#[cfg(unix)]
#[test]
fn a_file_that_is_rewritten_during_a_run_gives_no_report_on_a_mix() {
    use std::io::Write;
    let folder = Folder::new();
    let old = format!("id,x\n{}", rows(0..100));
    for (source, file) in [("a.csv", "a.csv"), ("parts", "parts/a.csv")] {
        folder.write(file, &old);
        folder.shell("rm -f pipe.csv; mkfifo pipe.csv");
        let run = std::thread::scope(|scope| {
            let run = scope.spawn(|| folder.run(&format!("diff {source} pipe.csv -k id")));
            let mut pipe = fs::File::options().write(true).open(folder.path("pipe.csv")).unwrap();
            std::thread::sleep(std::time::Duration::from_millis(500));
            folder.write(file, old.replace("id,x", "id,y").replace("7.5", "8.5"));
            pipe.write_all(old.as_bytes()).unwrap();
            drop(pipe);
            run.join().unwrap()
        });
        run.refused(&format!("{file}: the file was changed while it was being read"));
    }
}

#[cfg(unix)]
#[test]
fn a_damaged_old_version_does_not_wait_for_a_named_pipe() {
    let folder = Folder::new();
    folder.write("a.csv", "id,x\n1,2\n3,4\n5,6\n7,8,9\n");
    folder.shell("mkfifo pipe.csv");
    std::thread::scope(|scope| {
        scope.spawn(|| folder.write("pipe.csv", "id,x\n1,2\n"));
        folder.run("diff a.csv pipe.csv").refused("this row has 3 fields");
    });
}

fn contract(columns: &str) -> String {
    format!("table: orders\nversion: 1.0.0\ncolumns:\n{columns}")
}

#[test]
fn a_contract_fails_on_a_column_that_one_part_lacks() {
    for (extension, whole, lacking) in
        [("csv", "id,x\n1,2\n", "id\n2\n"), ("jsonl", "{\"id\": 1, \"x\": 2}\n{\"id\": 3}", "{\"id\": 2}")]
    {
        for (first, second, culprit) in [(whole, lacking, "b"), (lacking, whole, "a")] {
            let folder = Folder::new();
            folder.write("c.yml", contract("  - name: id\n  - name: x\n"));
            folder.write(&format!("parts/a.{extension}"), first);
            folder.write(&format!("parts/b.{extension}"), second);
            folder.run("profile parts -o parts.profile.json").ok();
            for source in ["parts", "parts --schema-only", "parts.profile.json"] {
                let run = folder.run(&format!("contract check c.yml {source}"));
                assert!(
                    run.code == 1 && run.out.contains(&format!("missing from the part parts/{culprit}.")),
                    "{run:?}"
                );
            }
            folder.write("c.yml", contract("  - name: id\n"));
            folder.run("contract check c.yml parts").ok();
        }
    }
}

#[test]
fn a_json_part_that_is_empty_or_has_a_null_object_lacks_nothing() {
    let folder = Folder::new();
    folder.write("c.yml", contract("  - name: id\n  - name: address.city\n"));
    folder.write("parts/a.json", r#"[{"id": 1, "address": {"city": "Oslo"}}]"#);
    folder.write("parts/b.json", r#"[{"id": 2, "address": null}]"#);
    folder.write("parts/c.json", "[]");
    folder.run("contract check c.yml parts").ok();
}

#[test]
fn a_reference_is_not_met_by_a_key_that_was_misread() {
    let folder = Folder::new();
    folder.write("c.yml", contract("  - {name: city, type: text, references: cities.name}\n"));
    // The first name is sound UTF-8, until the last shows that the file is in a code page.
    let mut cities = b"name,n\ncaf\xc3\xa9,0\n".to_vec();
    cities.extend(rows(0..100_000).bytes());
    cities.extend(b"cr\xe8me br\xfbl\xe9e,0\n".repeat(50));
    folder.write("cities.csv", cities);
    for (city, code) in [("café", 1), ("crème brûlée", 0)] {
        folder.write("orders.csv", format!("city\n{city}\n"));
        let run = folder.run("contract check c.yml orders.csv --table cities=cities.csv --strict");
        assert_eq!(run.code, code, "{run:?}");
    }
}
