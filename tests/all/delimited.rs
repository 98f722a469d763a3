//! Delimited text as publishers write it: what is no row is set aside, and what only looks so is kept.

use datasemver::{Options, analyze};

use crate::support::{Folder, assert_same, kinds};

const HEADER: &str = "year,level\n";

fn rows() -> String {
    (0..20).map(|n| format!("{},{}.5\n", 2000 + n, n * 7)).collect()
}

fn shape(text: &str) -> (u64, String) {
    let profile = datasemver::profile(Folder::new().write("a.csv", text), &Options::default()).unwrap();
    (profile.row_count(), profile.column_names().collect::<Vec<_>>().join("|"))
}

#[test]
fn lines_around_the_table_give_no_bump_and_no_claim_of_identity() {
    let rows = rows();
    for text in [
        format!("{}# Ask first, please.\n{HEADER}{rows}", "# \"Terms\n".repeat(300)),
        format!("{HEADER}{}", rows.replace("2005,", "# checked, twice, by hand\n2005,")),
        format!("Station,Oslo\nLatitude,59.9\n{HEADER}{rows}"),
        format!("Made by,Ann\n\n{HEADER}{rows}"),
        format!("place,height\nOslo,38\n\n{HEADER}{rows}"),
        format!("Gauge,North\nRiver,Elbe\nBank,left\nZero,1982\n{HEADER}{rows}"),
        format!("{HEADER}{rows}__________\nMade by the office, 2024\n"),
        format!("{HEADER}AD,metres\n{rows}"),
        format!("{HEADER}{rows}\nSource: the office, Oslo, 2024\n\nAll rights reserved\n"),
        format!("{HEADER}{rows}Source: the office, May 2024\n"),
        format!("{HEADER}{rows}合计,1340\n"),
    ] {
        let report = Folder::new().compare(format!("{HEADER}{rows}"), &text, &Options::default());
        assert_same(&report);
        assert_eq!(report.identical(), None, "{text}");
        let resaved = text.replace(',', ";").replace("; ", ", ").replace('\n', "\r\n");
        assert_eq!(Folder::new().compare(&text, resaved, &Options::default()).identical(), Some(true), "{text}");
    }
}

#[test]
fn headers_and_rows_are_found() {
    let rows = rows();
    for (text, count, names) in [
        (format!("Title,Prices\nSeries,AB12\nUnit,Index\nNotes,\n{rows}"), 20, "column_1|column_2"),
        ("id,size,\n,wide,tall\n1,2,3\n2,3,4\n3,4,5\n".into(), 3, "id|size wide|size tall"),
        ("  id   kg\n   1  2.5\n  10 12.5\n".into(), 2, "id|kg"),
        ("# made today by hand\n# x y\n1 2\n3 4\n5 6\n".into(), 3, "x|y"),
        ("a\tb\ng1\t1\t2\ng2\t3\t4\n".into(), 2, "Unnamed: 0|a|b"),
        ("\"a\" \"b\"\n\"1\" 5 \"x y\"\n\"2\" 6 \"z\"\n".into(), 2, "Unnamed: 0|a|b"),
        ("at,shop,sum\n1\t,A\t,2,\n2\t,B\t,3,\n".into(), 2, "at|shop|sum"),
        ("id\ttext\n1\t\"Wait\n2\tplain\n3\tthen\"\n".into(), 3, "id|text"),
        ("id\ttext\n1\t\"Wait\n2\tplain\n".into(), 2, "id|text"),
    ] {
        assert_eq!(shape(&text), (count, names.into()), "{text}");
    }
}

