//! Every table of a database or a schema, on the command line and as targets.

use serde_json::{Value, json};

use crate::databases::{mariadb, postgres};
use crate::projects::lines;
use crate::support::{Folder, Run};

pub fn sqlite(folder: &Folder, name: &str, statements: &str) {
    rusqlite::Connection::open(folder.path(name)).unwrap().execute_batch(statements).unwrap();
}

/// A table with a primary key, in SQL that every database takes.
pub fn table(name: &str, last_amount: u32) -> String {
    format!(
        "CREATE TABLE {name} (id int PRIMARY KEY, amount int); INSERT INTO {name} VALUES (1, 5), (2, {last_amount})"
    )
}

#[track_caller]
fn dataset(run: &Run, name: &str) -> Value {
    let report: Value = serde_json::from_str(&run.out).unwrap_or_else(|_| panic!("{run:?}"));
    report["datasets"].as_array().unwrap().iter().find(|dataset| dataset["name"] == name).unwrap().clone()
}

/// Each dataset as `path status`, and each skipped one with its error flag.
#[track_caller]
pub fn statuses(run: &Run) -> Vec<String> {
    lines(run).iter().map(|line| line.split(' ').take(2).collect::<Vec<_>>().join(" ")).collect()
}

fn two_files() -> Folder {
    let folder = Folder::new();
    sqlite(&folder, "a.db", &[table("edited", 6), table("gone", 6), table("Kept", 6)].join("; "));
    sqlite(&folder, "b.db", &[table("edited", 7), table("fresh", 6), table("kept", 6)].join("; "));
    folder
}

#[test]
fn tables_are_paired_by_name_and_matched_on_their_primary_keys() {
    let folder = two_files();
    let run = folder.run("diff sqlite:///a.db#* sqlite:///b.db#* --json --fail-on major");
    assert_eq!(statuses(&run), ["Kept unchanged", "edited modified", "gone deleted", "fresh added"]);
    assert_eq!(["gone", "fresh"].map(|name| dataset(&run, name)["bump"].clone()), ["major", "minor"]);
    let rows = &dataset(&run, "edited")["rows"];
    assert_eq!((run.code, &rows["key"], &rows["unequal"]), (1, &json!(["id"]), &json!(1)));

    for (option, key) in
        [("-k amount", json!(["amount"])), ("--exclude id", Value::Null), ("--schema-only", Value::Null)]
    {
        let run = folder.run(&format!("diff sqlite:///a.db#main.* sqlite:///b.db --json {option}"));
        assert_eq!((run.code, &dataset(&run, "edited")["rows"]["key"]), (0, &key), "{option}");
    }
}

#[test]
fn nothing_to_compare_is_no_pass() {
    let folder = two_files();
    sqlite(&folder, "empty.db", "CREATE TABLE t (x); DROP TABLE t");
    folder.run("diff sqlite:///empty.db#* sqlite:///b.db#*").refused("no table or view was found");
    folder.run("diff sqlite:///a.db#mian.* sqlite:///b.db#*").refused("did you mean 'main'");
    folder.run("diff sqlite:///a.db#* sqlite:///b.db#kept").refused("end both URLs with #*");
}

#[test]
fn a_primary_key_is_used_only_where_both_sides_have_its_columns() {
    let folder = Folder::new();
    let old =
        "CREATE TABLE widened (id PRIMARY KEY, line); CREATE TABLE keyed (name); CREATE TABLE copy (id PRIMARY KEY)";
    let new = "CREATE TABLE widened (id, line, PRIMARY KEY (id, line)); CREATE TABLE keyed (id PRIMARY KEY, name);
        CREATE VIEW copy AS SELECT 1 AS id";
    sqlite(&folder, "a.db", &format!("{old}; INSERT INTO widened VALUES (1, 1); INSERT INTO copy VALUES (1)"));
    sqlite(&folder, "b.db", &format!("{new}; INSERT INTO widened VALUES (1, 1), (1, 2)"));
    let run = folder.run("diff sqlite:///a.db#* sqlite:///b.db#* --abs-tolerance 1 --json");
    let [widened, keyed, copy] = ["widened", "keyed", "copy"].map(|name| dataset(&run, name));
    assert_eq!(widened["rows"]["duplicate_keys"]["new"], 1);
    assert_eq!(widened["notes"][0], "its primary key was 'id', and is 'id', 'line'");
    assert_eq!(keyed["notes"][0], "it has no key, so no tolerance was applied");
    assert_eq!((run.code, &copy["rows"]["key"]), (0, &json!(["id"])));
}

