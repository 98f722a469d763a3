//! Workbooks as people lay them out: many sheets, merged cells, tall headers, ranges and codes.

use std::fs;
use std::io::{Cursor, Write};

use datasemver::{Options, analyze};
use rust_xlsxwriter::{Format, Formula, Table, Workbook, Worksheet};

use crate::support::{Folder, assert_same};

/// `rows` are split at commas. Each merge is its top, left, bottom and right.
fn sheet(name: &str, rows: &str, merges: &[(u32, u16, u32, u16)]) -> Worksheet {
    let mut sheet = Worksheet::new();
    sheet.set_name(name).unwrap();
    for &(top, left, bottom, right) in merges {
        sheet.merge_range(top, left, bottom, right, "", &Format::new()).unwrap();
    }
    for (row, line) in (0..).zip(rows.lines()) {
        for (column, cell) in (0..).zip(line.split(',')).filter(|(_, cell)| !cell.is_empty()) {
            match cell.parse::<f64>() {
                Ok(number) => sheet.write(row, column, number).unwrap(),
                Err(_) => sheet.write(row, column, cell).unwrap(),
            };
        }
    }
    sheet
}

fn save(folder: &Folder, file: &str, sheets: impl IntoIterator<Item = Worksheet>) {
    let mut book = Workbook::new();
    sheets.into_iter().for_each(|sheet| book.push_worksheet(sheet));
    book.save(folder.path(file)).unwrap();
}

#[track_caller]
fn assert_reads_as(folder: &Folder, source: &str, csv: &str) {
    assert_same(&analyze(folder.path(source), folder.write("plain.csv", csv), &Options::default()).unwrap());
}

#[track_caller]
fn assert_sheet_reads_as(rows: &str, merges: &[(u32, u16, u32, u16)], csv: &str) {
    let folder = Folder::new();
    save(&folder, "a.xlsx", [sheet("S", rows, merges)]);
    assert_reads_as(&folder, "a.xlsx", csv);
}

#[test]
fn a_merged_cell_holds_for_its_range() {
    assert_sheet_reads_as(
        "Dept,Item,Plan,Cost\nSales,Rent,5\n,Travel,1,2\nLab,Rent,7,8\n,Travel,3,4",
        &[(1, 0, 2, 0), (3, 0, 900, 0), (1, 2, 1, 3)],
        "Dept,Item,Plan,Cost\nSales,Rent,5,5\nSales,Travel,1,2\nLab,Rent,7,8\nLab,Travel,3,4\n",
    );
}

#[test]
fn titles_totals_and_notes_stay_what_they_are() {
    assert_sheet_reads_as(
        "Costs in May\nPrepared by,Ann\nDept,Item,Plan,Cost\nSales,Rent,1,5\nLab,Rent,2,7\nShop,Fuel,3,1\nTotal,,6,13\n\nSource: ledger",
        &[(0, 0, 0, 3), (1, 1, 1, 3), (6, 0, 6, 1), (8, 0, 8, 3)],
        "Dept,Item,Plan,Cost\nSales,Rent,1,5\nLab,Rent,2,7\nShop,Fuel,3,1\n",
    );
}

#[test]
fn the_rows_of_a_header_are_joined() {
    let body = "North,1,2,3,4\nSouth,5,6,7,8\n";
    let joined = format!("Region,2023 Q1,2023 Q2,2024 Q1,2024 Q2\n{body}");
    let groups = [(0, 1, 0, 2), (0, 3, 0, 4)];
    let name_above = format!("Region,2023,,2024\n,Q1,Q2,Q1,Q2\n{body}");
    assert_sheet_reads_as(&name_above, &[(0, 0, 1, 0), groups[0], groups[1]], &joined);
    assert_sheet_reads_as(&name_above, &[], &joined);
    let name_below = format!(",2023,,2024\nRegion,Q1,Q2,Q1,Q2\n{body}");
    assert_sheet_reads_as(&name_below, &groups, &joined);
    assert_sheet_reads_as(&format!("Sales\n{name_below}"), &[(0, 0, 0, 4), (1, 1, 1, 2), (1, 3, 1, 4)], &joined);
    assert_sheet_reads_as(&format!(",2023,,2024\n,Q1,Q2,Q1,Q2\nRegion\n{body}"), &groups, &joined);
}

#[test]
fn a_row_of_words_below_a_merged_name_is_data() {
    let body = "Ann,Lee,Oslo\nBo,Ek,Bern\n";
    assert_sheet_reads_as(&format!("Name,,Town\n{body}"), &[(0, 0, 0, 1)], &format!("Name,Name.1,Town\n{body}"));
}

