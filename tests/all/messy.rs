//! Text as people save it gives the clean file's result. Damage gives an error, never a verdict.

use datasemver::{Options, analyze};

use crate::support::{Folder, assert_same, kinds};

const CLEAN: &str = "id,town,amount\n1,Köln,1234.5\n2,Liège,7.25\n3,Málaga,\n";

#[test]
fn layout_is_not_data() {
    let utf16: Vec<u8> =
        format!("\u{feff}{}", CLEAN.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n\n"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace(',', ", "),
        CLEAN.replace(",\n", ",N/A\n"),
        CLEAN.replace("1234.5", "\"1,234.50\""),
        CLEAN.replace("\n3", "\nid,town,amount\n3"),
        format!("sep=|\n{}", CLEAN.replace(',', "|")),
        format!("Sales by town\n\n{CLEAN}Total,,1241.75\n"),
        CLEAN.replace(',', ";").replace('.', ",").replace("1234", "1.234"),
    ];
    let encoded = [utf16, encoding_rs::WINDOWS_1252.encode(CLEAN).0.into_owned()];
    for saved in texts.map(String::into_bytes).into_iter().chain(encoded) {
        assert_same(&Folder::new().compare(CLEAN, saved, &Options::default()));
    }
}

#[test]
fn a_rare_comma_among_codes_is_a_list_and_no_number() {
    let codes =
        |last: &str| format!("code,n\n{}{last},1\n", (0..5000).map(|n| format!("{},1\n", n * 13)).collect::<String>());
    let report = Folder::new().compare(codes("91"), codes("\"91,267\""), &Options::default());
    assert!(report.findings()[0].change().description().ends_with("row 5,001 holds '91,267'"), "{report}");
}

#[test]
fn dates_that_could_go_either_way_follow_the_other_version() {
    let (settled, open) = ("day\n03/02/2025\n25/02/2025\n", "day\n03/02/2025\n04/02/2025\n");
    let report = Folder::new().compare(settled, open, &Options::default());
    assert_eq!(kinds(&report), ["values_changed"]);
    assert!(report.notes().iter().any(|note| note.contains("day first") && note.contains("--date-order")));
}

#[test]
fn a_late_value_decides_the_type() {
    let numbers = |last: &str| format!("x\n{}{last}\n", "7\n".repeat(600_000));
    assert_eq!(
        kinds(&Folder::new().compare(numbers("7"), numbers("07"), &Options::default())),
        ["type_changed_incompatible"]
    );
}

#[test]
fn damage_is_named_with_its_place() {
    let folder = Folder::new();
    let deep = format!("[{{\"a\":{}1{}}}]", "[".repeat(200), "]".repeat(200));
    let wide = vec!["a"; 100_001].join(",");
    let files = [
        ("empty.csv", ""),
        ("long.csv", "a,b\n1,2\n1,2,3\n4,5\n"),
        ("open.csv", "a,b\n1,\"2\n3,4\n"),
        ("cut.csv", "a,b,c\n1,2,3\n4,5"),
        ("shifted.csv", "a,b\n1,2,3\n4,5,6\n"),
        ("pointer.csv", "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n"),
        ("page.csv", "<!DOCTYPE html>\n<html><body>Not found</body></html>\n"),
        ("text.parquet", CLEAN),
        ("cut.jsonl", "{\"a\":1}\n{\"a\":"),
        ("deep.json", &deep),
        ("wide.csv", &wide),
    ];
    let told = files.map(|(name, content)| {
        folder.write(name, content);
        folder.run(&format!("diff {name} {name}")).refused("hint:")
    });
    insta::assert_snapshot!(told.concat());
}

#[test]
fn nested_objects_become_columns_even_from_the_last_row() {
    let folder = Folder::new();
    let nested = folder.write("a.json", r#"{"count": 2, "items": [{"id": 1}, {"id": 2, "user": {"name": "b"}}]}"#);
    assert_same(&analyze(nested, folder.write("a.csv", "id,user.name\n1,\n2,b\n"), &Options::default()).unwrap());
}

fn shape(name: &str, text: &str) -> (u64, Vec<String>) {
    let profile = datasemver::profile(Folder::new().write(name, text), &Options::default()).unwrap();
    (profile.row_count(), profile.column_names().map(String::from).collect())
}

#[test]
fn only_layout_is_dropped() {
    for (text, rows) in [
        ("op,ms\nmin,5\nmax,7\nsum,9\n", 3),
        ("op,ms\nmin,5\nmax,7\nsum,12\n", 2),
        ("id,ms\n1,5\n2,7\nTotal,9\n", 2),
        ("a|b\n1|2\n3|4\n(2 rows)\n", 2),
        ("Population\n\nCountry,2022,2023\nDE,1,2\nFR,3,4\n", 2),
        (",Title\n\n,id,v\n,1,2\n", 1),
    ] {
        assert_eq!(shape("a.csv", text).0, rows, "{text}");
    }
}

#[test]
fn commas_within_values_lose_to_another_delimiter() {
    assert_eq!(shape("a.csv", "name;price, net\nA;1,5\nB;2,5\n").1, ["name", "price, net"]);
    assert_eq!(shape("a.tsv", "id\tcity, state, zip\n1\tReno, NV, 2\n").1, ["id", "city, state, zip"]);
}

#[test]
fn a_list_or_an_address_does_not_turn_points_into_separators() {
    for first in ["\"1,2\"", "192.168.100.101"] {
        let report = Folder::new().compare(
            format!("a,kg\n{first},1.234\n"),
            format!("a,kg\n{first},1234\n"),
            &Options::default(),
        );
        assert_eq!(report.identical(), Some(false), "{report}");
    }
}

#[test]
fn one_column_settles_the_date_order_of_the_others() {
    let report = Folder::new().compare(
        "s,e\n13/01/2024,03/02/2024\n",
        "s,e\n2024-01-13,2024-02-03\n",
        &crate::support::keyed(&["s"]),
    );
    assert_eq!(report.rows().unwrap().equal(), 1);
}

#[test]
fn a_null_left_out_of_json_moves_no_column() {
    let (folder, second) = (Folder::new(), r#"{"a":2,"b":2,"c":3}"#);
    let old = folder.write("a.jsonl", format!("{{\"a\":1,\"b\":null,\"c\":1}}\n{second}"));
    assert_same(
        &analyze(old, folder.write("b.jsonl", format!("{{\"a\":1,\"c\":1}}\n{second}")), &Options::default()).unwrap(),
    );
}

#[test]
fn keys_that_are_data_are_refused() {
    let folder = Folder::new();
    folder.write("a.jsonl", (0..20_000).map(|n| format!("{{\"k{n}\":1}}\n")).collect::<String>());
    folder.run("profile a.jsonl").refused("keys must name columns");
}
