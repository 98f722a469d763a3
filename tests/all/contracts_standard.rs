//! What only the Open Data Contract Standard has: several tables in a file, SQL rules, service levels and formats of dates.

use serde_json::Value;

use crate::contracts::{STANDARD, check, flagged, flagged_in};
use crate::support::{Folder, Run};

const SHOP: &str = "apiVersion: v3.1.0
kind: DataContract
id: shop
version: 1.0.0
schema:
- name: customers
  physicalName: dim_customer
  properties:
  - {name: id, physicalName: customer_id, logicalType: integer, primaryKey: true}
  - {name: seen, logicalType: date}
- name: orders
  properties:
  - {name: id, logicalType: integer, primaryKey: true}
  - {name: buyer, logicalType: integer, relationships: [{to: customers.id}]}
  - {name: seen, logicalType: date}
slaProperties: [{property: latency, value: 2, unit: d, element: dim_customer.seen}]
";

fn shop() -> Folder {
    let folder = Folder::new();
    folder.write("shop.yml", SHOP);
    folder.write("data/dim_customer.csv", "customer_id,seen\n1,2026-12-19\n");
    folder.write("data/orders/part-0.csv", "id,buyer,seen\n7,1,2020-01-01\n8,2,2020-01-01\n");
    let tables =
        "create table customers (customer_id integer, seen date); insert into customers values (1, '2026-12-19');
        create table orders (id integer, buyer integer, seen date);
        insert into orders values (7, 1, '2020-01-01'), (8, 2, '2020-01-01')";
    execute(&folder, tables);
    folder
}

fn execute(folder: &Folder, sql: &str) {
    rusqlite::Connection::open(folder.path("shop.db")).unwrap().execute_batch(sql).unwrap();
}

/// The exit code, and what did not pass in each table.
fn check_shop(folder: &Folder, arguments: &str) -> (i32, Vec<String>) {
    let run = folder.run(&format!("contract check shop.yml {arguments} --json --now 2026-12-20"));
    let report: Value = serde_json::from_str(&run.out).unwrap_or_else(|_| panic!("{run:?}"));
    assert_eq!(report["passes"], run.code == 0);
    (run.code, report["tables"].as_array().unwrap().iter().map(|table| flagged_in(table).join("; ")).collect())
}

