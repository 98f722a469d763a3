//! Differing rows for a spreadsheet.

use std::io::Read;

use calamine::{Data, Reader, Xlsx, open_workbook};

use crate::support::Folder;

fn open(folder: &Folder, name: &str) -> Xlsx<std::io::BufReader<std::fs::File>> {
    open_workbook(folder.path(name)).unwrap()
}

fn rows_of(folder: &Folder, name: &str, sheet: &str) -> Vec<Vec<Data>> {
    open(folder, name).worksheet_range(sheet).unwrap().rows().map(Vec::from).collect()
}

fn text(text: &str) -> Data {
    Data::String(text.into())
}

fn book(folder: &Folder, name: &str, sheets: &[(&str, &[[f64; 2]])]) {
    let mut book = rust_xlsxwriter::Workbook::new();
    for (title, rows) in sheets {
        let sheet = book.add_worksheet().set_name(*title).unwrap();
        sheet.write_row(2, 1, ["id", "price"]).unwrap();
        sheet.write_row_matrix(3, 1, rows.iter().copied()).unwrap();
    }
    book.save(folder.path(name)).unwrap();
}

#[test]
fn a_workbook_has_real_types_and_text_stays_text() {
    let folder = Folder::new();
    folder.write(
        "a.csv",
        "id,zip,day,price,long,note\n1,007,2026-01-02,1.5,9007199254740993,fine\n2,010,2026-01-03,2,1,same\n",
    );
    folder.write(
        "b.csv",
        "id,zip,day,price,long,note\n1,007,2026-01-02,2.5,9007199254740993,=1+1\n2,010,2026-01-03,2,1,same\n",
    );
    folder.run("diff a.csv b.csv --key id --rows-output changes.xlsx").ok();
    assert_eq!(open(&folder, "changes.xlsx").sheet_names(), ["Summary", "b"]);
    let rows = rows_of(&folder, "changes.xlsx", "b");
    let cell = |name: &str| &rows[1][rows[0].iter().position(|title| *title == text(name)).unwrap()];
    assert_eq!(rows.len(), 2);
    assert_eq!([cell("price_old"), cell("price_new")], [&Data::Float(1.5), &Data::Float(2.5)]);
    assert_eq!(
        ["zip_new", "long_new", "note_new"].map(|name| cell(name).clone()),
        ["007", "9007199254740993", "=1+1"].map(text)
    );
    assert!(matches!(cell("day_new"), Data::DateTime(day) if day.as_f64() == 46024.0), "{rows:?}");
    let summary = rows_of(&folder, "changes.xlsx", "Summary");
    assert!(summary.contains(&vec![text("Rows"), text("1 equal, 1 changed, 0 removed, 0 added")]), "{summary:?}");

    let mut sheet = String::new();
    let mut archive = zip::ZipArchive::new(std::fs::File::open(folder.path("changes.xlsx")).unwrap()).unwrap();
    archive.by_name("xl/worksheets/sheet2.xml").unwrap().read_to_string(&mut sheet).unwrap();
    assert!(sheet.contains("state=\"frozen\"") && sheet.contains("<autoFilter") && !sheet.contains("<f>"), "{sheet}");
}

#[test]
fn the_rows_of_workbooks_have_their_addresses_and_each_sheet_its_own() {
    let folder = Folder::new();
    let same: &[[f64; 2]] = &[[1.0, 1.0], [2.0, 2.0]];
    book(&folder, "a.xlsx", &[("North", &[[1.0, 5.0], [2.0, 6.0], [3.0, 7.0]]), ("South", same)]);
    book(&folder, "b.xlsx", &[("North", &[[2.0, 6.0], [3.0, 9.0]]), ("South", same)]);
    folder.run("diff a.xlsx#* b.xlsx#* --key id --rows-output changes.xlsx").ok();
    let names = open(&folder, "changes.xlsx").sheet_names();
    assert!(names.len() == 2 && names[1].ends_with("North"), "{names:?}");
    let rows = rows_of(&folder, "changes.xlsx", &names[1]);
    let addresses: Vec<Vec<String>> =
        rows.iter().map(|row| row[row.len() - 2..].iter().map(Data::to_string).collect()).collect();
    assert_eq!(addresses, [["cells_old", "cells_new"], ["B4:C4", ""], ["C6", "C5"]]);
}

