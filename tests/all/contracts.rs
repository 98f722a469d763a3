use serde_json::{Value, json};

use crate::support::{Folder, Run};
use crate::writers::{every_format, sample};

const CHECK: &str = "contract check orders.yml orders.csv --table customers=customers.csv --now 2026-12-20T12:10:00Z";
pub const STANDARD: &str =
    "apiVersion: v3.1.0\nkind: DataContract\nid: t\nversion: 1.0.0\nschema:\n- name: t\n  properties:\n";

fn orders() -> Folder {
    Folder::copy_of("formats/contract-1")
}

/// Each check that did not pass, as `column check passes bad_rows`.
pub fn flagged(run: &Run) -> Vec<String> {
    flagged_in(&serde_json::from_str(&run.out).unwrap_or_else(|_| panic!("{run:?}")))
}

pub fn flagged_in(report: &Value) -> Vec<String> {
    let checks = report["checks"].as_array().unwrap().iter().filter(|check| check["passes"] != true);
    checks
        .map(|check| {
            ["column", "check", "passes", "bad_rows"].map(|key| check[key].to_string().replace('"', "")).join(" ")
        })
        .collect()
}

pub fn check(contract: &str, data: &str) -> Vec<String> {
    let folder = Folder::new();
    folder.write("c.yml", contract);
    folder.write("d.csv", data);
    flagged(&folder.run("contract check c.yml d.csv --json --now 2026-12-20"))
}

#[test]
fn the_frozen_contract_opens_whole_and_passes() {
    let report = orders().run(&format!("{CHECK} --strict --fail-on-unchecked --json")).json();
    assert_eq!((&report["passes"], report["checks"].as_array().unwrap().len()), (&json!(true), 29));
}

#[test]
fn each_fault_is_found_by_its_check_and_only_schema_faults_block() {
    for (good, bad, code, expected) in [
        ("1,2,1002", "1,1,1002", 1, &["order_id, line primary_key false 1"][..]),
        ("1,2,1002", "1,,1002", 1, &["order_id, line primary_key false 1"]),
        ("1002", "1001", 1, &["code unique false 1"]),
        ("9.50", "9.505", 1, &["price type false 1"]),
        ("9.50", "9 EUR", 1, &["price type false 1", "price invariant false 1"]),
        ("pending", "", 1, &["status not_null false 1"]),
        (":00Z", ":00", 1, &["created_at type false null"]),
        ("paid", "lost", 0, &["status accepted_values false 2"]),
        ("1002", "12", 0, &["code invariant false 1"]),
        ("9.50", "10.01", 0, &["price invariant false 1"]),
        (",7,", ",9,", 0, &["customer_id references false 2"]),
        ("T12:00", "T11:54", 0, &["created_at freshness false null"]),
        ("T12:00", "T12:11", 0, &["created_at invariant false 1"]),
    ] {
        let folder = orders();
        folder.edit("orders.csv", good, bad);
        let run = folder.run(&format!("{CHECK} --json"));
        assert_eq!((flagged(&run), run.code), (expected.iter().map(ToString::to_string).collect(), code), "{bad}");
        assert_eq!(folder.run(&format!("{CHECK} --strict")).code, 1);
    }
}

#[test]
fn every_form_of_the_report_tells_the_same() {
    let folder = orders();
    folder.edit("orders.csv", "list_price", "price_list");
    folder.edit("orders.csv", "pending", "<b>@x</b>\x1b");
    folder.edit("orders.csv", "1,2,", "1,1,");
    let forms = ["text", "markdown", "junit"].map(|format| folder.run(&format!("{CHECK} --format {format}")).out);
    let failures = forms
        .join("\n")
        .lines()
        .filter(|line| !(line.contains("<testcase ") && line.ends_with("/>")))
        .collect::<Vec<_>>()
        .join("\n");
    insta::assert_snapshot!(failures);
}