#[test]
fn data_that_looks_like_layout_is_kept() {
    for (text, count, names) in [
        ("#,name\n1,Ann\n2,Bo\n", 2, "#|name"),
        ("colour,name\n#f00,red\n#0f0,green\n", 2, "colour|name"),
        ("full name\nAnn Lee\nBo Ek\nCy Oh\n", 3, "full name"),
        ("net weight\n5 kg\n7 kg\n9 kg\n", 3, "net weight"),
        ("name,a,b\nAnn,absent,absent\nBo,1,2\nCy,3,4\nDi,5,6\n", 4, "name|a|b"),
        ("title,year\nAlien,1979\nDune,soon\nHeat,1995\nJaws,1975\nRan,1985\n", 5, "title|year"),
        ("id\ttext\n1\t\"two\nlines\"\n2\tone\n", 2, "id|text"),
        ("firm,n\nShell,5\nBP,7\nTotal Energies,9\n", 3, "firm|n"),
    ] {
        assert_eq!(shape(text), (count, names.into()), "{text}");
    }
}

#[test]
fn a_row_with_too_many_fields_is_no_header() {
    let folder = Folder::new();
    for rest in ["", "Di,Bath\n"] {
        folder.write("a.csv", format!("name,address\nAnn,Leeds\nBo,York\nCy,Flat 2,Mill Lane,Hull,UK\n{rest}"));
        folder.run("profile a.csv").refused("5 fields");
    }
    folder.write("a.csv", "id,note\n1,a\n2,b\nx,Flat,Mill Lane,Hull,UK\n3,Flat 3,Mill Lane,Hull,UK\n");
    folder.run("profile a.csv").refused("5 fields");
}

#[test]
fn a_longer_header_is_no_repeat_of_the_first() {
    let folder = Folder::new();
    let rows: String = (0..2000).map(|id| format!("{id},{}\n", id % 7)).collect();
    for rest in ["a,b,c\n".repeat(40), "a,b,c\n1,2\n".into()] {
        folder.write("a.csv", format!("a,b\n{rows}{rest}"));
        assert!(folder.run("profile a.csv").refused("3 fields").contains("line 2002"));
    }
}

#[test]
fn a_comma_too_many_in_every_row_is_refused_with_both_causes() {
    let folder = Folder::new();
    folder.write("a.csv", "name,kg\nAnn,61,5\nBo,70,5\n");
    folder.run("profile a.csv").refused("row names");
}

#[test]
fn escapes_and_line_ends_within_quotes_are_layout() {
    let text = "k,v\n1,\"a 5\"\" nail, or 7\"\"\"\n2,\"two\nlines\"\n";
    for saved in [text.replace("\"\"", "\\\""), text.replace('\n', "\r\n")] {
        assert_eq!(Folder::new().compare(text, saved, &Options::default()).identical(), Some(true));
    }
    let folder = Folder::new();
    let [csv, json] = [folder.write("a.csv", "v\r\n\"a\r\nb\"\r\n"), folder.write("a.json", r#"[{"v":"a\r\nb"}]"#)];
    assert_same(&analyze(csv, json, &Options::default()).unwrap());
}

#[test]
fn a_total_that_no_longer_adds_up_is_read_like_the_other_versions() {
    let folder = Folder::new();
    let sound = folder.write("sound.csv", "region,n\nA,5\nB,7\nC,9\nTotal,21\n");
    let stale = folder.write("stale.csv", "region,n\nA,5\nB,7\nC,9\nTotal,30\n");
    assert_same(&analyze(&sound, &stale, &Options::default()).unwrap());
    assert_same(&analyze(&stale, &sound, &Options::default()).unwrap());
    for (stored, data) in [("sound", &stale), ("stale", &sound)] {
        folder.run(&format!("profile {stored}.csv -o {stored}.profile.json")).ok();
        let report = analyze(folder.path(&format!("{stored}.profile.json")), data, &Options::default()).unwrap();
        assert!(!kinds(&report).iter().any(|kind| kind.starts_with("row_count")), "{report}");
    }
}

#[test]
fn a_header_is_looked_for_where_the_other_version_has_it() {
    let clean = format!("{HEADER}{}", rows());
    assert_same(&Folder::new().compare(format!("Gauge,North\nRiver,Elbe\n{clean}"), &clean, &Options::default()));
}