#[test]
fn odd_tables_are_read_and_a_broken_view_hides_no_other() {
    let folder = Folder::new();
    let odd = [r#""*""#, r#""a#b.%41@""""#].map(|name| table(name, 6)).join("; ");
    let statements = "CREATE VIRTUAL TABLE words USING fts5(body); CREATE VIEW broken AS SELECT * FROM nowhere";
    sqlite(&folder, "a.db", &format!("{odd}; {statements}; ANALYZE"));
    let run = folder.run("diff sqlite:///a.db#* sqlite:///a.db#* --json");
    assert_eq!(statuses(&run), ["* unchanged", "a#b.%41@\\ unchanged", "words unchanged", "broken true"]);
    assert_eq!(run.code, 2);
}

#[test]
fn targets_without_datasets_compare_every_table_and_a_listed_table_may_be_absent() {
    let folder = two_files();
    let targets = "[targets]\nprod = 'sqlite:///a.db'\ndev = 'sqlite:///b.db#*'\n";
    folder.write("datasemver.toml", targets);
    let run = folder.run("diff prod:dev --json");
    assert_eq!(statuses(&run), ["Kept unchanged", "edited modified", "gone deleted", "fresh added"]);
    folder.run("diff prod:prod").refused("both lead to");

    let listed = ["edited", "gone", "fresh", "editted"].map(|name| format!("[datasets.{name}]\n")).concat();
    folder.write("datasemver.toml", format!("{targets}{listed}"));
    let run = folder.run("diff prod:dev --json");
    assert_eq!(statuses(&run), ["edited modified", "gone deleted", "fresh added", "editted true"]);
    assert_eq!(dataset(&run, "edited")["rows"]["key"], json!(["id"]));
    assert!(run.code == 2 && run.err.contains("did you mean 'edited'"), "{run:?}");
}

/// Four schemas that begin with `prefix`, as two targets of dbt would have them, and one that only `dev` has.
fn warehouse(prefix: &str) -> String {
    let schemas = ["prod", "dev", "prod_marts", "dev_marts", "dev_new"];
    let created = schemas.map(|schema| format!("CREATE SCHEMA {prefix}{schema}"));
    let tables =
        [("prod.a", 6), ("dev.a", 7), ("prod.gone", 6), ("prod_marts.b", 6), ("dev_marts.b", 6), ("dev_new.c", 6)];
    let tables = tables.map(|(name, amount)| table(&format!("{prefix}{name}"), amount));
    format!("{}; {}", created.join("; "), tables.join("; "))
}

fn check_two_schemas(folder: &Folder, url: &str, prefix: &str) {
    let run = folder.run(&format!("diff {url}#{prefix}prod.* {url}#{prefix}dev.* --json"));
    assert_eq!(statuses(&run), ["a modified", "gone deleted"]);
    assert_eq!(dataset(&run, "a")["rows"]["key"], json!(["id"]));

    let datasets = format!(
        "[datasets]\na = {{}}\nb.schema = '{{schema}}_marts'\nc.schema = '{{schema}}_new'\n\
        d = {{ table = 'b', schema = {{ prod = '{prefix}prod_marts', dev = '{prefix}dev_marts' }} }}"
    );
    let targets = format!("[targets]\nprod = '{url}#{prefix}prod'\ndev = '{url}#{prefix}dev.*'");
    folder.write("datasemver.toml", format!("{targets}\n{datasets}"));
    assert_eq!(statuses(&folder.run("diff prod:dev --json")), ["a modified", "b unchanged", "c added", "d unchanged"]);

    // Were these believed, every table would be an added one.
    folder.edit("datasemver.toml", "prod'", "prdo'");
    folder.edit("datasemver.toml", "prod_marts'", "prod_mart'");
    let run = folder.run("diff prod:dev --json");
    assert_eq!(statuses(&run), ["a true", "b true", "c true", "d true"]);
    assert!(run.code == 2 && run.err.contains(&format!("did you mean '{prefix}prod'")), "{run:?}");
}

#[test]
#[cfg(feature = "duckdb")]
fn two_schemas_of_duckdb() {
    let folder = Folder::new();
    duckdb::Connection::open(folder.path("w.duckdb")).unwrap().execute_batch(&warehouse("")).unwrap();
    check_two_schemas(&folder, "duckdb:///w.duckdb", "");
    let run = folder.run("diff duckdb:///w.duckdb#* duckdb:///w.duckdb#* --json");
    assert_eq!((statuses(&run).len(), &dataset(&run, "dev_new.c")["identical"]), (6, &json!(true)));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn two_schemas_of_postgres() {
    check_two_schemas(&Folder::new(), &postgres(&warehouse("two_")), "two_");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_partition_is_part_of_its_table_and_no_name_leads_to_another_table() {
    let url = postgres(&format!(
        r#"CREATE SCHEMA "o#d"; CREATE SCHEMA "o#d.x"; SET search_path = "o#d";
        CREATE TABLE events (day int, id int, note text, PRIMARY KEY (id, day) INCLUDE (note)) PARTITION BY LIST (day);
        CREATE TABLE events_1 PARTITION OF events FOR VALUES IN (1); INSERT INTO events VALUES (1, 1, 'a');
        {}; {}; {}"#,
        table(r#""A@%41""#, 6),
        table(r#""x.y""#, 6),
        table(r#""o#d.x".y"#, 7)
    ));
    let folder = Folder::new();
    let run = folder.run(&format!("diff {url}#o%23d.* {url}#o%23d.* --json"));
    assert_eq!(statuses(&run), ["A@%41 unchanged", "events unchanged", "x.y unchanged"]);
    assert_eq!(dataset(&run, "events")["rows"]["key"], json!(["id", "day"]));
    assert_eq!(statuses(&folder.run(&format!("diff {url}#o%23d.x.* {url}#o%23d.x.* --json"))), ["y true"]);
}

#[test]
#[ignore = "needs MariaDB"]
fn a_schema_of_mariadb_is_compared_with_another_engine() {
    let versioned = "CREATE TABLE versioned (id int PRIMARY KEY, amount int) WITH SYSTEM VERSIONING";
    let url = mariadb(&format!("{versioned}; INSERT INTO versioned VALUES (1, 5), (2, 7); CREATE SEQUENCE counter"));
    let folder = Folder::new();
    sqlite(&folder, "a.db", "CREATE TABLE versioned (id, amount); INSERT INTO versioned VALUES (1, 5), (2, 6)");
    // Other tests make tables in this database meanwhile, so only these are looked at.
    let run = folder.run(&format!("diff {url}#* sqlite:///a.db#* --json"));
    let rows = &dataset(&run, "versioned")["rows"];
    assert_eq!((&rows["key"], &rows["unequal"]), (&json!(["id"]), &json!(1)));
    assert!(!run.out.contains("\"counter\""));
}

#[test]
fn a_primary_key_holds_under_a_map_and_beside_chosen_columns() {
    let folder = Folder::new();
    sqlite(&folder, "a.db", &table("t", 6));
    sqlite(&folder, "b.db", &format!("{}; ALTER TABLE t RENAME id TO number", table("t", 7)));
    let run = folder.run("diff sqlite:///a.db#* sqlite:///b.db#* --map id=number --columns amount --json");
    let rows = &dataset(&run, "t")["rows"];
    assert_eq!((&rows["key"], &rows["unequal"]), (&json!(["number"]), &json!(1)));
}

#[test]
fn a_query_is_refused_where_it_would_pass_over_the_schema() {
    let folder = two_files();
    let targets = "[targets]\nprod = 'sqlite:///a.db'\ndev = 'sqlite:///b.db'";
    folder.write("datasemver.toml", format!("{targets}\n[datasets.q]\ntable = '(select * from edited)'\nkey = 'id'"));
    assert_eq!(statuses(&folder.run("diff prod:dev --json")), ["q modified"]);
    folder.edit("datasemver.toml", "b.db", "b.db#main");
    assert_eq!(statuses(&folder.run("diff prod:dev --json")), ["q true"]);
}

#[test]
fn a_password_with_a_hash_is_not_taken_for_a_schema() {
    let folder = two_files();
    let url = "postgresql://127.0.0.1:1#s3cr3t@127.0.0.1/shop#prod.*";
    folder.write("datasemver.toml", format!("[targets]\nprod = '{url}'\ndev = 'sqlite:///b.db'\n[datasets.kept]"));
    for command in [format!("diff {url} sqlite:///b.db#*"), format!("init {url} --force"), "diff prod:dev".into()] {
        let run = folder.run(&command);
        assert!(run.code == 2 && run.err.contains("percent-encoded"), "{run:?}");
        assert!(!format!("{run:?}").contains("s3cr3t"), "{run:?}");
    }
}
