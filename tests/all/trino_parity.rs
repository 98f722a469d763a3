//! The cluster and the local executor give the same answers. `--download` has the same tables read here.

use serde_json::{Value, json};

use crate::cluster::{create, load, load_csv, url};
use crate::support::{Folder, Run, fixture};

fn run(words: &str, sources: &[&str]) -> Run {
    Run::of(Folder::new().command(words).args(sources))
}

/// Numbers may differ in their last digits, since sums are taken in another order.
#[track_caller]
fn assert_alike(in_cluster: &Value, local: &Value, place: &str) {
    match (in_cluster, local) {
        (Value::Object(own), Value::Object(others)) => {
            const OF_THE_EXECUTOR: [&str; 10] = [
                "id",
                "notes",
                "engine",
                "cluster_fingerprint",
                "row_fingerprint",
                "untyped_row_fingerprint",
                "row_scheme",
                "fingerprints",
                "spelled_nulls",
                "created_at",
            ];
            for key in own.keys().chain(others.keys()).filter(|key| !OF_THE_EXECUTOR.contains(&key.as_str())) {
                // The cluster has no local fingerprint of every column, and a digest's are of whole rows.
                if key != "fingerprint" || !(in_cluster[key].is_null() || own.contains_key("rows")) {
                    assert_alike(&in_cluster[key], &local[key], &format!("{place}.{key}"));
                }
            }
        }
        (Value::Array(own), Value::Array(others)) if own.len() == others.len() => {
            own.iter().zip(others).enumerate().for_each(|(nth, (a, b))| assert_alike(a, b, &format!("{place}[{nth}]")));
        }
        (Value::Number(own), Value::Number(other)) if own.is_f64() || other.is_f64() => {
            let (own, other) = (own.as_f64().unwrap(), other.as_f64().unwrap());
            assert!((own - other).abs() <= 1e-9 * own.abs().max(other.abs()), "{place}: {own} and {other}");
        }
        // A table in a cluster has no numbered rows to name, and a mean of huge numbers is spelled with every digit.
        (Value::String(own), Value::String(other)) if other.contains(": row ") || other.contains("its mean from") => {
            let start =
                |text: &str| text.split(": row ").next().unwrap().split("its mean from").next().map(String::from);
            assert_eq!(start(own), start(other), "{place}");
        }
        _ => assert_eq!(in_cluster, local, "{place}"),
    }
}

#[track_caller]
fn diff_both_ways(tables: [&str; 2], options: &str) -> Value {
    let [old, new] = tables.map(url);
    let [in_cluster, local] =
        ["", "--download"].map(|place| run(&format!("diff --json {options} {place}"), &[&old, &new]).json());
    assert_alike(&in_cluster, &local, &format!("{} {options}", tables[1]));
    in_cluster
}

/// In two halves, which run side by side.
fn compare_the_pairs_of_findings(half: usize) {
    let mut folders: Vec<_> = fixture("findings").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    folders.retain(|folder| folder.join("old.csv").exists());
    folders.sort();
    let mut shown = 0;
    for folder in folders.iter().skip(half).step_by(2) {
        let finding = folder.file_name().unwrap().to_str().unwrap();
        let tables = ["old", "new"].map(|side| format!("{finding}_{side}"));
        for (table, file) in tables.iter().zip(["old.csv", "new.csv"]) {
            // A table has no layout.
            let text = std::fs::read_to_string(folder.join(file)).unwrap();
            load_csv(table, &if finding == "layout_changed" { text.replace(';', ",") } else { text });
        }
        let has_key = ["rows_modified", "rows_replaced", "rows_cleaned"].contains(&finding);
        let report = diff_both_ways(tables.each_ref().map(String::as_str), if has_key { "--key id" } else { "" });
        shown +=
            usize::from(report["diff"]["changes"].as_array().unwrap().iter().any(|change| change["type"] == finding));
    }
    // A few are about how a file is written.
    assert!(shown + 3 >= folders.len() / 2, "only {shown} pairs showed their finding");
}

#[test]
#[ignore = "needs Trino"]
fn half_of_the_findings_pairs_give_the_same_reports() {
    compare_the_pairs_of_findings(0);
}

#[test]
#[ignore = "needs Trino"]
fn the_other_findings_pairs_give_the_same_reports() {
    compare_the_pairs_of_findings(1);
}

type Draw = fn(&mut fastrand::Rng) -> String;