#[test]
fn the_merged_cells_of_an_ods_hold_too() {
    let cell = |text: &str, span: &str| {
        format!(r#"<table:table-cell {span} office:value-type="string"><text:p>{text}</text:p></table:table-cell>"#)
    };
    let rows = [
        cell("Dept", "") + &cell("Item", ""),
        cell("Sales", r#"table:number-rows-spanned="2""#) + &cell("Rent", ""),
        format!("<table:covered-table-cell/>{}", cell("Fuel", "")),
    ];
    let rows = rows.map(|row| format!("<table:table-row>{row}</table:table-row>")).concat();
    let content =
        format!(r#"<office:spreadsheet><table:table table:name="S">{rows}</table:table></office:spreadsheet>"#);
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest/>"),
        ("content.xml", &content),
    ] {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    let folder = Folder::new();
    folder.write("a.ods", archive.finish().unwrap().into_inner());
    assert_reads_as(&folder, "a.ods", "Dept,Item\nSales,Rent\nSales,Fuel\n");
}

#[test]
fn a_range_a_table_or_a_name_chooses_the_cells() {
    let folder = Folder::new();
    let mut cells = sheet("My plan", "x,y,z,w\n\n,Column1,Column2,aside\n9,1,a\n9,2,b", &[]);
    cells.add_table(2, 1, 5, 2, &Table::new().set_name("Orders").set_total_row(true)).unwrap();
    cells.write(5, 1, 3).unwrap();
    let mut book = Workbook::new();
    book.push_worksheet(cells);
    book.define_name("Block", "='My plan'!$B$3:$C$5").unwrap().save(folder.path("a.xlsx")).unwrap();
    for selector in ["My plan!B3:C5", "'My plan'!$B$3:$C$5", "B3:C5", "Orders", "Block"] {
        assert_reads_as(&folder, &format!("a.xlsx#{selector}"), "Column1,Column2\n1,a\n2,b\n");
    }
    folder.run("diff a.xlsx#Order a.xlsx").refused("'Orders'");
    folder.run("diff a.xlsx#K1:L9 a.xlsx").refused("is empty");
}

#[test]
fn a_code_is_read_as_its_format_shows_it() {
    let folder = Folder::new();
    let mut codes = sheet("S", "k,zip,sum\n1,,4\n2", &[]);
    let padded = Format::new().set_num_format("00000");
    codes.write_with_format(1, 1, 501, &padded).unwrap().write_with_format(2, 1, 90210, &padded).unwrap();
    codes.write(2, 2, Formula::new("=2+3").set_result("5")).unwrap();
    save(&folder, "a.xlsx", [codes]);
    assert_reads_as(&folder, "a.xlsx", "k,zip,sum\n1,00501,4\n2,90210,5\n");
}

#[test]
fn the_two_times_of_a_part_may_differ() {
    let folder = Folder::new();
    save(&folder, "a.xlsx", [sheet("S", "k,v\n1,2\n2,3", &[])]);
    let mut bytes = fs::read(folder.path("a.xlsx")).unwrap();
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes.clone())).unwrap();
    for index in 0..archive.len() {
        bytes[archive.by_index(index).unwrap().header_start() as usize + 10 + index % 4] ^= 1;
    }
    folder.write("b.xlsx", bytes);
    assert_reads_as(&folder, "b.xlsx", "k,v\n1,2\n2,3\n");
}

#[test]
fn identical_is_said_only_if_the_other_sheets_agree() {
    let folder = Folder::new();
    let first = || sheet("First", "k,v\n1,2\n2,3", &[]);
    save(&folder, "a.xlsx", [first(), sheet("Plan", "year,sum\n2026,1", &[])]);
    save(&folder, "b.xlsx", [first(), sheet("Plan", "year,sum\n2026,1", &[]), sheet("Empty", "", &[])]);
    save(&folder, "c.xlsx", [first(), sheet("Plan", "year,sum\n2026,9", &[])]);
    assert_eq!(folder.run("diff a.xlsx b.xlsx --json").json()["identical"], true);
    assert_eq!(folder.run("diff a.xlsx#First c.xlsx#First --json").json()["identical"], true);
    assert_ne!(folder.run("diff a.xlsx c.xlsx --json").json()["identical"], true);
    assert!(folder.run("diff a.xlsx c.xlsx").ok().contains("other sheets differ"));
}

#[test]
fn a_star_compares_every_sheet() {
    let folder = Folder::new();
    let book =
        |file, sheets: &[(&str, &str)]| save(&folder, file, sheets.iter().map(|(name, rows)| sheet(name, rows, &[])));
    let rows = "k,v\n1,2\n2,3";
    book("a.xlsx", &[("Same", rows), ("2024", rows), ("Gone", rows), ("Emptied", rows), ("Blank", "")]);
    book("b.xlsx", &[("New!", rows), ("2024", "k\n1\n2"), ("Same", rows), ("Emptied", ""), ("Blank", "")]);
    let run = folder.run("diff a.xlsx#* b.xlsx#* --json").json();
    let datasets = run["datasets"].as_array().unwrap().iter();
    let mut found: Vec<String> =
        datasets.map(|sheet| format!("{} {}", sheet["path"], sheet["status"]).replace('"', "")).collect();
    found.sort();
    assert_eq!(found, ["2024 modified", "Emptied deleted", "Gone deleted", "New! added", "Same unchanged"]);
    assert_eq!(folder.run("diff a.xlsx#* b.xlsx#* --fail-on major").code, 1);
    assert_eq!(folder.run("diff a.xlsx#* a.xlsx --fail-on any").code, 0);
    folder.run("diff a.xlsx#* b.xlsx#Same").refused("two whole workbooks");
    folder.run("profile a.xlsx#*").refused("diff of two workbooks");
}
