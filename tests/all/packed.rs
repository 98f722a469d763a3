//! Zip archives, bzip2 and xz give the file within them, or an error.

use std::io::{Cursor, Read, Write};

use zip::write::SimpleFileOptions;

use crate::support::Folder;

const CSV: &str = "k,v\n1,2\n2,3\n";
/// [`CSV`], as `xz` packs it.
const XZ: &[u8] = include_bytes!("../../fixtures/packed/small.csv.xz");

fn zipped(members: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn bzip2(text: &str) -> Vec<u8> {
    let mut packed = Vec::new();
    bzip2::read::BzEncoder::new(text.as_bytes(), bzip2::Compression::fast()).read_to_end(&mut packed).unwrap();
    packed
}

#[test]
fn a_packed_file_is_its_content_and_a_damaged_one_is_refused() {
    let folder = Folder::new();
    folder.write("a.csv", CSV);
    for (name, packed) in [
        ("b.csv.xz", XZ.to_vec()),
        ("b.csv.bz2", [bzip2(&CSV[..8]), bzip2(&CSV[8..])].concat()),
        ("b.zip", zipped(&[("data/x.csv", CSV), ("__MACOSX/data/._x.csv", "?")])),
    ] {
        let command = format!("diff a.csv {name} --json");
        folder.write(name, &packed);
        assert_eq!(folder.run(&command).json()["identical"], true, "{name}");
        folder.write(name, &packed[..packed.len() - 5]);
        folder.run(&command).refused("cut short or corrupt");
        let mut flipped = packed;
        flipped[if name == "b.zip" { 43 } else { 30 }] ^= 4;
        folder.write(name, flipped);
        folder.run(&command).refused("corrupt");
    }
}

#[test]
fn one_of_several_files_is_chosen_by_name() {
    let folder = Folder::new();
    folder.write("a.csv", CSV);
    folder.write("b.zip", zipped(&[("x.csv", CSV), ("y.json", r#"{"p":[{"k":1,"v":2},{"k":2,"v":3}],"q":[{}]}"#)]));
    folder.run("diff a.csv b.zip").refused("'x.csv', 'y.json'");
    folder.run("diff a.csv b.zip#z.csv").refused("no file 'z.csv'");
    for member in ["x.csv", "y.json#p"] {
        assert_eq!(folder.run(&format!("diff a.csv b.zip#{member} --json")).json()["identical"], true);
    }
}

#[test]
fn the_other_files_are_set_aside() {
    let folder = Folder::new();
    folder.write("old/x.csv.zip", zipped(&[("x.csv", CSV), ("codes.csv", "a\n1\n")]));
    folder.write("new/x.csv.zip", zipped(&[("x.csv", CSV), ("codes.csv", "a\n2\n")]));
    assert!(folder.run("diff old/x.csv.zip new/x.csv.zip").ok().contains("other files differ"));
    assert_eq!(folder.run("diff old/x.csv.zip old/x.csv.zip --json").json()["identical"], true);
}

#[test]
fn a_stated_size_is_limited_and_not_believed() {
    let folder = Folder::new();
    for (size, saying) in [(1_u32 << 30, "past the limit"), (8, "corrupt")] {
        let mut archive = zipped(&[("x.csv", CSV)]);
        let directory = archive.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
        for offset in [22, directory + 24] {
            archive[offset..offset + 4].copy_from_slice(&size.to_le_bytes());
        }
        folder.write("a.zip", archive);
        folder.run("profile a.zip").refused(saying);
    }
}