/// Each type with its edge values, and a way to draw ordinary ones.
const COLUMNS: [(&str, &str, &[&str], Draw); 16] = [
    ("id", "CAST(? AS integer)", &["0", "-1"], |random| random.u32(..2000).to_string()),
    ("Odd \"name\"; --'", "CAST(? AS tinyint)", &["-128", "127"], |random| random.i8(-3..4).to_string()),
    (
        "big",
        "CAST(? AS bigint)",
        &["9223372036854775807", "-9223372036854775808", "9007199254740993", "9007199254740992"],
        |random| random.i32(..).to_string(),
    ),
    (
        "amount",
        "CAST(? AS double)",
        &["NaN", "Infinity", "-Infinity", "-0.0", "0", "1e18", "4.9e-324", "0.1"],
        |random| (f64::from(random.i32(-9999..99_999)) / 100.0).to_string(),
    ),
    ("single", "CAST(? AS real)", &["0.1", "NaN", "16777216", "0.12345678"], |random| {
        (random.u16(..) as f32 / 8.0).to_string()
    }),
    ("price", "CAST(? AS decimal(12, 2))", &["0", "-0.01", "9999999999.99"], |random| {
        format!("{}.{}", random.u16(..), random.u8(..100))
    }),
    (
        "long",
        "CAST(? AS decimal(38, 9))",
        &["100000000000000000000.25", "100000000000000000000.75", "-0.000000001", "9007199254740993"],
        |random| format!("{}.5", random.u32(..)),
    ),
    ("flag", "CAST(? AS boolean)", &["true"], |random| random.bool().to_string()),
    ("day", "CAST(? AS date)", &["1969-12-31", "0001-01-01", "9999-12-31"], |random| {
        format!("202{}-0{}-1{}", random.u8(..7), random.u8(1..10), random.u8(..10))
    }),
    (
        "at",
        "CAST(? AS timestamp(6))",
        &["1969-12-31 23:59:59.9995", "1970-01-01 00:00:00", "1900-01-01 00:00:00.000001"],
        |random| format!("2026-01-0{} 10:00:{:02}.{:06}", random.u8(1..10), random.u8(..60), random.u32(..1_000_000)),
    ),
    (
        "zoned",
        "CAST(? AS timestamp(3) with time zone)",
        &["2026-01-01 09:00:00 Asia/Tokyo", "2026-01-01 00:00:00 UTC"],
        |random| format!("2026-03-01 {:02}:30:00 +05:30", random.u8(..24)),
    ),
    ("label", "?", &["", " ", "NA", "None", " a\u{a0}", "it's", "é\u{1f}3", "\u{1b}[31m"], |random| {
        ["a", "b", "C"][random.usize(..3)].into()
    }),
    ("prose", "?", &["9f86d081884c7d659a2feaa0c55ad015", "a,b,c,d,e,f,g,h i j", "a,b,c,d,e,f,g h i2 j"], |random| {
        let pieces = ["ab", "CD", "Ef", "7", "42", " ", " ", " ", "-", ".", "é", "日本", "\t", "x9"];
        (0..random.usize(1..50)).map(|_| pieces[random.usize(..pieces.len())]).collect()
    }),
    ("digits", "?", &["", "N/A", " 7 "], |random| random.u16(..).to_string()),
    ("bytes", "from_hex(?)", &["", "00", "ff", "c3a9"], |random| format!("{:02x}", random.u8(..))),
    ("nested", "CAST(ROW(CAST(? AS bigint), ROW(?)) AS row(n bigint, deep row(text varchar)))", &["0"], |random| {
        random.u8(..9).to_string()
    }),
];

/// Keys repeat and are null, rows come twice, and the new version revises, loses and gains some.
fn load_random_versions(name: &str, seed: u64) -> [String; 2] {
    let random = &mut fastrand::Rng::with_seed(seed);
    let cell = |random: &mut fastrand::Rng, place: usize| {
        let (_, _, edges, draw) = COLUMNS[place];
        match random.u8(..20) {
            0 => None,
            1 | 2 => Some(edges[random.usize(..edges.len())].to_owned()),
            _ => Some(draw(random)),
        }
    };
    let row = |random: &mut fastrand::Rng| (0..COLUMNS.len()).map(|place| cell(random, place)).collect::<Vec<_>>();
    let mut old: Vec<_> = (0..350).map(|_| row(random)).collect();
    old.extend_from_within(..10);
    let mut new = old[5..330].to_vec();
    for _ in 0..120 {
        let (nth, place) = (random.usize(..new.len()), random.usize(1..COLUMNS.len()));
        new[nth][place] = cell(random, place);
    }
    for row in &mut new[100..140] {
        row[5] = row[5].as_ref().and_then(|price| Some(format!("{:.2}", price.parse::<f64>().ok()? - 0.01)));
    }
    new.extend((0..40).map(|_| row(random)));
    new.extend_from_within(320..335);
    let columns = COLUMNS.map(|(name, expression, ..)| (name.to_owned(), expression.to_owned()));
    [("old", old), ("new", new)].map(|(side, rows)| {
        load(&format!("{name}_{side}"), &columns, &rows);
        format!("{name}_{side}")
    })
}