fn changes(run: &Run) -> Vec<String> {
    let report: Value = serde_json::from_str(&run.out).unwrap_or_else(|_| panic!("{run:?}"));
    let changes = report["diff"]["changes"].as_array().unwrap();
    changes.iter().map(|change| change["description"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn every_table_is_found_and_references_between_them_are_checked() {
    let folder = shop();
    let mut book = rust_xlsxwriter::Workbook::new();
    for (name, file) in [("Customers", "data/dim_customer.csv"), ("orders", "data/orders/part-0.csv")] {
        let sheet = book.add_worksheet().set_name(name).unwrap();
        for (line, row) in folder.read(file).lines().zip(0..) {
            for (text, column) in line.split(',').zip(0..) {
                match text.parse::<f64>() {
                    Ok(number) => sheet.write(row, column, number).unwrap(),
                    Err(_) => sheet.write(row, column, text).unwrap(),
                };
            }
        }
    }
    book.save(folder.path("shop.xlsx")).unwrap();
    for source in ["data", "sqlite:///shop.db", "sqlite:///shop.db#*", "shop.xlsx", "shop.xlsx#*"] {
        assert_eq!(
            check_shop(&folder, source),
            (0, vec![String::new(), "buyer references false 1".into()]),
            "{source}"
        );
    }
    assert_eq!(check_shop(&folder, "data --strict --rows-output bad.csv").0, 1);
    assert_eq!(
        folder.read("bad.csv"),
        "broken_check,broken_clause,source_table,source_row,customer_id,seen,id,buyer\n\
         references,buyer: values from customers.customer_id,orders,2,,2020-01-01,8,2\n"
    );
    let junit = folder.run("contract check shop.yml data --format junit").out;
    assert_eq!(junit.matches("<testsuite ").count(), 2);
}

#[test]
fn a_missing_table_fails_and_a_doubtful_source_is_refused() {
    let folder = shop();
    execute(&folder, "drop table customers");
    std::fs::rename(folder.path("data/dim_customer.csv"), folder.path("people.csv")).unwrap();
    for source in ["data", "sqlite:///shop.db"] {
        let expected = vec!["null table false null".to_owned(), "buyer references null null".into()];
        assert_eq!(check_shop(&folder, source), (1, expected));
        assert_eq!(check_shop(&folder, &format!("{source} --table customers=people.csv")).0, 0);
    }
    folder.run("contract check shop.yml sqlite:///other.db").refused("other.db");
    folder.run("contract check shop.yml people.csv").refused("several tables");
    folder.run("contract check shop.yml#customers people.csv").ok();
    folder.edit("people.csv", "customer_id", "zzz");
    let (code, tables) = check_shop(&folder, "data --table customers=people.csv");
    assert_eq!((code, tables[1].as_str()), (1, "buyer references null null"));
    folder.write("data/orders.csv", "id\n1\n");
    folder.run("contract check shop.yml data").refused("could be any of");
}

#[test]
fn a_service_level_is_on_the_tables_that_its_element_names() {
    for (element, is_on_orders) in
        [("customers.seen", false), ("orders.seen", true), ("'customers.seen, orders.seen'", true), ("seen", true)]
    {
        let folder = shop();
        folder.edit("shop.yml", "dim_customer.seen", element);
        let (_, tables) = check_shop(&folder, "data");
        assert_eq!((tables[0].as_str(), tables[1].contains("seen freshness false")), ("", is_on_orders), "{element}");
    }
    let folder = shop();
    folder.edit("shop.yml", "dim_customer.seen", "custmers.seen");
    folder.run("contract check shop.yml data").refused("did you mean 'customers'");
}

#[test]
fn one_diff_tells_of_every_table() {
    let folder = shop();
    let diff = |new: String| {
        folder.write("new.yml", new);
        let run = folder.run("contract diff shop.yml new.yml --json");
        (run.code, changes(&run).join("; "))
    };
    assert_eq!(diff(SHOP.into()), (0, String::new()));
    let added = SHOP.replace("slaProp", "- {name: refunds, properties: [{name: id, required: true}]}\nslaProp");
    assert_eq!(diff(added), (0, "The table 'refunds' was added".into()));
    let removed = SHOP[..SHOP.find("- name: orders").unwrap()].to_owned() + &SHOP[SHOP.find("slaProp").unwrap()..];
    assert_eq!(diff(removed), (1, "The table 'orders' was removed".into()));
    assert_eq!(
        diff(
            SHOP.replace("dim_customer", "people").replace("buyer, logicalType: integer", "buyer, logicalType: string")
        ),
        (
            1,
            "The table 'customers' moved from 'dim_customer' to 'people'; \
             Column 'orders.buyer' changed type from integer to string"
                .into()
        )
    );
}

#[cfg(unix)]
#[test]
fn a_repository_run_holds_each_dataset_to_its_table_and_gates_the_whole_file() {
    let folder = shop();
    folder.write("orders.csv", "id,buyer,seen\n7,1,2020-01-01\n");
    folder.write("datasemver.toml", "[datasets.orders]\npath = 'orders.csv'\ncontract = 'shop.yml'\n");
    folder.shell("git init -q && git add . && git commit -qm first");
    folder.write("orders.csv", "id,buyer,seen\n7,1,2020-01-01\n8,1,2020-01-02\n");
    // The customers are no dataset, so the reference to them cannot be checked.
    assert_eq!(["", "--strict"].map(|flag| folder.run(&format!("git --base HEAD {flag}")).code), [0, 1]);
    folder.edit("shop.yml", "customer_id, logicalType: integer", "customer_id, logicalType: string");
    let run = folder.run("git --base HEAD");
    assert!(run.code == 1 && run.out.contains("customers.customer_id"), "{run:?}");
}

#[test]
fn a_sql_rule_runs_in_a_database_and_only_reads() {
    let folder = Folder::new();
    execute(&folder, r#"create table "my order" ("a`b" integer); insert into "my order" values (1), (-2), (-3)"#);
    let contract = |column: &str, rule: &str| {
        let property = format!("  - {{name: '{column}', quality: [{{type: sql, {rule}}}]}}");
        folder.write("c.yml", STANDARD.replace("name: t", "name: t\n  physicalName: my order") + &property);
    };
    let run = |flag: &str| folder.run(&format!("contract check c.yml sqlite:///shop.db --json {flag}"));
    for (rule, expected) in [
        ("query: 'select count(*) from {object} where {property} < 0;', mustBe: 2", None),
        ("query: 'select count(*) from ${object} where ${property} < 0 -- bad', mustBe: 0", Some("false")),
        ("query: 'select avg({property}) from {object}', mustBeBetween: [-1.5, -1]", None),
        ("query: 'select min({property}) > 0 from {object}', mustBe: true", Some("false")),
        ("query: 'select {property} from {object}', mustBe: 1", Some("null")),
        ("query: 'select 1, 2', mustBe: 1", Some("null")),
        ("query: 'select null', mustBe: 0", Some("null")),
        ("query: 'select count(*) from nowhere', mustBe: 0", Some("null")),
        ("query: 'delete from {object}', mustBe: 0", Some("null")),
        ("query: 'select 0; delete from {object}', mustBe: 0", Some("null")),
        ("query: 'select count(*) from {object}', mustBe: 3", None),
    ] {
        contract("a`b", rule);
        let expected: Vec<_> = expected.iter().map(|passes| format!("a`b quality {passes} null")).collect();
        assert_eq!(flagged(&run("")), expected, "{rule}");
        assert_eq!([run("").code, run("--strict").code], [0, expected.len() as i32], "{rule}");
    }
    contract("gone", "query: 'select count(*) from {object} where {property} is null', mustBe: 0");
    assert_eq!(flagged(&run("")), ["gone column false null", "gone quality null null"]);
}

#[test]
fn a_date_is_read_by_its_format() {
    let contract =
        |options: &str| format!("{STANDARD}  - {{name: d, logicalType: date, logicalTypeOptions: {{{options}}}}}");
    for (options, values, expected) in [
        ("format: dd/MM/yyyy, minimum: 2025-04-01", "03/04/2025", &[][..]),
        ("format: dd/MM/yyyy, minimum: 01/04/2025", "03/04/2025\n04/03/2025", &["d invariant false 1"]),
        ("format: MM/dd/yyyy, minimum: 2025-04-01", "03/04/2025", &["d invariant false 1"]),
        ("format: dd/MM/yyyy", "03/04/2025\n2025-04-03\n04/13/2025\n3/4/2025", &["d type false 3"]),
        ("format: dd/MM/yyyy", "2025-04-03", &["d type false 1"]),
        ("format: yyyyMMdd, maximum: 2025-04-02", "20250403", &["d invariant false 1"]),
        ("format: YYYY-ww", "2025-04-03", &["d other null null"]),
    ] {
        assert_eq!(check(&contract(options), &format!("d\n{values}\n")), expected, "{options}");
    }
    let folder = Folder::new();
    folder.write("day.yml", contract("format: dd/MM/yyyy"));
    folder.write("month.yml", contract("format: MM/dd/yyyy"));
    folder.write("any.yml", contract(""));
    folder.write("d.csv", "d\n03/04/2025\n");
    assert!(!folder.run("contract check day.yml d.csv").ok().contains("assumed"));
    folder.run("profile d.csv").ok();
    assert_eq!(flagged(&folder.run("contract check day.yml d.profile.json --json")), ["d type null null"]);
    let pairs = ["any.yml day.yml", "day.yml any.yml", "day.yml month.yml"];
    assert_eq!(pairs.map(|pair| folder.run(&format!("contract diff {pair}")).code), [0, 1, 1]);
}

#[test]
fn a_sql_rule_is_tighter_only_with_the_same_query() {
    let folder = Folder::new();
    let diff = |old: &str, new: &str| {
        for (name, rule) in [("old.yml", old), ("new.yml", new)] {
            folder.write(name, format!("{STANDARD}  - {{name: x, quality: [{{type: sql, {rule}}}]}}"));
        }
        folder.run("contract diff old.yml new.yml").code
    };
    assert_eq!(diff("query: select 1, mustBe: 0", "query: select 1, mustBeLessOrEqualTo: 0"), 1);
    assert_eq!(diff("query: select 1, mustBeLessThan: 9", "query: select 1, mustBe: 0, name: one"), 0);
    assert_eq!(diff("query: select 1, mustBe: 0", "query: select 0, mustBe: 0"), 1);
}
