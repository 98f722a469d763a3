use std::io::Write;
use std::process::Command;

use datasemver::{Options, analyze};

use crate::support::{Folder, Run, assert_same, keyed};
use crate::writers::{self, csv, every_format, sample};

#[test]
fn every_format_equals_every_other_row_for_row() {
    let folder = Folder::new();
    let sources = every_format(&folder, &sample());
    for (old, new) in sources.iter().flat_map(|old| sources.iter().map(move |new| (old, new))) {
        let report = analyze(old, new, &keyed(&["id"])).unwrap();
        assert!(report.findings().is_empty() && report.rows().unwrap().equal() == 50, "{report}");
    }
}

#[test]
fn a_wrong_sheet_or_table_lists_those_that_exist() {
    let folder = Folder::new();
    every_format(&folder, &sample());
    folder.run("diff a.csv a.xlsx#Q3").refused("'Cover', 'Orders'");
    folder.run("diff a.csv sqlite:///a.db#items").refused("'orders'");
    folder.run("diff a.csv sqlite:///none.db#orders").refused("no such file");
    assert!(!folder.path("none.db").exists());
    assert_eq!(folder.run("diff a.csv a.xlsx#1 --json").json()["bump"], serde_json::Value::Null);
}

#[test]
fn gzip_comes_through_standard_input() {
    let folder = Folder::new();
    folder.write("a.csv", csv(&sample()));
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(writers::json_lines(&sample()).as_bytes()).unwrap();
    let packed = std::fs::File::open(folder.write("packed", gzip.finish().unwrap())).unwrap();
    assert_eq!(
        Run::of(folder.command("diff a.csv - --input-format jsonl --json").stdin(packed)).json()["identical"],
        true
    );
}

#[test]
fn a_partitioned_folder_is_one_table() {
    let folder = Folder::new();
    folder.write("parts/year=2024/0.csv", "id,x\n1,5\n");
    folder.write("parts/year=2025/0.csv", "x,id\n6.5,2\n");
    folder.write("parts/_SUCCESS", "");
    let whole = folder.write("whole.csv", "id,x,year\n1,5,2024\n2,6.5,2025\n");
    assert_same(&analyze(whole, folder.path("parts"), &keyed(&["id"])).unwrap());
}

#[test]
#[cfg(unix)]
fn a_folder_may_have_more_parts_than_a_process_may_hold_open() {
    let folder = Folder::new();
    for number in 0..3000 {
        folder.write(&format!("text/day={}/{number}.csv", number % 300), format!("id\n{number}\n"));
    }
    writers::parquet(&folder.path("a.parquet"), &sample());
    let parquet = std::fs::read(folder.path("a.parquet")).unwrap();
    for number in 0..300 {
        folder.write(&format!("binary/{number}.parquet"), &parquet);
    }
    for (name, options) in [("text", "--key id"), ("binary", "")] {
        let script = format!("ulimit -n 256; datasemver diff {name} {name} {options} --json");
        assert_eq!(Run::of(&mut folder.bash(&script)).json()["identical"], true);
    }
}

#[test]
fn a_revision_brings_its_own_version() {
    let folder = Folder::new();
    let git = |arguments: &str| {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
        Command::new("git").args(identity).args(arguments.split(' ')).current_dir(folder.path("")).output()
    };
    folder.write("a.csv", "x\n1\n");
    folder.write("a.csv.version", "3.1.0\n");
    if git("init").is_err() {
        folder.run("diff git:HEAD:a.csv a.csv").refused("git");
        return;
    }
    git("add .").and(git("commit -m first")).unwrap();
    folder.write("a.csv", "x,y\n1,2\n");
    for _ in 0..2 {
        folder.run("diff git:HEAD:a.csv a.csv --write-version").ok();
    }
    assert_eq!(folder.read("a.csv.version"), "3.2.0\n");
    folder.run("diff git:HEAD:b.csv a.csv").refused("b.csv");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("a.csv", folder.path("link.csv")).unwrap();
        git("add link.csv").and(git("commit -m second")).unwrap();
        let [linked, direct] =
            ["link", "a"].map(|name| folder.run(&format!("diff git:HEAD:{name}.csv a.csv --json")).json());
        assert_eq!(linked["classified"], direct["classified"]);
    }
}

#[test]
fn a_footer_alone_is_compared_and_said_to_be() {
    let folder = Folder::new();
    writers::parquet(&folder.path("a.parquet"), &sample());
    let mut options = Options::default();
    options.schema_only = true;
    let report = analyze(folder.path("a.parquet"), folder.write("a.csv", csv(&sample())), &options).unwrap();
    assert_eq!((report.findings().len(), report.identical()), (0, None));
    assert!(report.to_string().contains("no distribution"));
}

#[test]
fn a_file_cut_anywhere_in_its_binary_form_is_refused() {
    let folder = Folder::new();
    every_format(&folder, &sample());
    for name in ["a.parquet", "a.feather", "a.xlsx", "a.csv.zst", "a.json"] {
        let bytes = std::fs::read(folder.path(name)).unwrap();
        for length in [3, bytes.len() / 2, bytes.len() - 1] {
            let cut = folder.write(&format!("cut-{name}"), &bytes[..length]);
            let outcome = datasemver::profile(cut, &Options::default());
            assert!(outcome.is_err(), "{name} cut at {length}");
        }
    }
}

#[test]
fn a_folder_hides_no_data() {
    let folder = Folder::new();
    folder.write("parts/a.csv", "x\n1\n");
    folder.write("parts/_b.csv", "x\n2\n");
    assert!(folder.run("profile parts").err.contains("'_b.csv'"));
    folder.write("parts/_delta_log/0.json", "{}");
    folder.run("profile parts").refused("Delta");
}

#[test]
fn a_workbook_is_read_as_its_user_sees_it() {
    let (folder, mut book) = (Folder::new(), rust_xlsxwriter::Workbook::new());
    book.add_worksheet().set_very_hidden(true).write(0, 0, "lookup").unwrap();
    let sheet = book.add_worksheet().set_active(true).write_row(0, 0, ["stamp", "typed", "number"]).unwrap();
    sheet.write_with_format(1, 0, 20_240_101, &rust_xlsxwriter::Format::new().set_num_format("yyyy-mm-dd")).unwrap();
    sheet.write(1, 1, "1,234").unwrap().write(1, 2, 1.234).unwrap();
    book.save(folder.path("a.xlsx")).unwrap();
    folder.write("a.csv", "stamp;typed;number\n20240101;1,234;1,234\n");
    let report = folder.run("diff a.xlsx a.csv --decimal-mark comma").ok();
    assert!(report.contains("other sheets differ"), "{report}");
    assert_eq!(folder.run("diff a.xlsx#1 a.csv --decimal-mark comma --json").json()["identical"], true);
}