#[test]
#[ignore = "needs Trino"]
fn random_tables_with_edge_values_give_the_same_profiles() {
    for table in load_random_versions("profiled", 22) {
        let [in_cluster, local] =
            ["", "--download"].map(|place| run(&format!("profile -o - {place}"), &[&url(&table)]).json());
        assert_alike(&in_cluster, &local, &table);
    }
}

#[test]
#[ignore = "needs Trino"]
fn random_tables_with_edge_values_give_the_same_reports_and_rows() {
    let tables = load_random_versions("compared", 82);
    let tables = tables.each_ref().map(String::as_str);
    let tolerances = "--abs-tolerance price=0.01 --abs-tolerance long=0.5 --rel-tolerance amount=0.5 --abs-tolerance type:timestamp=86400";
    for options in [
        "--key id",
        &format!("--key id --key flag --exclude prose {tolerances}"),
        "--full",
        "--key id --cursor amount --bounded 500",
    ] {
        let report = diff_both_ways(tables, options);
        assert!(report["rows"]["old"].as_u64() > Some(0), "{options}");
    }

    let folder = Folder::new();
    let [in_cluster, local] = ["", "--download"].map(|place| {
        Run::of(folder.command(&format!("diff --key id --rows-output rows.csv {place}")).args(tables.map(url))).ok();
        folder.read("rows.csv")
    });
    assert!(in_cluster == local && local.lines().count() > 100, "{in_cluster}\n{local}");
}

#[test]
#[ignore = "needs Trino"]
fn columns_whose_types_changed_are_compared_by_value() {
    let numbers = "FROM UNNEST(sequence(1, 60)) AS t (n)";
    create(
        "typed_old",
        &format!(
            "SELECT n AS id, n * 7 AS a, CAST(n AS real) / 10 AS b, DATE '2026-01-01' + n * INTERVAL '1' DAY AS c, n * 1.5 AS d, n AS gone {numbers}"
        ),
    );
    create(
        "typed_new",
        &format!(
            "SELECT CAST(n AS decimal(20, 0)) AS id, IF(n = 3, 'x', CAST(n * 7 AS varchar)) AS a, CAST(CAST(n AS real) / 10 AS double) AS b,
            CAST(DATE '2026-01-01' + n * INTERVAL '1' DAY AS timestamp) AS c, n * 1.5e0 AS d, n AS renamed {numbers}"
        ),
    );
    let report = diff_both_ways(["typed_old", "typed_new"], "--key id");
    assert_eq!(report["rows"]["unequal"], 1, "{report}");
}

#[test]
#[ignore = "needs Trino"]
fn a_filter_keeps_the_same_rows_in_the_cluster() {
    let [table, _] = load_random_versions("filtered", 7);
    for filter in [
        "amount > 100.25 and label <> 'a' or day < '2023-01-01'",
        "lower(label) = 'c' or year(at) < 2000 or length(prose) > 60",
        "amount is null or price > long or label ilike 'A%' or abs(big) > 9007199254740992",
    ] {
        let [in_cluster, local] = ["", "--download"].map(|place| {
            Run::of(
                Folder::new()
                    .command(&format!("profile -o - --columns id {place} --where"))
                    .args([filter, &url(&table)]),
            )
            .json()
        });
        assert_alike(&in_cluster, &local, filter);
        assert!(local["dataset"]["row_count"].as_u64() > Some(20), "{filter}");
    }
    let unsent = Run::of(Folder::new().command("profile -o - --where").args(["amount > price", &url(&table)]));
    unsent.refused("cannot apply this filter exactly");
}