#[test]
fn keys_and_examples_hold_across_batches_and_engines() {
    let folder = Folder::new();
    let rows: String =
        (1..=300_000).map(|id| format!("{},{}\n", if id == 250_000 { 17 } else { id }, id % 200_000 + 1)).collect();
    folder.write("d.csv", format!("id,parent\n{rows}"));
    folder.write(
        "c.yml",
        "table: t\ncolumns:\n- {name: id, primary_key: true}\n- {name: parent, references: t.id}\n- {name: x}",
    );
    folder.edit("d.csv", "\n299999,100000\n", "\n299999,250000\n");
    for engine in ["polars", "duckdb"].into_iter().take(1 + usize::from(cfg!(feature = "duckdb"))) {
        let run = folder.run(&format!("contract check c.yml d.csv --json --engine {engine}"));
        assert_eq!(flagged(&run), ["id primary_key false 1", "parent references false 1", "x column false null"]);
        assert!(
            run.out.replace([' ', '\n'], "").contains(r#"[{"row":299999,"value":"250000","key":{"id":299999}}]"#),
            "{}",
            run.out
        );
    }
}

#[test]
fn text_is_checked_as_it_is_written() {
    let contract = "columns:\n- {name: a, type: text, nullable: false, accepted_values: ['1.50', NA]}\n- {name: b}";
    assert_eq!(check(contract, "a,b\n1.50,x\nNA,x\n1.5,x\n"), ["a accepted_values false 1"]);
}

#[test]
fn a_profile_answers_what_it_can_and_says_what_it_cannot() {
    let folder = orders();
    folder.edit("orders.csv", "paid", "lost");
    folder.edit("orders.csv", "2,1,,", "2,100,,");
    folder.run("profile orders.csv").ok();
    let check = CHECK.replace("orders.csv", "orders.profile.json");
    insta::assert_snapshot!(flagged(&folder.run(&format!("{check} --json"))).join("\n"));
    assert_eq!(folder.run(&format!("{check} --fail-on-unchecked")).code, 1);
}

#[test]
fn a_draft_passes_on_its_source_in_every_format_and_form() {
    let folder = Folder::new();
    let odd = folder
        .write("odd.csv", format!("\"a: {{b}}\",null,\"#\"\"\",e\n{}", "yes,1e400,NA,\n\"n,o \",2,US,\n".repeat(20)));
    for source in every_format(&folder, &sample()).into_iter().chain([odd.display().to_string()]) {
        for form in ["", "--odcs"] {
            folder.write("c.yml", Run::of(folder.command(&format!("contract init {form}")).arg(&source)).ok());
            let run = Run::of(folder.command("contract check --strict --json c.yml").arg(&source));
            assert_eq!(flagged(&run), [""; 0], "{source} {}", folder.read("c.yml"));
        }
    }
}

#[test]
fn the_standard_is_read_in_both_versions() {
    let data = "n,s\n0,a\n5,b\n5,\n9,cc\n";
    let newer =
        "  - {name: n, logicalType: integer, logicalTypeOptions: {exclusiveMinimum: 0, maximum: 9, multipleOf: 5},
      quality: [{metric: duplicateValues, mustBeBetween: [1, 3]}, {type: sql, query: SELECT 1, mustBe: 1}]}
  - {name: label, physicalName: s, logicalType: string, logicalTypeOptions: {maxLength: 1},
      quality: [{metric: nullValues, mustBeLessOrEqualTo: 25, unit: percent}]}
  quality: [{metric: rowCount, mustBeGreaterThan: 4}]\nslaProperties: [{property: retention, value: 3, unit: y}]";
    assert_eq!(
        check(&format!("{STANDARD}{newer}"), data),
        [
            "n invariant false 1",
            "n quality false 1",
            "n other null null",
            "n quality null null",
            "s invariant false 1",
            "null quality false null",
            "null other null null"
        ]
    );
    let older = "  - {name: n, logicalType: integer, logicalTypeOptions: {maximum: 9, exclusiveMaximum: true}}
  - {name: s, quality: [{rule: validValues, validValues: [a, b]}]}";
    assert_eq!(
        check(&format!("{}{older}", STANDARD.replace("3.1.0", "3.0.2")), data),
        ["n invariant false 1", "s accepted_values false 1"]
    );
    let late = "  - {name: at, logicalType: timestamp}\nslaProperties: [{property: latency, value: 4, unit: d, element: t.at}]";
    assert_eq!(check(&format!("{STANDARD}{late}"), "at\n2026-12-15 23:59:59\n"), ["at freshness false null"]);
}

#[test]
fn a_change_is_classified_by_what_consumers_lose() {
    let mut told = String::new();
    for (old, new) in [
        ("type: bigint", "type: int8"),
        ("smallint", "integer"),
        ("[pending, paid]", "[pending, paid, lost]"),
        ("[pending, paid]", "[paid]"),
        ("between 1 and 99", "between 1 and 50"),
        ("between 1 and 99", "between 0 and 99"),
        ("smallint, primary_key: true", "smallint, nullable: false"),
        ("minutes: 15", "minutes: 90"),
        (", references: customers.customer_id", ""),
        ("name: status", "name: order_status"),
        ("schema: shop", "schema: sales"),
        ("14_days_notice", "none"),
        ("version: 3", "version: 2"),
    ] {
        let folder = orders();
        folder.write("new.yml", folder.read("orders.yml").replace(old, new));
        let run = folder.run("contract diff orders.yml new.yml --json");
        let report: Value = serde_json::from_str(&run.out).unwrap();
        told += &format!("{old} => {new}: exit {}, {}\n", run.code, report["next_version"]);
        told.extend(
            report["diff"]["changes"].as_array().unwrap().iter().map(|change| format!("  {}\n", change["description"])),
        );
    }
    insta::assert_snapshot!(told);
}