#[test]
fn only_a_workbook_that_was_written_here_is_replaced() {
    let folder = Folder::with_orders();
    for _ in 0..2 {
        folder.run("diff v1.csv v2.csv --rows-output changes.xlsx").ok();
    }
    book(&folder, "budget.xlsx", &[("Summary", &[[1.0, 2.0]])]);
    folder.run("diff v1.csv v2.csv --rows-output budget.xlsx").refused("--force");
}

#[test]
fn an_export_that_someone_has_worked_in_is_not_replaced() {
    let folder = Folder::with_orders();
    folder.run("diff v1.csv v2.csv --rows-output changes.xlsx").ok();
    // As a library saves it: the same author, in members that have a date.
    let mut exported = zip::ZipArchive::new(std::fs::File::open(folder.path("changes.xlsx")).unwrap()).unwrap();
    let mut saved = zip::ZipWriter::new(std::fs::File::create(folder.path("saved.xlsx")).unwrap());
    let dated = zip::write::SimpleFileOptions::default()
        .last_modified_time(zip::DateTime::from_date_and_time(2026, 1, 1, 0, 0, 0).unwrap());
    saved.start_file("docProps/core.xml", dated).unwrap();
    std::io::copy(&mut exported.by_name("docProps/core.xml").unwrap(), &mut saved).unwrap();
    saved.finish().unwrap();
    folder.run("diff v1.csv v2.csv --rows-output saved.xlsx").refused("--force");

    folder.run("diff v1.csv v2.csv --key order_id --rows-output rows.csv").ok();
    folder.write("rows.csv", folder.read("rows.csv").replacen('\n', ",my_comment\n", 1));
    folder.run("diff v1.csv v2.csv --key order_id --rows-output rows.csv").refused("--force");
}

#[test]
fn a_workbook_takes_the_inferred_key_or_whole_rows_and_leaves_the_verdict() {
    let folder = Folder::with_orders();
    folder.write("a.csv", "x,y\n1,a\n2,b\n3,c\n");
    folder.write("b.csv", "x,y\n7,d\n8,e\n");
    for (pair, rows) in [
        ("v1.csv v2.csv", "0 equal, 360 changed, 0 removed, 120 added"),
        ("a.csv b.csv", "0 equal, 0 changed, 3 removed, 2 added"),
    ] {
        let [plain, exported] =
            ["", "--rows-output changes.xlsx"].map(|option| folder.run(&format!("diff {pair} --json {option}")).json());
        assert_eq!(plain["diff"]["changes"], exported["diff"]["changes"]);
        assert!(rows_of(&folder, "changes.xlsx", "Summary").contains(&vec![text("Rows"), text(rows)]), "{pair}");
    }
}

#[test]
fn a_text_that_excel_cannot_hold_is_cut_and_that_is_said() {
    let folder = Folder::new();
    folder.write("a.csv", "id,note\n1,short\n2,b\n");
    folder.write("b.csv", format!("id,note\n1,{}\n2,b\n", "é".repeat(40_000)));
    let run = folder.run("diff a.csv b.csv --key id --rows-output changes.xlsx");
    assert!(run.code == 0 && run.err.contains("32,767"), "{}", run.err);
    assert!(rows_of(&folder, "changes.xlsx", "Summary").iter().any(|row| row[0] == text("Left out")));
}

#[test]
fn a_csv_beyond_ascii_is_marked_as_utf8() {
    let folder = Folder::new();
    folder.write("a.csv", "id,town\n1,Bern\n2,Basel\n");
    for (town, start) in [("Zürich", "\u{feff}change,"), ("Genf", "change,")] {
        folder.write("b.csv", format!("id,town\n1,{town}\n2,Basel\n"));
        folder.run("diff a.csv b.csv --key id --rows-output rows.csv").ok();
        assert!(folder.read("rows.csv").starts_with(start));
    }
}