#[test]
#[ignore = "needs Trino"]
fn a_contract_gets_the_same_counts_and_rows() {
    let [table, _] = load_random_versions("promised", 3);
    create("parents", "SELECT CAST(n AS integer) AS id FROM UNNEST(sequence(1, 1500)) AS t (n)");
    let folder = Folder::new();
    folder.write("labels.csv", "label\na\nb\n");
    folder.write(
        "contract.yml",
        r#"
columns:
  - {name: id, type: integer, primary_key: true, references: parents.id}
  - {name: amount, type: double precision, nullable: false, invariant: ">= 0 and < 900"}
  - {name: price, type: "numeric(12,2)", invariant: "<= long"}
  - {name: long, type: "numeric(38,9)", unique: true}
  - {name: label, type: text, accepted_values: [a, b], references: labels.label}
  - {name: digits, type: text, invariant: "matches '^[0-9]+$'"}
  - {name: prose, type: text, invariant: "length(prose) < 70"}
  - {name: at, type: timestamp, invariant: "<= now()"}
  - {name: missing, type: text}
freshness: {max_lag_days: 1, column: at}
"#,
    );
    let [in_cluster, local] = ["", "--download"].map(|place| {
        let words = format!("contract check contract.yml --json --now 2026-01-05 --table labels=labels.csv --rows-output bad.jsonl {place}");
        let run = Run::of(folder.command(&words).arg(url(&table)));
        assert_eq!(run.code, 1, "{run:?}");
        let checks: Value = serde_json::from_str(&run.out).unwrap();
        let without_examples = |check: &Value| json!([check["check"], check["column"], check["passes"], check["bad_rows"], check["message"]]);
        let without_number = |line: &str| {
            let mut row: Value = serde_json::from_str(line).unwrap();
            row["source_row"].take();
            row.to_string()
        };
        let mut rows: Vec<String> = folder.read("bad.jsonl").lines().map(without_number).collect();
        rows.sort();
        (checks["checks"].as_array().unwrap().iter().map(without_examples).collect::<Vec<_>>(), rows)
    });
    assert_eq!(in_cluster.0, local.0);
    assert!(in_cluster.1 == local.1 && local.1.len() > 500, "{} and {} rows", in_cluster.1.len(), local.1.len());
    assert!(local.0.iter().filter(|check| check[2] == false).count() >= 11, "{:?}", local.0);
}

#[test]
#[ignore = "needs Trino"]
fn what_lists_hold_is_judged_as_it_is_here() {
    let numbers = "FROM UNNEST(sequence(1, 60)) AS t (n)";
    create(
        "lists_old",
        &format!(
            "SELECT n AS id, ARRAY[CAST(ROW(n, 2.5) AS row(sku bigint, price double))] AS items, ARRAY[n * 1e0, 2, 3] AS longer,
            ARRAY[sin(n), cos(n)] AS shifted, ARRAY[n * 1000000, 1] AS widened, ARRAY[CAST(n / 4.0 AS decimal(10, 2))] AS rescaled,
            json_parse('{{\"a\":1.0,\"b\":\"1.0\"}}') AS document {numbers}"
        ),
    );
    create(
        "lists_new",
        &format!(
            "SELECT n AS id, ARRAY[CAST(ROW(n) AS row(sku bigint))] AS items, ARRAY[n * 1e0, 2, 3, 4] AS longer,
            ARRAY[sin(n) + 50, cos(n) + 50] AS shifted, ARRAY[n * 1e6, 1] AS widened,
            ARRAY[CAST(CAST(n / 4.0 AS decimal(10, 2)) AS decimal(20, 4))] AS rescaled,
            json_parse('{{\"a\":1,\"b\":\"1.0\"}}') AS document {numbers}"
        ),
    );
    let report = diff_both_ways(["lists_old", "lists_new"], "--key id");
    let changes = report["diff"]["changes"].as_array().unwrap();
    for (column, finding) in
        [("items[].price", "column_removed"), ("longer", "format_changed"), ("shifted", "distribution_shift")]
    {
        assert!(
            changes.iter().any(|change| change["column"] == column && change["type"] == finding),
            "{column}: {report}"
        );
    }
    assert_eq!(report["rows"]["columns"].as_array().unwrap().len(), 3, "{report}");
}

#[test]
#[ignore = "needs Trino"]
fn text_that_spells_numbers_is_no_change_against_its_own_export() {
    let lines = (1..=40).map(|n| {
        format!("+{n},{n}.,{},{},{n}00000000000000000000\n", if n == 7 { "inf" } else { "1.5" }, (1u64 << 62) + n)
    });
    let text = format!("signed,pointed,infinite,long,longer\n{}", String::from_iter(lines));
    let columns: Vec<_> =
        text.lines().next().unwrap().split(',').map(|name| (name.to_owned(), "?".to_owned())).collect();
    let rows: Vec<Vec<_>> =
        text.lines().skip(1).map(|line| line.split(',').map(|cell| Some(cell.into())).collect()).collect();
    load("spelled", &columns, &rows);
    let folder = Folder::new();
    folder.write("export.csv", text);
    let report = Run::of(folder.command("diff --json export.csv").arg(url("spelled"))).json();
    assert_eq!(report["diff"]["changes"], json!([]), "{report}");
}

#[test]
#[ignore = "needs Trino"]
fn letters_change_case_as_they_do_here() {
    create("cased", "SELECT * FROM UNNEST(ARRAY['straße', 'ΟΔΟΣ', 'İz', 'other']) AS t (word)");
    let filter = "upper(word) = 'STRASSE' or lower(word) = 'οδος' or lower(word) = 'i\u{307}z'";
    let profile = Run::of(Folder::new().command("profile -o - --where").args([filter, &url("cased")])).json();
    assert_eq!(profile["dataset"]["row_count"], 3);
}