#[test]
fn a_break_cannot_reuse_a_notice_or_shorten_its_own() {
    let folder = orders();
    folder.write("new.yml", folder.read("orders.yml").replace("version: 3", "version: 4").replace("14_days", "1_day"));
    let gate = |now: &str| folder.run(&format!("contract diff orders.yml new.yml --now {now}"));
    assert!(gate("2027-06-01").err.contains("was for an earlier version"));
    folder.edit("new.yml", "2026-12-01", "2027-01-01");
    assert_eq!([gate("2027-01-14T23:59:59Z").code, gate("2027-01-15").code], [1, 0]);
}

#[test]
fn a_consumer_can_read_a_narrower_type_but_not_a_wider_one() {
    let codes = ["line:bigint", "code:text", "order_id:integer", "line:text", "lines", "line:bgint"];
    assert_eq!(codes.map(|need| orders().run(&format!("contract require orders.yml {need}")).code), [0, 0, 1, 1, 1, 2]);
}

#[test]
fn a_mistake_is_told_with_its_line_and_the_nearest_name() {
    let mistakes = [
        ("accepted_values", "acepted_values"),
        ("smallint", "smalint"),
        ("<= list_price", "<= listprice"),
        ("<= now", "'> 0); DROP TABLE orders'"),
        ("column: created_at", "column: create_at"),
        ("name: line", "name: code"),
        ("nullable: false, references", "nullable: never, references"),
        ("2026-12-01", "2026-02-30"),
    ];
    insta::assert_snapshot!(
        mistakes
            .map(|(good, bad)| {
                let folder = orders();
                folder.edit("orders.yml", good, bad);
                folder.run(CHECK).refused("line")
            })
            .concat()
    );
    orders().run(&CHECK.replace("customers=", "custmers=")).refused("did you mean 'customers'");
    orders().run(&format!("{CHECK} --table spare=orders.csv")).ok();
}

#[test]
fn no_type_passes_on_values_that_are_not_of_it() {
    for (data_type, values, expected) in [
        ("integer", "true\nfalse", "false null"),
        ("timestamptz", "2026-01-01", "false null"),
        ("timestamptz", "2026-01-01 10:00:00\n2026-01-01T10:00:00Z", "false null"),
        ("date", "01/13/2026\n13/02/2026", "false null"),
        ("'int[]'", "5", "false 1"),
        ("inet", "banana", "null null"),
    ] {
        let found = check(&format!("columns: [{{name: x, type: {data_type}}}]"), &format!("x\n{values}\n"));
        assert_eq!(found, [format!("x type {expected}")], "{values}");
    }
    for (second, expected) in [(r#""a""#, "x type false 1"), (r#"{"a": 1}"#, "x type false null")] {
        let folder = Folder::new();
        folder.write("c.yml", "columns: [{name: x, type: int}]");
        folder.write("d.jsonl", format!("{{\"x\": 1}}\n{{\"x\": {second}}}\n"));
        assert_eq!(flagged(&folder.run("contract check c.yml d.jsonl --json")), [expected]);
    }
}

#[test]
fn tightening_the_standard_is_no_break_and_loosening_it_is() {
    for (loose, tight) in [
        ("quality: [{metric: nullValues, mustBeLessThan: 10}]", "quality: [{metric: nullValues, mustBeLessThan: 5}]"),
        ("quality: [{metric: nullValues, mustBe: 0}]", "required: true"),
        ("logicalType: integer", "logicalType: integer, physicalType: int"),
        ("properties: [{name: a}]", "required: true, properties: [{name: a}]"),
    ] {
        let folder = Folder::new();
        folder.write("loose.yml", format!("{STANDARD}  - {{name: x, {loose}}}"));
        folder.write("tight.yml", format!("{STANDARD}  - {{name: x, {tight}}}"));
        let codes = ["loose.yml tight.yml", "tight.yml loose.yml"]
            .map(|pair| folder.run(&format!("contract diff {pair}")).code);
        assert_eq!(codes, [0, 1], "{tight}");
    }
}

#[test]
fn only_a_false_invariant_is_broken() {
    let data = "n,s\n5,paid\n0,free\n0,paid\n,paid\n,free\n-1,\n";
    for (invariant, bad_rows) in [
        ("> 0 or (= 0 and s = 'free')", 2),
        ("> 0 or s = 'free'", 1),
        ("not in (0, 7)", 2),
        ("in (5, null) and >= 0", 1),
        ("is not null or s not like 'p%'", 1),
        ("not (-2 < n < 5)", 3),
        ("s = 'paid'", 1),
    ] {
        let contract = format!("columns: [{{name: n, type: int, invariant: \"{invariant}\"}}, {{name: s}}]");
        assert_eq!(check(&contract, data), [format!("n invariant false {bad_rows}")], "{invariant}");
    }
    assert_eq!(
        check("columns: [{name: n, type: int, invariant: length = 3 and = 7}]", "n\n7.0\n7\nx\n").pop().unwrap(),
        "n invariant false 2"
    );
    assert_eq!(check("columns: [{name: n, invariant: < s}, {name: s}]", "n,s\n1,a\n"), ["n invariant false 1"]);
}

#[test]
fn offending_rows_are_named_by_key_and_written_with_their_clause() {
    let folder = Folder::new();
    folder.write(
        "c.yml",
        "table: t\ncolumns:\n- {name: id, type: int, primary_key: true}\n- {name: s, accepted_values: [a], invariant: length = 1}",
    );
    folder.write("d.csv", "id,s,source_row\n1,a,p\n2,=1+1,q\n1,a,r\nx,a,s\n,a,t\n");
    let check = |more: &str| folder.run(&format!("contract check c.yml d.csv {more}"));
    assert!(check("").out.contains("'=1+1' in row 2 (id = '2')"));
    assert!(check("--key source_row").out.contains("'=1+1' in row 2 (source_row = 'q')"));
    check("--key idd").refused("did you mean 'id'");

    for name in ["bad.csv", "bad.jsonl", "bad.parquet"] {
        // The second run replaces the first one's export.
        assert_eq!([0, 1].map(|_| check(&format!("--rows-output {name}")).code), [1, 1]);
        assert_eq!(datasemver::profile(folder.path(name), &Default::default()).unwrap().row_count(), 6);
    }
    assert_eq!(
        folder.read("bad.csv"),
        "broken_check,broken_clause,source_table,source_row,id,s,source_row_
primary_key,id: the primary key 'id',t,1,1,a,p
accepted_values,s: only 'a',t,2,2,'=1+1,q
invariant,s: length = 1,t,2,2,'=1+1,q
primary_key,id: the primary key 'id',t,3,1,a,r
type,id: int,t,4,x,a,s
primary_key,id: the primary key 'id',t,5,,a,t
"
    );
    folder.write("mine.csv", "a,b\n1,2\n");
    check("--rows-output mine.csv").refused("holds data");
    check("--rows-output d.csv").refused("being read");
    check("--rows-output new.csv --schema-only").refused("no rows are read");
}

#[test]
fn an_export_has_every_offending_key_in_the_order_of_the_source() {
    let folder = Folder::new();
    folder.write("c.yml", "columns: [{name: id, unique: true}]");
    folder
        .write("d.csv", format!("id\n{}", (0..200_000).map(|row| format!("{}\n", row % 180_000)).collect::<String>()));
    assert_eq!(folder.run("contract check c.yml d.csv --rows-output bad.csv").code, 1);
    let written = folder.read("bad.csv");
    let rows = written.lines().skip(1).map(|line| line.split(',').nth(3).unwrap().parse::<u32>().unwrap());
    assert!(rows.eq((1..=20_000).chain(180_001..=200_000)));
}

#[test]
fn one_change_is_found_among_thousands_of_columns_and_values() {
    let folder = Folder::new();
    let values: Vec<_> = (0..10_000).map(|value| value.to_string()).collect();
    let columns: String =
        (0..2000).map(|n| format!("- {{name: c{n}, nullable: false, invariant: '>= {n}'}}\n")).collect();
    let old = format!("columns:\n{columns}- {{name: v, type: int, accepted_values: [{}]}}", values.join(", "));
    folder.write("new.yml", old.replace("'>= 1999'", "'>= 1999 or = 0'").replace("9999]", "9999.0, -1]"));
    folder.write("old.yml", old);
    let report: Value = serde_json::from_str(&folder.run("contract diff old.yml new.yml --json").out).unwrap();
    let told: Vec<_> =
        report["diff"]["changes"].as_array().unwrap().iter().map(|change| &change["description"]).collect();
    assert_eq!(
        told,
        [
            "Column 'c1999' promised value >= 1999, and now promises value >= 1999 or value = 0",
            "Column 'v' may now also hold '-1'"
        ]
    );
}
